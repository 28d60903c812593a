"""Does any ordinary setting fall off the fast path? Prints nanoseconds of CPU for each step of one run.

    python tests/benchmarks/kinds.py [worlds] [kinds] [growth]

`growth` times each kind in a room of 256 × 256, quarter by quarter: no quarter should cost far more than the first.
"""

import sys
import time

from reloclab import Bicycle, GridWorld, InputError, Method, QLearning, Run, Testing, load_map
from reloclab.domains.grid.generators import generate
from reloclab.engine.condition import Condition
from reloclab.learning import LEARNERS
from reloclab.relocation.when import TRIGGERS
from reloclab.relocation.where import TARGETS

MAZE = load_map("maze-50")
STEPS = 1_000_000
NO_TESTS = Testing(every=STEPS, episodes=1, max_steps=1)


def new_run(domain, settings, test=NO_TESTS):
    learner = QLearning(alpha=0.2 if isinstance(domain, Bicycle) else 0.7, epsilon=0.1)
    return Run(Condition(domain, Method.parse({"name": "method"} | settings), STEPS, learner, test=test))


def seconds(run, steps=STEPS):
    started = time.process_time()
    run.advance(steps)
    return time.process_time() - started


def training(title, domain, **settings):
    run = new_run(domain, settings)
    spent, planned = seconds(run), run.curve["planning_updates"][-1] / STEPS
    further = f", with {planned:.0f} further updates" if planned else ""
    print(f"{title:<44} {spent / STEPS * 1e9:7.1f} ns a training step{further}", flush=True)


def testing(title, domain, episodes=30, **settings):
    """Episodes this short run to the limit, so the number of test steps is known."""
    run = new_run(domain, settings, Testing(every=100, episodes=episodes, max_steps=40))
    spent = seconds(run) - seconds(new_run(domain, settings))
    print(f"{title:<44} {spent / (len(run.curve) * episodes * 40) * 1e9:7.1f} ns a test step", flush=True)


def worlds():
    named = {"the Maze": MAZE, "the Bicycle": Bicycle(), "1,024² caves": GridWorld(generate("caves", 1024, 1024))}
    for title, rules in {
        "diagonal slips": {"slip": "diagonal"},
        "noisy rewards and a floor": {"goal_a_sd": 4, "reward_floor": -500},
        "hidden goals with memory": {"active_goals": "random"},
    }.items():
        named[title] = GridWorld(MAZE.tiles, MAZE.rules.changed(**rules))
    for title, world in named.items():
        training(title, world)
        testing(title, world)
    training("a 2 × 1 map", GridWorld.from_text("SA"))
    for episodes in (1, 300):
        testing(f"the Maze, {episodes} test episodes", MAZE, episodes)
    testing("the Bicycle, tile coding", Bicycle(), learner={"kind": "tile_coding"})


def each_kind(room):
    """Titles, worlds and settings. A learner that cannot work on a map rides the Bicycle."""
    for kind in LEARNERS:
        try:
            Condition(room, Method.parse({"name": "method", "learner": {"kind": kind}}), STEPS)
            yield f"learner {kind}", room, {"learner": {"kind": kind}}
        except InputError:
            yield f"learner {kind}", Bicycle(), {"learner": {"kind": kind}}
    yield from ((f"when {kind}", room, {"when": kind}) for kind in TRIGGERS)
    yield from ((f"where {kind}", room, {"when": "always", "where": kind}) for kind in TARGETS)


def kinds():
    for title, world, settings in each_kind(MAZE):
        training(title, world, **settings)


def growth():
    room = GridWorld.from_text("\n".join(["S".ljust(256, "."), *["." * 256] * 254, "A".rjust(256, ".")]))
    for title, world, settings in each_kind(room):
        run = new_run(world, settings)
        print(f"{title:<44}", *(f"{seconds(run, STEPS / 4) / STEPS * 4e9:7.1f}" for _ in range(4)), flush=True)


if __name__ == "__main__":
    for name in sys.argv[1:] or ["worlds", "kinds", "growth"]:
        {"worlds": worlds, "kinds": kinds, "growth": growth}[name]()

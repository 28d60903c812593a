"""Does any ordinary setting fall off the fast path? Prints nanoseconds of CPU for each step.

python tests/benchmarks/kinds.py
"""

import time

from reloclab import Bicycle, GridWorld, Method, Run, Testing, load_map
from reloclab.domains.grid.generators import generate
from reloclab.engine.condition import Condition
from reloclab.learning import LEARNERS
from reloclab.relocation.when import TRIGGERS
from reloclab.relocation.where import TARGETS

MAZE = load_map("maze-50")
STEPS = 1_000_000


def seconds(domain, settings, test):
    condition = Condition(domain, Method.parse({"name": "method"} | settings), STEPS, test=test)
    Run(condition)
    started = time.process_time()
    run = Run(condition)
    run.advance()
    return time.process_time() - started, run


def training(title, domain, **settings):
    spent, run = seconds(domain, settings, Testing(every=STEPS, episodes=1, max_steps=1))
    planned = run.curve["planning_updates"][-1] / STEPS
    print(
        f"{title:<44} {spent / STEPS * 1e9:7.1f} ns a training step"
        + bool(planned) * f", with {planned:.0f} planning updates"
    )


def testing(title, domain, episodes=30, **settings):
    """Episodes this short run to the limit, so the number of test steps is known."""
    test = Testing(every=100, episodes=episodes, max_steps=40)
    spent, run = seconds(domain, settings, test)
    spent -= seconds(domain, settings, Testing(every=STEPS, episodes=1, max_steps=1))[0]
    print(f"{title:<44} {spent / (len(run.curve) * episodes * 40) * 1e9:7.1f} ns a test step")


def main():
    worlds = {"the Maze": MAZE, "the Bicycle": Bicycle(), "1,024² caves": GridWorld(generate("caves", 1024, 1024))}
    for title, rules in {
        "sideways slips": {"slip": "sideways"},
        "diagonal slips": {"slip": "diagonal"},
        "noisy rewards and a floor": {"goal_a_sd": 4, "reward_floor": -500},
        "hidden goals with memory": {"active_goals": "random"},
    }.items():
        worlds[title] = GridWorld(MAZE.tiles, MAZE.rules.changed(**rules))
    for title, world in worlds.items():
        training(title, world)
        testing(title, world)
    training("a 2 × 1 map", GridWorld.from_text("SA"))
    for episodes in (1, 300):
        testing(f"the Maze, {episodes} test episodes", MAZE, episodes)
    testing("the Bicycle, tile coding", Bicycle(), learner={"kind": "tile_coding"})
    for kind in LEARNERS:
        training(f"learner {kind}", Bicycle() if kind == "tile_coding" else MAZE, learner={"kind": kind})
    for kind in TRIGGERS:
        training(f"when {kind}", MAZE, when=kind)
    for kind in TARGETS:
        training(f"where {kind}", MAZE, when="fixed_rate", where=kind)


if __name__ == "__main__":
    main()

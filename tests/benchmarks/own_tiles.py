"""The time of a step on the Maze with tiles of one's own, against the plain Maze, and the time to find states."""

import time
from contextlib import suppress

import numpy as np

from reloclab import GridWorld, InputError, Method, QLearning, Testing, load_map
from reloclab.engine.condition import Condition
from reloclab.engine.group import Group

MAZE = load_map("maze-50")
BEHAVIOURS = {
    "six tiles": None,
    "wind": {"push": [0, -1]},
    "mud": {"reward": -2},
    "mud and ice": {"reward": -2, "slip_probability": 0.5},
    "noisy rewards": {"reward": -2, "sd": 1},
    "random teleports": {"sends_to": "m"},
    "all at once": {"reward": -2, "sd": 1, "slip_probability": 0.5, "sends_to": "m"},
}


def strewn(world, behaviours, share=0.1):
    tiles = np.where((np.random.default_rng(0).random(world.tiles.shape) < share) & (world.tiles == 0), 6, world.tiles)
    return world.changed(tiles=tiles, tile={"m": behaviours}) if behaviours else world


def seconds(world, runs, steps, test):
    group = Group(Condition(world, Method(), steps, QLearning(alpha=0.7, epsilon=0.1), test=test), range(runs))
    started = time.process_time()
    group.advance()
    return time.process_time() - started


def tests(measure):
    """Without a goal, every test episode has the same length in every world."""
    return 1, 400, Testing(every=1, max_steps=2000, measure=measure)


JOBS = {
    "one run": (1, 5_000_000, Testing(every=10**9, episodes=1)),
    "a group": (32, 400_000, Testing(every=10**9, episodes=1)),
    "tests of steps": tests("negative_steps"),
    "tests of return": tests("return"),
}
for job, arguments in JOBS.items():
    plain = MAZE.changed(tiles=MAZE.text.replace("A", ".")) if job.startswith("tests") else MAZE
    worlds = [strewn(plain, behaviours) for behaviours in BEHAVIOURS.values()]
    times = np.min([[seconds(world, *arguments) for world in worlds] for _ in range(7)], axis=0)
    print(
        f"{job}:", ", ".join(f"{name} {ratio:.2f}×" for name, ratio in zip(BEHAVIOURS, times / times[0], strict=True))
    )

ROOM = GridWorld.generated("empty_room", 1024, 1024)
for name, world in {
    "1,024² with mud": strewn(ROOM, {"reward": -2}),
    "1,024² with coins, refused": strewn(ROOM, {"reward": 1, "once": True}),
    "12² with boxes, refused": strewn(GridWorld.generated("empty_room", 12, 12), {"box": True}, 0.06),
    "8² with three boxes": GridWorld.from_text(
        "S.......\n" + ".m......\n" * 3 + "........\n" * 4, tile={"m": {"box": True}}
    ),
}.items():
    started, states = time.process_time(), 0
    with suppress(InputError):
        states = world.number_states().states.count
    print(f"{name}: {states:,} states in {time.process_time() - started:.2f} s")

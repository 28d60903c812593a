"""The time of a step with tiles of one's own, against the plain Maze, and the time to find states.

Given the folder of a checkout of 0.1.0, it also times that release's Maze, in turn with the others.
"""

import os
import subprocess
import sys
import time
from contextlib import nullcontext, suppress
from pathlib import Path

import numpy as np

from reloclab import GridWorld, InputError, Method, QLearning, Testing, load_map
from reloclab.engine.condition import Condition
from reloclab.engine.group import Group

FIRST_RELEASE = """
import sys, time
from reloclab.domains.grid.mapfile import load_map
from reloclab.domains.grid.world import GridWorld
from reloclab.engine.condition import Condition, Testing
from reloclab.engine.method import Method
from reloclab.engine.run import Run
from reloclab.learning.q_learning import QLearning
maze = load_map("maze-50")
for line in sys.stdin:
    runs, steps, test = line.split(maxsplit=2)
    test = Testing.model_validate_json(test)
    world = GridWorld(maze.tiles * (maze.tiles != 3), maze.rules) if test.measure else maze
    condition = Condition(world, Method(name="Baseline"), int(steps), QLearning(alpha=0.7, epsilon=0.1), test=test)
    group = [Run(condition, number) for number in range(int(runs))]
    started = time.process_time()
    for run in group:
        run.advance()
    print(time.process_time() - started, flush=True)
"""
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


def worlds(goal):
    """Each has about the Maze's 2,500 states."""
    maze = MAZE.changed(tiles=MAZE.text.replace("A", goal))
    key = {"k": {"gives": "key"}, "d": {"needs": "key"}}
    return {name: strewn(maze, behaviours) for name, behaviours in BEHAVIOURS.items()} | {
        "a key": GridWorld.from_text("Sk" + "." * 34 + "\n" + ("." * 36 + "\n") * 33 + "d" * 35 + goal, tile=key),
        "a box": GridWorld.from_text(
            "S......\n.m.....\n" + ".......\n" * 4 + "......" + goal, tile={"m": {"box": True}}
        ),
    }


def seconds(world, runs, steps, test):
    group = Group(Condition(world, Method(), steps, QLearning(alpha=0.7, epsilon=0.1), test=test), range(runs))
    started = time.process_time()
    group.advance()
    return time.process_time() - started


def first_release(folder):
    path = os.pathsep.join(str(Path(folder, part)) for part in ("sim", "resources"))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "-B", "-c", FIRST_RELEASE], env=os.environ | {"PYTHONPATH": path}, **pipes)


def seconds_in(release, runs, steps, test):
    print(runs, steps, test.model_dump_json(), file=release.stdin, flush=True)
    return float(release.stdout.readline())


def tests(measure):
    """Without a goal, every test episode has the same length in every world."""
    return 1, 400, Testing(every=1, max_steps=2000, measure=measure)


JOBS = {
    "one run": (1, 5_000_000, Testing(every=10**9, episodes=1)),
    "a group": (64, 400_000, Testing(every=10**9, episodes=1)),
    "tests of steps": tests("negative_steps"),
    "tests of return": tests("return"),
}
with first_release(sys.argv[1]) if sys.argv[1:] else nullcontext() as release:
    for job, arguments in JOBS.items():
        named = worlds("." if job.startswith("tests") else "A")
        before, times = [], []
        for _ in range(7):
            before += [seconds_in(release, *arguments)] if release else []
            times.append([seconds(world, *arguments) for world in named.values()])
        best = np.min(times, axis=0)
        print(job)
        for name, taken in zip(named, best, strict=True):
            print(f"  {name}: {taken / best[0]:.2f}×" + (f", {taken / min(before):.2f}× of 0.1.0" if release else ""))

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

"""Whether the budget that a box puzzle suggests learns it, and how much of that budget it takes."""

import itertools

import numpy as np

from reloclab import GridWorld
from reloclab.engine.group import Group
from reloclab.experiments.proposal import propose_experiment

TILE = {"$": {"box": True}, "o": {"box_target": True}, "k": {"gives": "key"}, "d": {"needs": "key"}}
SORTS = {
    "one box": ("$o", 12, 10),
    "a box and a key": ("$ok", 10, 15),
    "a box, a key and a goal": ("$okA", 14, 12),
    "two boxes": ("$o$o", 7, 20),
    "two boxes and a goal": ("$o$oA", 8, 8),
    "two boxes and a goal that may be near": ("$o$oA", 7, 2),
}
"""The tiles, the longest side, and the fewest steps that the best policy takes."""


def puzzle(symbols, side, fewest_steps, slip, random):
    while True:
        height, width, walls = random.integers(4, side + 1), random.integers(5, side + 1), random.uniform(0, 0.3)
        tiles = random.choice([".", "#"], (height, width), p=[1 - walls, walls])
        if "k" in symbols:
            tiles[:, width // 2], tiles[random.integers(height), width // 2] = "#", "d"
        tiles.flat[random.choice(np.flatnonzero(tiles != "d"), len(symbols) + 1, replace=False)] = ["S", *symbols]
        world = GridWorld.from_text("\n".join(map("".join, tiles)), tile=TILE, slip_probability=slip)
        if -100 < world.optimal_score("negative_steps", 300) <= -fewest_steps:
            yield world


def outcome(world):
    """Over four runs: the last tests' steps as a multiple of the best, and the share of the budget to get near that."""
    condition = propose_experiment(world).conditions()[0]
    group = Group(condition, range(4))
    group.advance()
    curve = np.mean([run.curve["performance"] for run in group.runs], axis=0)
    last = curve[-10:].mean()
    return last / world.optimal_score(condition.measure, condition.test.max_steps), np.mean(curve < 1.25 * last)


random = np.random.default_rng(2027)
for slip, (name, sort) in itertools.product((0, 0.1), SORTS.items()):
    ratios, shares = np.transpose([outcome(world) for world in itertools.islice(puzzle(*sort, slip, random), 6)])
    print(f"{name}, slip {slip}: {np.sort(ratios).round(2)} × the best, after {np.sort(shares).round(2)}", flush=True)

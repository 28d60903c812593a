"""An experiment whose budget and tests suit a map."""

import math
from collections.abc import Sequence

import numpy as np

from reloclab.domains.grid.tiles import Tile
from reloclab.domains.grid.world import GridWorld
from reloclab.engine.condition import Testing
from reloclab.engine.method import Method
from reloclab.experiments.experiment import Experiment

CHECKPOINTS = 200
LONGEST_BUDGET = 2 * 10**9


def propose_experiment(world: GridWorld, like: Experiment | None = None) -> Experiment:
    """It keeps the methods, learner, runs, seed and cost of `like`, or else compares the paper's three methods."""
    rules = world.rules
    floor_tiles = max(1, int(np.count_nonzero(world.tiles != Tile.WALL)))
    states = floor_tiles * len(rules.memories)
    # From optimistic values, every action is tried about once for each step of the way to the goal. Walls lengthen
    # that way, up to a good part of the floor in a perfect maze.
    wall_share = 1 - floor_tiles / world.tiles.size
    way = world.width + world.height + floor_tiles * min(wall_share, 0.5) ** 2
    steps = min(_round_up(max(10_000, 8 * states * way)), LONGEST_BUDGET)
    # Steps show progress best, but only where the fewest steps to a goal is what the rules reward.
    counts_steps = (
        np.isin(world.tiles, [Tile.GOAL_A, Tile.GOAL_B]).any()
        and rules.step_reward < 0
        and rules.goal_a_reward == rules.goal_b_reward
        and rules.punishment_reward < rules.step_reward * way
    )
    test = Testing(
        every=steps // CHECKPOINTS,
        max_steps=_round_up(max(100, min(20 * way, 2000), 4 * way)),
        measure="negative_steps" if counts_steps else "return",
    )
    if like is None:
        return Experiment.parse({"domain": world, "methods": paper_methods(), "steps": steps, "test": test})
    costs = [like.cost, *(method.cost or 0 for method in like.methods)]
    steps = max(steps, math.floor(max(costs)) + 1)
    proposal = like.changed(domain=world, steps=steps, test=test, threshold=None)
    return proposal if isinstance(like.domain, GridWorld) else proposal.changed(sweep={})


def paper_methods() -> Sequence[Method]:
    kinds = {"Baseline": "never", "In Trouble": "in_trouble", "Bored": "bored"}
    return [Method.parse({"name": name, "when": when}) for name, when in kinds.items()]


def _round_up(number: float) -> int:
    """The next of 1, 2, 3, 5, 10, 20 and so on."""
    power: int = 10 ** math.floor(math.log10(number))
    return next(digit * power for digit in (1, 2, 3, 5, 10) if digit * power >= number)

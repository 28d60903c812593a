"""How well Q-learning does with nothing but what a map suggests, on maps that the formula was not fitted to."""

import numpy as np

from reloclab import GridWorld
from reloclab.engine.group import Group
from reloclab.experiments.proposal import propose_experiment


def outcome(world):
    """The success and the performance of the last test, over four runs, and the optimal performance."""
    condition = propose_experiment(world).conditions()[0]
    group = Group(condition, range(4))
    group.advance()
    success, performance = (np.mean([run.curve[name][-1] for run in group.runs]) for name in ("success", "performance"))
    return success, performance, world.optimal_score(condition.measure, condition.test.max_steps), condition.steps


def best_success(world):
    """Each failure scores 1,000 less under the longer limit."""
    return 1 + (world.optimal_score("negative_steps", 4000) - world.optimal_score("negative_steps", 3000)) / 1000


def pit_maps(count, random):
    """Small maps on which the optimal policy itself succeeds in 85% to 99.5% of its episodes."""
    while count:
        walls, pits = random.uniform(0, 0.25), random.uniform(0.03, 0.14)
        tiles = random.choice(
            [0, 1, 5], (random.integers(5, 15), random.integers(6, 21)), p=[1 - walls - pits, walls, pits]
        )
        tiles[random.integers(len(tiles)), 0], tiles[random.integers(len(tiles)), -1] = 2, 3
        if 0.85 < best_success(world := GridWorld(tiles)) < 0.995:
            count -= 1
            yield world


successes = np.array([outcome(world)[0] for world in pit_maps(60, np.random.default_rng(2027))])
print(f"Pits: {(successes > 0.8).sum()} of {len(successes)} maps above 80%, mean {successes.mean():.0%}")
for kind, side in [
    *(("empty_room", side) for side in (8, 100, 200)),
    *((kind, side) for kind in ("four_rooms", "perfect_maze", "caves", "random_walls") for side in (17, 81)),
    *((kind, side) for kind in ("pits", "ice", "keys_and_doors") for side in (14, 30)),
]:
    success, performance, best, steps = outcome(GridWorld.generated(kind, side, side, 77))
    print(f"{kind} {side}: success {success:.0%}, {performance:.0f} of {best:.0f}, in {steps:,} steps", flush=True)

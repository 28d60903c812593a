"""The exact solver against QuantEcon's DiscreteDP (`pip install quantecon`), and on the largest maps.

Times are CPU seconds, the best of a few. Ours starts from the tiles; QuantEcon is handed its matrices ready made.
"""

import sys
import time
import tracemalloc
import warnings

import numpy as np
from scipy.sparse import csr_matrix

from reloclab.domains.grid.generators import generate
from reloclab.domains.grid.rules import Rules
from reloclab.domains.grid.solver import solve
from reloclab.domains.grid.tiles import Tile
from reloclab.domains.grid.world import GridWorld
from reloclab.domains.solver.backups import expect


def timed(work, repeats):
    times = []
    for _ in range(repeats):
        start = time.process_time()
        result = work()
        times.append(time.process_time() - start)
    return min(times), result


def discrete_dp(world):
    """The same problem in state-action form, with one more state in which episodes rest once they have ended."""
    from quantecon.markov import DiscreteDP

    model = world.model()
    states = np.flatnonzero(model.acts)
    end = len(states)
    numbers = np.full(len(model.acts), end)
    numbers[states] = np.arange(end)
    successors = np.where(model.ends[model.kinds], end, numbers[model.successors]).reshape(len(numbers), -1)[states]
    columns = np.append(successors.repeat(4, axis=0), end)
    rows = np.append(np.arange(4 * end).repeat(successors.shape[1]), 4 * end)
    moves = csr_matrix((np.append(np.tile(model.chances.T, (end, 1)), 1), (rows, columns)))
    rewards = np.append(expect(model, model.rewards)[states], 0)
    pairs = np.arange(4 * end + 1)
    # It refuses γ = 1.
    return DiscreteDP(rewards, moves, min(world.discount, 1 - 1e-12), pairs // 4, pairs % 4), states


def quantecon_at_its_best(world, values):
    """The fastest of its methods that comes within 1e-6 of the values."""
    problem, states = discrete_dp(world)
    epsilon = 1e-7 / (1 - problem.beta) if world.discount == 1 else 1e-6
    methods = [
        ("vi", {}),
        *(("mpi", {"k": k}) for k in (5, 20, 50)),
        *([("pi", {"max_iter": 60})] if len(states) < 10_000 else []),
    ]
    found = []
    for method, options in methods:
        arguments = {"v_init": np.zeros(len(states) + 1), "epsilon": epsilon, "max_iter": 3000, **options}
        seconds, result = timed(lambda: problem.solve(method, **arguments), 3)  # noqa: B023
        if np.allclose(result.v[:-1] - result.v[-1], values.ravel()[states], rtol=1e-6, atol=1e-6):
            found.append((seconds, f"{method} {options.get('k', '')}"))
    return min(found)


def compare():
    print(f"{'map':<30}{'ours':>10}{'QuantEcon':>12}{'ratio':>8}  its best method (target: ratio ≥ 1, aim 2)")
    for kind in ("empty_room", "perfect_maze", "caves"):
        for side in (50, 200):
            for gamma in (1, 0.99):
                tiles, rules = generate(kind, side, side), Rules(gamma=gamma)
                ours, solution = timed(lambda: solve(GridWorld(tiles, rules)), 7)  # noqa: B023
                theirs, method = quantecon_at_its_best(GridWorld(tiles, rules), solution.values)
                name = f"{kind} {side}² γ={gamma}"
                print(f"{name:<30}{ours * 1e3:>7.1f} ms{theirs * 1e3:>9.1f} ms{theirs / ours:>8.1f}  {method}")


def largest():
    print(f"{'1,024² map':<30}{'seconds':>10}{'MB of arrays':>14}  (target: 30 s and 4,000 MB)")
    kinds = ("empty_room", "perfect_maze", "braided_maze", "caves")
    worlds = {kind: GridWorld(generate(kind, 1024, 1024)) for kind in kinds}
    strewn = generate("empty_room", 1024, 1024)
    strewn[(np.random.default_rng(0).random(strewn.shape) < 0.05) & (strewn == Tile.FLOOR)] = Tile.PUNISHMENT
    worlds["5% punishments, γ=0.99"] = GridWorld(strewn, Rules(gamma=0.99))
    worlds["slip 0.9"] = worlds["empty_room"].changed(slip_probability=0.9)
    strewn[0, -1] = Tile.GOAL_B
    for gamma in (1, 0.99):
        worlds[f"pits, random goals, γ={gamma}"] = GridWorld(
            strewn, Rules(gamma=gamma, active_goals="random", slip="diagonal")
        )
    for kind, world in worlds.items():
        tracemalloc.start()
        seconds, _ = timed(lambda: solve(world), 1)  # noqa: B023
        print(f"{kind:<30}{seconds:>10.1f}{tracemalloc.get_traced_memory()[1] / 1e6:>14.0f}")
        tracemalloc.stop()


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    solve(GridWorld.from_text("S.A"))
    try:
        compare()
    except ModuleNotFoundError as error:
        print(f"Skipped the comparison: {error}", file=sys.stderr)
    largest()

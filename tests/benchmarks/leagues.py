"""Prints the tables of docs/leagues.md, in about 15 CPU minutes.

    python tests/benchmarks/leagues.py

The methods were tuned on seed 1000 and on maps generated with seeds 1 and 2. Neither is used here.
"""

import numpy as np

from reloclab import GridWorld, judge, load_experiment, run_experiment
from reloclab.domains.grid.generators import generate
from reloclab.domains.grid.tiles import Tile


def arrival(results, arm):
    """The first checkpoint at which the unsmoothed mean over the runs reaches −200."""
    reached = results.steps[results.band(arm).mean >= -200]
    return f"{reached[0] // 1000:,}k" if len(reached) else "never"


def table(title, experiment):
    results = run_experiment(experiment)
    print(f"\n{title}, {experiment.runs} runs")
    print("| Method | To −200 | Mean | Difference | Relocations a step | Planning updates a step | CPU s a run |")
    for arm, verdict in enumerate(judge(results)):
        actions = results.scores(arm, "actions").mean()
        difference = (
            f"{verdict.difference:+.0f} ({verdict.low:+.0f} to {verdict.high:+.0f}) {verdict.word}" if arm else ""
        )
        cells = [
            verdict.label,
            arrival(results, arm) if experiment.domain.kind == "grid" else "",
            f"{verdict.score:.0f}",
            difference,
            *(f"{results.scores(arm, total).mean() / actions:.3g}" for total in ("relocations", "planning_updates")),
            f"{results.cpu_seconds(arm).mean():.2f}",
        ]
        print("|", " | ".join(cells), "|", flush=True)
    return results


def with_inner_goal(kind, side, seed):
    tiles = generate(kind, side, side, seed)
    tiles[tiles == Tile.GOAL_A] = Tile.FLOOR
    floor = np.argwhere(tiles == Tile.FLOOR)
    tiles[tuple(floor[abs(floor - (0.55 * side, 0.7 * side)).sum(axis=1).argmin()])] = Tile.GOAL_A
    return GridWorld(tiles)


def main():
    maze = load_experiment("maze-league")
    table("maze-league", maze)
    table("bicycle-league", load_experiment("bicycle-league"))
    rivals = maze.changed(methods=maze.methods[1:3], runs=20)
    for cost in (1, 5):
        table(f"The Maze at c = {cost}", rivals.changed(cost=cost))
    for kind, side in (("four_rooms", 50), ("braided_maze", 49), ("perfect_maze", 31), ("caves", 64)):
        table(f"{kind}, {side} × {side}", rivals.changed(domain=with_inner_goal(kind, side, seed=11), steps=1_000_000))
    for name in ("maze-controls", "bicycle-controls"):
        table(name, load_experiment(name))
    results = table("steady-rider", load_experiment("steady-rider").changed(runs=40))
    finals = results.scores(0, "final")
    print(f"At the end: mean {finals.mean():.0f}, lowest {finals.min():.0f}, {(finals >= 1900).sum()} runs over 1,900")


if __name__ == "__main__":
    main()

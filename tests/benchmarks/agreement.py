"""Does the lab learn as the C program does? Prints the largest gaps, in standard errors.

    python tests/benchmarks/agreement.py [baseline_curves.csv]

With a file of the C program's means (140 runs), it checks every row of that. Without, it builds the program and
tries other sizes, rates, costs and lane widths.
"""

import csv
import sys
import tempfile
from itertools import groupby

import numpy as np
from peer import baseline_curves, build_baseline, lab_curves, mean_and_error, z_scores

COLUMNS = ("performance", "relocations")
MAZE = {"domain": "maze", "steps": 200_000, "every": 20_000, "runs": 140}
BICYCLE = {**MAZE, "domain": "bicycle", "steps": 100_000, "every": 10_000}
OTHER_SETTINGS = [
    {**MAZE, "when": "never", "size": 12, "success": 0.6, "alpha": 0.3, "epsilon": 0.3, "cost": 7},
    {**MAZE, "when": "in_trouble", "size": 20, "mu": 0.3, "nu": 0.02, "cost": 0.5},
    {**MAZE, "when": "in_trouble", "size": 17, "reading": "literal", "mu": 0.9, "nu": 0.001, "cost": 2},
    {**MAZE, "when": "bored", "size": 23, "phi": 4, "success": 1, "alpha": 1, "cost": 2.5},
    {**MAZE, "when": "bored", "size": 15, "reading": "fitted", "epsilon": 0.02, "cost": 10},
    {**BICYCLE, "when": "never", "lane_width": 0.3, "alpha": 0.5, "cost": 20},
    {**BICYCLE, "when": "in_trouble", "lane_width": 1, "epsilon": 0.3, "cost": 0.25},
    {**BICYCLE, "when": "in_trouble", "lane_width": 40, "reading": "literal", "nu": 0.003, "cost": 3},
    {**BICYCLE, "when": "bored", "lane_width": 2, "phi": 100, "cost": 1},
]


def published(path):
    with open(path, newline="") as file:  # noqa: PTH123
        rows = list(csv.DictReader(file))
    for key, group in groupby(rows, lambda row: tuple(row.values())[:7]):
        group = list(group)
        options = dict(zip(rows[0], key, strict=False))
        options |= {name: float(options[name]) for name in ("cost", "mu", "nu", "phi")}
        options |= {"steps": int(group[-1]["step"]), "every": int(group[0]["step"]), "runs": int(group[0]["runs"])}
        columns = {name: np.array([float(row[name]) for row in group]) for name in list(rows[0])[9:]}
        yield options, [(columns[name], columns[f"{name}_se"]) for name in COLUMNS]


def computed():
    with tempfile.TemporaryDirectory() as folder:
        program = build_baseline(folder)
        for options in OTHER_SETTINGS:
            curves = baseline_curves(program, **options)
            yield options, [mean_and_error(curves[name]) for name in COLUMNS]


def main():
    scores = []
    for options, expected in published(sys.argv[1]) if len(sys.argv) > 1 else computed():
        curves = lab_curves(**options)
        gaps = [z_scores(curves[name], *pair) for name, pair in zip(COLUMNS, expected, strict=True)]
        scores += gaps
        print(
            *(f"{name} {gap[abs(gap).argmax()]:+.1f}" for name, gap in zip(COLUMNS, gaps, strict=True)),
            options,
            flush=True,
        )
    scores = np.concatenate(scores)
    scores = scores[scores != 0]
    print(f"{len(scores)} comparisons: mean {scores.mean():+.2f}, deviation {scores.std():.2f}, ", end="")
    print(f"{(abs(scores) > 1.96).mean():.1%} beyond 1.96, largest {abs(scores).max():.1f}")


if __name__ == "__main__":
    main()

"""Prints the tables of docs/leagues.md, and keeps the runs in a folder so that it can be resumed."""

import argparse
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from reloclab import Run, judge, load_experiment, run_experiment
from reloclab.experiments.analysis.aggregate import aggregate


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def thousands(arrivals, budget):
    """The mean, which is a lower bound if some runs never arrived."""
    late = np.isnan(arrivals).sum()
    mean = np.nan_to_num(arrivals, nan=budget).mean()
    return f"over {mean / 1000:,.1f}k ({late} never)" if late else f"{mean / 1000:,.1f}k"


def league(results):
    row("Method", "Arrival", "Mean", "Difference")
    for arm, verdict in enumerate(judge(results)):
        row(
            verdict.label,
            thousands(results.scores(arm, "arrival"), results.arms[arm].budget) if results.threshold else "",
            f"{verdict.score:.0f}",
            f"{verdict.difference:+.0f} ({verdict.low:+.0f} to {verdict.high:+.0f}) {verdict.word}" if arm else "",
        )


def arrivals(results):
    """Without a threshold, the level is twice the shortest path."""

    @cache
    def truth(world):
        domain = results.condition([arm.world for arm in results.arms].index(world)).domain
        level = results.threshold or 2 * domain.changed(slip_probability=0).optimal_score("negative_steps", 2000)
        solution = domain.solve()
        return level, solution.model.starts[0], solution.start_value

    def start_error(arm, number, step):
        _, start, value = truth(results.arms[arm].world)
        condition = results.condition(arm)
        run = Run(replace(condition, steps=step, test=condition.test.changed(every=step)), number)
        run.advance()
        return abs(run.q[start].max() / value - 1)

    row("Method", "Runs", "Arrival", "Latest", "Later tests below the level", "Worst error of the start's value")
    for name in dict.fromkeys(arm.name for arm in results.arms):
        steps, lapses, errors = [], [], []
        for arm in map(results.index, results.select(name)):
            level = truth(results.arms[arm].world)[0]
            for number, step in enumerate(results.arrivals(arm, level)):
                steps.append(step)
                if not np.isnan(step):
                    lapses.extend(results.curve(arm, number)[results.steps > step] < level)
                    errors.append(start_error(arm, number, 4 * int(step)))
        mean = thousands(steps, results.arms[0].budget)
        latest, worst = np.nanmax([0, *steps]) / 1000, max(errors, default=np.nan)
        row(name, len(steps), mean, f"{latest:,.0f}k", f"{np.mean(lapses):.3%}", f"{worst:.0%}")


def suite(results):
    row("Method", "Interquartile mean", "Probability of improvement", "Clearly ahead in", "Clearly behind in")
    verdicts = list(zip(results.arms, judge(results, "mean", "normalised"), strict=True))
    for method in aggregate(results):
        worlds = (
            [arm.world for arm, verdict in verdicts if arm.variant == method.label and verdict.word == word]
            for word in ("better", "worse")
        )
        intervals = ("{:.2f} ({:.2f} to {:.2f})".format(*one) for one in (method.iqm, method.improvement))
        row(method.label, *intervals, *(f"{len(names)}: {', '.join(names[:8])}" for names in worlds))


def experiment_named(name):
    """`many-maps` takes the Maze league's winners to 200 walled maps that nothing else here uses."""
    if name != "many-maps":
        return load_experiment(name)
    methods = [one for one in load_experiment("maze-league").methods if one.name in ("Best relocation", "Best overall")]
    worlds = [{"kind": "grid", "generate": "random_walls", "width": 45, "height": 45, "count": 200, "seed": 20_000}]
    return load_experiment("maze-tuning").changed(
        tune=None, methods=methods, worlds=worlds, steps=100_000, runs=10, seed=1
    )


TABLES = {
    "maze-tuning": arrivals,
    "many-maps": arrivals,
    "maze-league": arrivals,
    "tuned-maze": league,
    "relocation-suite": suite,
    "bicycle-league": league,
    "maze-controls": league,
    "bicycle-controls": league,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", metavar="experiment", help=f"any of {', '.join(TABLES)} (default: all)")
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()
    for name in options.names or TABLES:
        results = run_experiment(experiment_named(name), options.folder / name, workers=options.workers)
        print(f"\n{name}, {results.runs} runs")
        for trial in results.trials:
            if trial.chosen:
                print(f"{trial.method}: {trial.words}, which scored {trial.score:.4f} in tuning")
        TABLES[name](results)

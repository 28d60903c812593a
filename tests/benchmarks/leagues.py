"""Prints the tables of docs/leagues.md, and keeps the runs in a folder so that it can be resumed.

python tests/benchmarks/leagues.py DIR [EXPERIMENT…]
"""

import sys
from pathlib import Path

import numpy as np

from reloclab import Run, judge, load_experiment, run_experiment
from reloclab.experiments.analysis.aggregate import aggregate
from reloclab.experiments.analysis.tuning import combinations


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def thousands(arrivals, budget):
    """The mean, which is a lower bound if some runs never arrived."""
    late = np.isnan(arrivals).sum()
    return (
        f"{'over ' * bool(late)}{np.nan_to_num(arrivals, nan=budget).mean() / 1000:,.0f}k"
        + f" ({late} never)" * bool(late)
    )


def league(results):
    row("Method", "Arrival", "Mean", "Difference", "Worst last test", "Planning updates a step", "CPU s a run")
    for arm, verdict in enumerate(judge(results)):
        row(
            verdict.label,
            thousands(results.scores(arm, "arrival"), results.arms[arm].budget) if results.threshold else "",
            f"{verdict.score:.0f}",
            f"{verdict.difference:+.0f} ({verdict.low:+.0f} to {verdict.high:+.0f}) {verdict.word}" if arm else "",
            f"{results.scores(arm, 'final').min():.0f}",
            f"{results.scores(arm, 'planning_updates').mean() / results.scores(arm, 'actions').mean():.3g}",
            f"{results.cpu_seconds(arm).mean():.2f}",
        )


def arrivals_at_level(results, arm):
    """The level is twice the shortest path."""
    level = 2 * results.condition(arm).domain.changed(slip_probability=0).optimal_score("negative_steps", 2000)
    return results.arrivals(arm, level)


def walled_maps(results):
    """The start's value is read at four times the step of arrival, where that is within the budget."""
    row("Method", "Arrival", "Worst error of the start's value", "Interquartile mean")
    for method in aggregate(results):
        arrivals, errors = [], []
        for arm in map(results.index, results.select(method.name)):
            condition = results.condition(arm)
            arrivals += (steps := arrivals_at_level(results, arm)).tolist()
            solution = condition.domain.solve()
            for number in np.flatnonzero(4 * steps <= condition.budget).tolist():
                run = Run(condition, number)
                run.advance_to(4 * steps[number])
                errors.append(abs(run.q[solution.model.starts[0]].max() / solution.start_value - 1))
        error = f"{max(errors):.0%} in {len(errors)} runs" if errors else ""
        row(method.label, thousands(arrivals, condition.budget), error, f"{method.iqm.value:.3f}")


def wider_search(name):
    """A second search, judged by arrival itself, so that no gain over a method without a model is flattered."""
    experiment = load_experiment("maze-tuning")
    experiment = experiment.changed(methods=[method for method in experiment.methods if method.name == name])
    lists = {
        "alpha": [0.5, 0.7, 0.85, *({"visits": count} for count in (10, 30, 100))],
        "epsilon": [0, 0.05, 0.2],
        "initial_value": [0, -25, -40, -55, -75, -100],
    }
    search = run_experiment(experiment.search().changed(sweep=lists, worlds=experiment.tune.worlds[:3]))

    def mean_arrival(combination):
        arrivals = [arrivals_at_level(search, arm) for arm in combination.arms]
        return np.nan_to_num(arrivals, nan=experiment.steps).mean()

    best = min(combinations(search)[name], key=mean_arrival)
    print(f"\nThe wider search chose {best.settings}")
    walled_maps(run_experiment(experiment.changed(tune=None, methods=[search.condition(best.arms[0]).method])))


def suite(results):
    row("Method", "Interquartile mean", "Probability of improvement", "Clearly ahead in", "Clearly behind in")
    verdicts = list(zip(results.arms, judge(results, "mean", "normalised"), strict=True))
    for method in aggregate(results):
        ahead, behind = (
            [arm.world for arm, verdict in verdicts if arm.variant == method.label and verdict.word == word]
            for word in ("better", "worse")
        )
        intervals = ("{:.2f} ({:.2f} to {:.2f})".format(*one) for one in (method.iqm, method.improvement))
        row(method.label, *intervals, f"{len(ahead)}: {', '.join(ahead)}", len(behind))


TABLES = {
    "maze-tuning": walled_maps,
    "maze-league": league,
    "tuned-maze": league,
    "relocation-suite": suite,
    "bicycle-league": league,
    "maze-controls": league,
    "bicycle-controls": league,
}

if __name__ == "__main__":
    for name in sys.argv[2:] or TABLES:
        results = run_experiment(load_experiment(name), Path(sys.argv[1]) / name)
        print(f"\n{name}, {results.runs} runs")
        print(*(f"{trial.method}: {trial.words}" for trial in results.trials if trial.chosen), sep="\n")
        TABLES[name](results)
        if name == "maze-tuning":
            for method in ("Q-learning", "In Trouble", "Bored, fitted", "SARSA(λ)"):
                wider_search(method)

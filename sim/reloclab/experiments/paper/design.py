"""The paper's experiments, for one domain under one set of switches."""

from typing import NamedTuple

from reloclab.engine.method import Method
from reloclab.experiments.analysis.statistics import Floats
from reloclab.experiments.experiment import Experiment
from reloclab.experiments.quantities import RATE_STEPS
from reloclab.experiments.results import Results
from reloclab.relocation.readings import Switches

BASELINE, IN_TROUBLE, BORED = "Baseline", "In Trouble", "Bored"
EAGER_IN_TROUBLE, EAGER_BORED = "In Trouble (ν = 0.5, μ = 0.4)", "Bored (φ = 10)"
DOMAINS = {"Maze": "paper-maze", "Bicycle": "paper-bicycle"}
COSTS = (0, 1, 5, 10)
SENSITIVITY = {"nu": (0.1, 0.2, 0.3, 0.4, 0.5), "mu": (0.1, 0.2, 0.3, 0.4), "phi": (10, 15, 20, 25)}
SMOOTHING_STEPS = 50_000
"""The paper's 100 checkpoints of 500 steps."""
ARRIVAL_THRESHOLD = -200


def main_experiment(base: Experiment, switches: Switches) -> Experiment:
    methods = [Method(name=BASELINE), _in_trouble(IN_TROUBLE, switches), _bored(BORED, switches)]
    return base.changed(methods=methods, sweep={"cost": COSTS})


def eager_experiment(base: Experiment, switches: Switches) -> Experiment:
    """The sensitivity study's other extremes, with all the runs, since claims rest on them."""
    methods = [
        _in_trouble(EAGER_IN_TROUBLE, switches).changed(nu=0.5, mu=0.4),
        _bored(EAGER_BORED, switches).changed(phi=10),
    ]
    return base.changed(methods=methods)


def sensitivity_experiment(base: Experiment, switches: Switches, runs: int) -> Experiment:
    methods = [_in_trouble(IN_TROUBLE, switches), _bored(BORED, switches)]
    return base.changed(methods=methods, sweep=SENSITIVITY, runs=runs)


def _in_trouble(name: str, switches: Switches) -> Method:
    return Method.parse({"name": name, "when": "in_trouble", "mu": 0.1, "nu": 0.1, **switches._asdict()})


def _bored(name: str, switches: Switches) -> Method:
    """Only the first switch affects Bored, so its runs are shared among the settings of the other two."""
    reading = "fitted" if switches.clear_on_relocation else "literal"
    return Method.parse({"name": name, "when": "bored", "phi": 25, "reading": reading})


def smoothing_window(results: Results) -> int:
    return max(1, SMOOTHING_STEPS // results.arms[0].every)


def per_run(results: Results, arm: int, statistic: str) -> Floats:
    """One of the study's scores, `arrival` (the first touch, or NaN), `relocation_rate` or `high_rho_share`."""
    if statistic == "arrival":
        return results.arrivals(arm, ARRIVAL_THRESHOLD, smoothing_window(results), stay=False)
    if statistic == "relocation_rate":
        return results.scores(arm, "relocations") * RATE_STEPS / results.arms[arm].budget
    if statistic == "high_rho_share":
        # After a relocation or the end of an episode, ρ is reset rather than updated.
        resets = results.scores(arm, "relocations") + results.scores(arm, "episodes") - 1
        updates: Floats = (results.scores(arm, "actions") - resets).clip(1)
        return results.scores(arm, "high_rho_steps") / updates
    return results.scores(arm, statistic)


class DomainResults(NamedTuple):
    """The results that the claims need from one domain."""

    main: Results
    eager: Results

    def find(self, method: str, cost: float = 0) -> tuple[Results, int]:
        return next(
            (results, index)
            for results in self
            for index, arm in enumerate(results.arms)
            if arm.name == method and arm.cost == cost
        )

    def scores(self, method: str, statistic: str, cost: float = 0) -> Floats:
        return per_run(*self.find(method, cost), statistic)

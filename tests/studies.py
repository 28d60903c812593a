"""Small experiments, and results made up without training, for the tests of studies."""

import csv

import numpy as np

from reloclab import Experiment, GridWorld, Results
from reloclab.engine.progress import new_curve
from reloclab.experiments.storage.store import RunStore, pack

AWKWARD_NAMES = ["=1+1", "<b>x</b>", "$a_1", 'ρ, "big"', "_hidden $x$ ;.0,null],["]
TROUBLE = {"name": "In Trouble", "when": "in_trouble"}


def small_experiment(**changes):
    table = {
        "domain": GridWorld.from_text("S....\n.#...\n....A"),
        "methods": [{"name": "Baseline"}, TROUBLE],
        "steps": 1050,
        "runs": 4,
        "learner": {"alpha": 0.7, "epsilon": 0.1},
        "test": {"every": 100, "episodes": 5, "max_steps": 50, "measure": "negative_steps"},
    }
    return Experiment.parse(table | changes)


def named(names):
    return [{"name": name, "when": "in_trouble", "mu": number / 100} for number, name in enumerate(names)]


def made_up(curves, success=1.0, **changes):
    """Results whose performance is `curves[arm][run][checkpoint]`."""
    runs, checkpoints = np.shape(curves[0])
    methods = named(f"M{number}" for number in range(len(curves)))
    experiment = small_experiment(**{"methods": methods, "runs": runs, "steps": 100 * checkpoints} | changes)
    results = Results(experiment, RunStore.temporary())
    for key, arm in zip(results.keys, curves, strict=True):
        for number, performance in enumerate(np.asarray(arm, float)):
            curve = new_curve(checkpoints)
            curve["performance"], curve["success"], curve["training_return"] = performance, success, -performance
            results.add(key, number, pack(curve, 0.0))
    return results


def results_proper(folder):
    """The bytes of every file but the timings and the stored runs, which hold them."""
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def read_rows(path, **dialect):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, **dialect))

"""Reinforcement learning with relocation.

The names below are imported when first used, so that the command line starts at once.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from reloclab.errors import InputError as InputError
from reloclab.version import __version__ as __version__

if TYPE_CHECKING:
    from reloclab.domains.bicycle.world import Bicycle as Bicycle
    from reloclab.domains.grid.mapfile import load_map as load_map
    from reloclab.domains.grid.mapfile import save_map as save_map
    from reloclab.domains.grid.rules import Rules as Rules
    from reloclab.domains.grid.world import GridWorld as GridWorld
    from reloclab.engine.condition import Testing as Testing
    from reloclab.engine.method import Method as Method
    from reloclab.engine.run import Run as Run
    from reloclab.experiments.analysis.verdicts import judge as judge
    from reloclab.experiments.experiment import Experiment as Experiment
    from reloclab.experiments.experimentfile import load_experiment as load_experiment
    from reloclab.experiments.experimentfile import save_experiment as save_experiment
    from reloclab.experiments.running.study import open_results as open_results
    from reloclab.experiments.running.study import run_experiment as run_experiment
    from reloclab.experiments.storage.results import Results as Results
    from reloclab.learning.q_learning import QLearning as QLearning
    from reloclab.learning.schedules import Schedule as Schedule
    from reloclab.relocation.when.bored import Bored as Bored
    from reloclab.relocation.when.in_trouble import InTrouble as InTrouble

_MODULES = {
    "Bicycle": "domains.bicycle.world",
    "load_map": "domains.grid.mapfile",
    "save_map": "domains.grid.mapfile",
    "Rules": "domains.grid.rules",
    "GridWorld": "domains.grid.world",
    "Testing": "engine.condition",
    "Method": "engine.method",
    "Run": "engine.run",
    "Experiment": "experiments.experiment",
    "load_experiment": "experiments.experimentfile",
    "save_experiment": "experiments.experimentfile",
    "Results": "experiments.storage.results",
    "open_results": "experiments.running.study",
    "run_experiment": "experiments.running.study",
    "judge": "experiments.analysis.verdicts",
    "QLearning": "learning.q_learning",
    "Schedule": "learning.schedules",
    "Bored": "relocation.when.bored",
    "InTrouble": "relocation.when.in_trouble",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'reloclab' has no attribute {name!r}")
    return getattr(import_module(f"reloclab.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return ["InputError", *_MODULES]

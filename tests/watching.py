"""Small races."""

from reloclab.domains.grid.world import GridWorld
from reloclab.engine.method import Method
from reloclab.experiments.experiment import Experiment
from reloclab.experiments.watching.race import Race

BASELINE = Method(name="Baseline")
IN_TROUBLE = Method.parse({"name": "In Trouble", "when": "in_trouble"})


def experiment(rows, *methods, steps=2000, cost=0.0, **rules):
    return Experiment.parse(
        {
            "domain": GridWorld.from_text(rows.replace(" ", "\n"), **rules),
            "methods": methods or (BASELINE,),
            "steps": steps,
            "cost": cost,
            "learner": {"alpha": 0.5},
            "test": {"every": 100, "episodes": 4, "max_steps": 30},
        }
    )


def race_in(*arguments, **settings):
    return Race(experiment(*arguments, **settings).conditions())

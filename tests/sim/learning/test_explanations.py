import re

import pytest

from reloclab import Bicycle, GridWorld, Method
from reloclab.engine.condition import Condition
from reloclab.experiments.watching.narration import narrate
from reloclab.experiments.watching.race import Race
from reloclab.learning import LEARNERS

WORLD = GridWorld.from_text("S.\n.A", gamma=0.9)


def value_of(text):
    return eval(text.replace("−", "-").replace("×", "*"))


@pytest.mark.parametrize("kind", [kind for kind in LEARNERS if kind != "cross_entropy"])
def test_every_learner_writes_out_sums_that_come_out(kind):
    method = Method(learner={"kind": kind, "alpha": 0.5, "epsilon": 0.3, "initial_value": 2})
    race = Race([Condition(Bicycle() if kind == "tile_coding" else WORLD, method, 1000)])
    results = set()
    for _ in range(60):
        race.step()
        text = dict(narrate(race))["Q update"]
        if found := re.match(r"Q.? \+ α\(.*?\) = ([^=]*) = ([−\d.e]*\d)", text):
            assert value_of(found[1]) == pytest.approx(value_of(found[2]), abs=3e-3), text
            results.add(found[2])
        else:
            assert text.startswith("None until the episode ends")
        if kind in ("sarsa", "sarsa_lambda") and "a′" in text:
            assert f"“{WORLD.action_names[race.watched.parts.progress[0]['action']]}”" in text
    print(text)
    assert len(results) > 2

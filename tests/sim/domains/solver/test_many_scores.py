import numpy as np
import pytest

from reloclab import GridWorld, RiverSwim, load_map
from reloclab.domains.solver.many_scores import scores
from reloclab.domains.solver.score import score

TELEPORTS = GridWorld.from_text("S.tuX\nu.#.A", tile={"t": {"sends_to": "u"}, "u": {"reward": 2}}, slip="diagonal")


@pytest.mark.parametrize("measure", ["return", "negative_steps", "successful_steps"])
@pytest.mark.parametrize(
    "world",
    [TELEPORTS, RiverSwim(), GridWorld.from_text("AS.SB", active_goals="random"), load_map("frozen-lake")],
    ids=["teleports", "table", "hidden goal", "lake"],
)
def test_policies_score_together_as_each_does_alone(world, measure):
    model = world.exact_model()
    values = np.random.default_rng(0).integers(3, size=(9, len(model.acts), model.actions))
    policies = values == values.max(axis=2, keepdims=True)
    for max_steps in (1, 131):
        together = scores(model, policies, measure, max_steps)
        assert together == pytest.approx([score(model, one, measure, max_steps) for one in policies], abs=1e-8)
        assert scores(model, policies[4:5], measure, max_steps) == together[4]

"""The worked examples of the manual, each as a plugin file. test_manual.py runs the trigger's script."""

import re
import sys
from pathlib import Path

import numpy as np
import pytest

from reloclab import DOMAINS, LEARNERS, TARGETS, Condition, GridWorld, Method, Run, Testing, load_plugins
from reloclab.compiling import DEBUG_VARIABLE
from stepping import CORRIDOR, KEY, LEFT, RIGHT, Visitor, move

DOCS = Path(__file__).parents[3] / "docs"
_, TARGET, LEARNER = re.findall("```python\n(.*?)```", (DOCS / "extending.md").read_text("utf-8"), re.DOTALL)


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    before = [(registry, dict(registry)) for registry in (TARGETS, LEARNERS, DOMAINS)]

    def load(*sources):
        for number, source in enumerate(sources):
            (tmp_path / f"example{number}.py").write_text(source, "utf-8")
        load_plugins(*tmp_path.glob("*.py"))

    yield load
    for registry, kinds in before:
        registry.clear()
        registry.update(kinds)


def test_the_target_goes_to_the_best_candidate(load):
    load(TARGET)
    visitor = Visitor(TARGETS["promising"]())
    for state, best in [(1, 2.0), (2, 7.0), (3, 4.0)]:
        visitor.visit(state, RIGHT, best)
        visitor.visit(state, LEFT, -1.0)
    assert visitor.choice()[::2] == (2, 7)


def test_the_learner_is_slow_to_believe_bad_news(load):
    load(LEARNER)
    learner = LEARNERS["hopeful"]()
    values, rule = learner.build_values(CORRIDOR), learner.build_rule(CORRIDOR)
    for state, reward in enumerate([8.0, -8.0]):
        rule.learn(values, move(state, RIGHT, reward, 5), 0.5, 0.0, KEY)
    assert values.q[:2, RIGHT].tolist() == [4, -2]


def test_both_train_together_with_the_same_numbers_when_debugging(load, monkeypatch):
    load(TARGET, LEARNER)
    method = Method(when="bored", where="promising", learner={"kind": "hopeful"})
    test, runs = Testing(every=1000, episodes=2, max_steps=20, measure="negative_steps"), []
    for debugging in "01":
        monkeypatch.setenv(DEBUG_VARIABLE, debugging)
        runs.append(Run(Condition(GridWorld.from_text("S..\n.#.\n..A", slip_probability=0), method, 1000, test=test)))
        runs[-1].advance()
    assert (runs[0].curve["performance"][-1], runs[0].relocations > 20) == (-4, True)
    assert np.array_equal(runs[0].q, runs[1].q)


def test_policy_search_climbs_out_of_the_example_world(load):
    load((DOCS / "examples" / "mountain_car.py").read_text("utf-8"))
    method, test = Method(learner={"kind": "cross_entropy"}), Testing(every=100_000, max_steps=200)
    runs = [Run(Condition(DOMAINS["mountain_car"](), method, 100_000, test=test), number) for number in range(5)]
    for run in runs:
        run.advance()
    # Pushing the way that the car is rolling takes about 120 steps, and a random policy never arrives.
    assert np.mean([run.curve["performance"][-1] for run in runs]) > -140

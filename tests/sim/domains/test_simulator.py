import random
import re
from pathlib import Path

import numpy as np
import pytest

import reloclab
from reloclab import CONTINUES, DOMAINS, FAILURE, Simulator, Variable, check_domain, uniform
from reloclab.cli import main
from reloclab.engine.episode import Episode

EXAMPLES = Path(__file__).parents[3] / "docs" / "examples"
PLUGIN = str(EXAMPLES / "mountain_car.py")


@pytest.fixture
def car():
    reloclab.load_plugins(PLUGIN)
    yield DOMAINS["mountain_car"]()
    DOMAINS.pop("mountain_car", None)


def test_mountain_car_steps_as_gymnasiums_does(car):
    theirs = pytest.importorskip("gymnasium").make("MountainCar-v0").unwrapped
    hit_wall = False
    for seed in range(5):
        episode, chance = Episode(car, seed), random.Random(seed)
        theirs.state = tuple(episode.snapshot)
        assert -0.6 <= theirs.state[0] <= -0.4
        while not episode.ending:
            action = chance.randrange(3) if chance.random() < 0.2 else 2 * int(episode.snapshot[1] >= 0)
            _, reward, terminated, *_ = theirs.step(action)
            assert (episode.step(action), bool(episode.ending)) == (reward, terminated)
            assert episode.snapshot == pytest.approx(theirs.state, abs=1e-12)
            hit_wall |= theirs.state[0] == -1.2
    assert hit_wall
    assert check_domain(car) == []


def test_mountain_car_runs_and_its_results_export_without_its_code(car, tmp_path, capsys):
    out = str(tmp_path / "out")
    assert main(["--plugin", PLUGIN, "run", str(EXAMPLES / "mountain-car.toml"), "--out", out, "--runs", "2"]) == 0
    del DOMAINS["mountain_car"]
    assert reloclab.open_results(out).curves(0, "performance")[:, -5:].mean() > -170
    assert main(["export", out, str(tmp_path / "figure.png")]) == 0
    assert (tmp_path / "figure.png").stat().st_size


def test_mountain_car_gives_the_same_numbers_on_a_cluster_that_has_no_file(car):
    distributed = pytest.importorskip("distributed")
    experiment = reloclab.load_experiment(EXAMPLES / "mountain-car.toml").changed(runs=2, steps=20_000)
    experiment = experiment.changed(methods=experiment.methods[:1])
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, dashboard_address="127.0.0.1:0") as cluster:
        remote = reloclab.run_experiment(experiment, scheduler=cluster.scheduler_address)
    local = reloclab.run_experiment(experiment, workers=1)
    assert np.array_equal(remote.curves(0, "training_return"), local.curves(0, "training_return"), equal_nan=True)


class Walk(Simulator):
    """Its state has a hidden count of steps, and its step uses a helper, a constant and whole numbers."""

    kind = "walk"
    actions = ("back", "on")
    variables = (Variable("x", 0, 4),)
    bins = (4,)
    gamma = 0.5
    STRIDES = (-1, 1.0)

    def start(self, bits):
        return 0, 0

    def stride(self, action):
        return self.STRIDES[action]

    def step(self, state, action, bits):
        x, count = state
        return (max(x + self.stride(action), 0), count + 1), self.gamma, FAILURE if count == 2 else CONTINUES


def test_a_state_may_hide_numbers_from_the_learner():
    episode = Episode(Walk())
    assert [episode.step(action) for action in (1, 1, 0)] == [0.5] * 3
    assert (episode.snapshot.tolist(), episode.observation, episode.ending) == ([1, 3], 1, FAILURE)
    assert Walk().discount == Walk.parse(Walk().model_dump()).gamma == 0.5 and Walk(gamma=1).discount == 1
    assert Walk().describe_state(episode.snapshot) == "(x 1)"


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ({}, "not registered"),
        ({"actions": "on"}, "names of its actions"),
        ({"actions": ("on", "on")}, "different names"),
        ({"variables": (Variable("x", 1, 0),)}, 'range of "x"'),
        ({"variables": (Variable("x", -2, -1),)}, '"x" is often outside its range'),
        ({"start": lambda self, bits: 0.0}, "start must return a tuple"),
        ({"start": lambda self, bits: (random.random(), 0)}, "two different states"),
        ({"step": lambda self, state, action, bits: (state, 1.0)}, "the next state, the reward and the ending"),
        ({"step": lambda self, state, action, bits: (state[:1], 1.0, 0)}, "a tuple of 2 numbers"),
        (
            {"step": lambda self, state, action, bits: (state, np.log(1.0 - action), 0)},
            "action 1 gave a reward of -inf",
        ),
        ({"step": lambda self, state, action, bits: (state, random.random(), 0)}, "two different results"),
        (
            {"step": lambda self, state, action, bits: (state, (1.0,)[action], 0)},
            r"test_simulator.py, line .*IndexError",
        ),
        ({"step": lambda self, state, action, bits: (state, sum([uniform(bits)]), 0)}, "cannot make arrays, lists"),
    ],
)
def test_the_checker_says_what_is_wrong(members, cause):
    assert re.search(cause, " ".join(check_domain(type("Faulty", (Walk,), {"__module__": __name__, **members})())))


@pytest.mark.parametrize("world", [reloclab.Bicycle(), reloclab.RiverSwim(), reloclab.load_map("two-tunnel")], ids=type)
def test_built_in_worlds_pass_the_checker(world):
    assert check_domain(world) == []

import pickle
from collections import Counter

import numpy as np
import pytest

from reloclab.domains.grid.world import GridWorld
from reloclab.domains.gym_table import GymTable
from reloclab.engine.episode import Episode
from reloclab.errors import InputError
from reloclab.experiments.experimentfile import load_experiment, save_experiment
from reloclab.experiments.running.study import run_experiment

gymnasium = pytest.importorskip("gymnasium")


def make(name, **settings):
    return gymnasium.make(f"reloclab.gym:reloclab/{name}-v0", **settings)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["Bicycle", "Grid", "two-tunnel", "random-reward"])
def test_the_environments_pass_gymnasiums_checks(name):
    from gymnasium.utils.env_checker import check_env

    check_env(make(name).unwrapped)


def test_a_map_ends_at_its_goal_and_is_truncated_at_its_floor():
    env = make("Grid", map=GridWorld.from_text("S.A"), slip_probability=0, reward_floor=-1.5, render_mode="ansi")
    env.reset(seed=0)
    assert env.step(1) == (1, -1, False, False, {})
    assert env.render() == "S@A\n"
    middle = env.unwrapped.snapshot()
    assert env.step(1) == (2, 0, True, False, {})
    assert env.unwrapped.restore(middle) == 1
    assert env.step(0) == (1, -1, False, True, {})


@pytest.mark.parametrize("name", ["Bicycle", "Grid"])
def test_a_snapshot_replays_exactly_or_with_fresh_luck(name):
    env = make(name, **({"slip_probability": 1} if name == "Grid" else {})).unwrapped

    def carry_on():
        return [(env.step(1), env.snapshot().snapshot.tolist()) for _ in range(12)]

    env.reset(seed=1)
    env.step(2)
    snapshot = env.snapshot()
    first = carry_on()
    env.restore(pickle.loads(pickle.dumps(snapshot)), replay=True)
    assert carry_on() == first
    env.restore(snapshot)
    assert carry_on() != first


@pytest.mark.parametrize("name", ["FrozenLake-v1", "CliffWalkingSlippery-v1"])
def test_a_table_domain_steps_as_its_table_says(name):
    env, domain = gymnasium.make(name).unwrapped, GymTable(id=name)
    seen, expected = Counter(), Counter()
    for seed in range(2000):
        episode = Episode(domain, seed)
        reward = episode.step(1)
        seen[episode.observation, reward] += 1 / 2000
    for chance, state, reward, _ in env.P[env.reset()[0]][1]:
        expected[state, reward] += chance
    assert dict(seen) == pytest.approx(dict(expected), abs=0.04)


@pytest.mark.parametrize(
    ("domain", "least", "most"),
    [
        ('id = "CliffWalking-v1"', -13, -13),
        ('id = "FrozenLake-v1"\noptions = { desc = ["SFH", "FFG"], is_slippery = false }', 1, 1),
        ('id = "{taxi}"', 7.5, 8.4),  # Its best policy earns 7.93 on average.
    ],
)
def test_a_study_learns_in_a_table_domain(tmp_path, domain, least, most):
    taxi = next(name for name in gymnasium.registry if name.startswith("Taxi"))
    (tmp_path / "a.toml").write_text(
        f'runs = 2\nsteps = 300_000\n[domain]\nkind = "gymnasium"\n{domain.replace("{taxi}", taxi)}\n'
        "[learner]\nalpha = 0.5\n[test]\nevery = 100_000\nepisodes = 500\nmax_steps = 200\n"
    )
    experiment = load_experiment(tmp_path / "a.toml")
    save_experiment(experiment, tmp_path / "b.toml")
    assert (
        load_experiment(tmp_path / "b.toml").domain
        == experiment.domain
        == pickle.loads(pickle.dumps(experiment.domain))
    )
    results = run_experiment(experiment, workers=1)
    assert least <= results.curves(0, "performance")[:, -1].mean() <= most
    assert np.all(results.curves(0, "success")[:, -1] == 1)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"id": "this:FrozenLake-v1"}, "no registered environment"),
        ({"id": "GymV26Environment-v0", "options": {"env_id": "this:Env"}}, "no registered environment"),
        ({"id": "FrozenLake"}, '"FrozenLake-v1"'),
        ({"id": "Blackjack-v1"}, "no transition table"),
        ({"id": "FrozenLake-v1", "options": {"slippery": True}}, "slippery"),
        ({"id": "FrozenLake-v1", "options": {"desc": ["FG"]}}, "start.* is not a chance"),
        ({"id": "FrozenLake-v1", "options": {"render_mode": "human"}}, "render_mode"),
    ],
)
def test_what_a_file_may_not_ask_for(settings, cause):
    with pytest.raises(InputError, match=cause):
        GymTable.parse(settings)

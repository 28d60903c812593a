import numpy as np
import pytest

from reloclab import Experiment, InputError, run_experiment
from reloclab.domains.gym_table import GymTable

gymnasium = pytest.importorskip("gymnasium")
LAKE = "gymnasium.envs.toy_text.frozen_lake:FrozenLakeEnv"
TAXI = next(name for name in gymnasium.registry if name.startswith("Taxi"))


@pytest.fixture
def register():
    def register(entry_point=LAKE, wrappers=(), **options):
        gymnasium.registry.pop("Own-v0", None)
        spec = gymnasium.envs.registration.EnvSpec("Own-v0", entry_point, kwargs=options, additional_wrappers=wrappers)
        gymnasium.registry["Own-v0"] = spec

    yield register
    gymnasium.registry.pop("Own-v0", None)


def short(world):
    return Experiment(domain=world, runs=2, steps=5000, test={"every": 5000, "max_steps": 50})


def test_a_table_that_changes_under_its_id_is_never_answered_with_old_runs(register, tmp_path):
    register(desc=["SFG"], is_slippery=False)
    first = GymTable(id="Own-v0")
    assert run_experiment(short(first), tmp_path, workers=1).curves(0, "performance").tolist() == [[1], [1]]
    register(desc=["SHG"], is_slippery=False)
    second = GymTable(id="Own-v0")
    assert first != second
    assert run_experiment(short(second), workers=1).curves(0, "performance").tolist() == [[0], [0]]
    with pytest.raises(InputError, match="holds a different experiment"):
        run_experiment(short(second), tmp_path, workers=1)


def test_registered_wrappers_apply_or_are_refused(register):
    wrappers, options = gymnasium.wrappers, {"desc": ["SFG"], "is_slippery": False}
    costly = wrappers.TransformReward.wrapper_spec(func=lambda reward: 10 * reward - 1)
    mirrored = wrappers.TransformAction.wrapper_spec(func=lambda a: 3 - a, action_space=gymnasium.spaces.Discrete(4))
    register(wrappers=(costly, mirrored), **options)
    solution = GymTable(id="Own-v0", gamma=1).solve()
    assert (solution.start_value, solution.policy[0]) == (8, 1)

    register(lambda: wrappers.ClipReward(gymnasium.make("FrozenLake-v1", **options), 0, 0.25))
    assert GymTable(id="Own-v0", gamma=1).solve().start_value == 0.25

    noisy = wrappers.TransformReward.wrapper_spec(func=lambda reward: reward + np.random.default_rng().random())
    for wrapper in (noisy, wrappers.StickyAction.wrapper_spec(repeat_action_probability=0.1)):
        register(wrappers=(wrapper,), **options)
        with pytest.raises(InputError, match=wrapper.name):
            GymTable.parse({"id": "Own-v0"})


def test_an_entry_with_no_entry_point_harms_no_other(register):
    register(None)
    assert GymTable(id="FrozenLake-v1").solve().start_value == pytest.approx(0.542026, abs=1e-6)
    with pytest.raises(InputError, match="no registered environment"):
        GymTable.parse({"id": "Own-v0"})


def test_endings_that_cannot_happen_are_not_counted():
    world = GymTable(id="FrozenLake-v1", options={"is_slippery": False, "reward_schedule": [-1, -100, -1]})
    assert world.optimal_score("negative_steps", 200) == -6
    assert run_experiment(short(world), workers=1).curves(0, "success").tolist() == [[1], [1]]


def test_the_checks_see_a_goal_that_is_cut_off():
    assert "cannot be reached" in GymTable(id="FrozenLake-v1", options={"desc": ["SHFG"]}).problems()[0].message
    assert GymTable(id=TAXI).problems() == []


@pytest.mark.parametrize(("name", "best"), [(TAXI, 7.93), ("FrozenLake-v1", 14 / 17), ("CliffWalking-v1", -13)])
def test_the_suggested_settings_learn_gymnasiums_tables(name, best):
    world = GymTable(id=name)
    assert world.optimal_score("return", 2000) == pytest.approx(best, abs=1e-3)
    curves = run_experiment(Experiment(domain=world, runs=4), workers=1).curves(0, "performance")
    assert curves[:, -40:].mean() == pytest.approx(best, rel=0.05)

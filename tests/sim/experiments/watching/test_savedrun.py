import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

from reloclab.domains.bicycle.physics import BicycleState
from reloclab.engine import probes
from reloclab.engine.condition import Change
from reloclab.engine.method import Method
from reloclab.errors import InputError
from reloclab.experiments.experimentfile import load_experiment
from reloclab.experiments.watching.race import Race
from reloclab.experiments.watching.savedrun import load_race, save_race
from watching import BASELINE, IN_TROUBLE, experiment

WORLD = experiment("S...B .#... ....A", IN_TROUBLE, BASELINE, cost=0.5, active_goals="random", steps=6000)


@pytest.fixture
def saved(tmp_path):
    race = Race(WORLD.conditions(), 3)
    race.advance(1234)
    race.advance_to_event(500, jump=2)
    while len(probes.candidates(race.watched)) < 2:
        race.step()
    save_race(race, tmp_path / "run.npz")
    return tmp_path / "run.npz"


def rewrite(path, header=(), **changes):
    """Replace arrays, each by a function of it, under checksums that fit."""
    with np.load(path, allow_pickle=False) as file:
        arrays = dict(file)
    arrays["header"] = np.frombuffer(json.dumps(json.loads(arrays["header"].tobytes()) | dict(header)).encode(), "u1")
    for name, change in changes.items():
        arrays[name] = change(arrays[name])
    np.savez(path, **arrays)


def setting(value, field=None):
    def change(array):
        (array[field] if field else array)[...] = value
        return array

    return change


@pytest.mark.parametrize("world", ["grid", "bicycle"])
def test_a_saved_race_carries_on_exactly(world, tmp_path):
    start = WORLD if world == "grid" else load_experiment("paper-bicycle").changed(methods=[IN_TROUBLE], steps=6000)
    race = Race(start.conditions(), 3)
    race.advance(1234)
    race.change(start.changed(cost=2, steps=9000).conditions())
    race.advance(2777)
    save_race(race, tmp_path / "run.npz")
    opened = load_race(tmp_path / "run.npz")
    assert opened.marks == race.marks != []
    for each in (race, opened):
        each.advance()
    for run, twin in zip(race.runs, opened.runs, strict=True):
        for name, array in run.arrays().items():
            for field in array.dtype.names or [...]:
                np.testing.assert_array_equal(twin.arrays()[name][field], array[field], name)


def test_a_planners_model_is_saved_and_checked(tmp_path):
    method = Method.parse(
        {"name": "M", "when": "always", "where": "largest_update", "learner": {"kind": "sarsa_lambda"}}
    )
    race, path = Race([WORLD.condition(method)]), tmp_path / "run.npz"
    race.advance(1000)
    for name, field in (("target.model.edges", "sibling"), ("target.model.edges", "next"), ("rule.trail", "percept")):
        save_race(race, path)
        rewrite(path, **{f"0/{name}": setting(1000, field)})
        with pytest.raises(InputError, match="do not fit together"):
            load_race(path)
    save_race(race, path)
    opened = load_race(path)
    for each in (race, opened):
        each.advance()
    np.testing.assert_array_equal(opened.watched.q, race.watched.q)


@pytest.fixture
def open_later(monkeypatch):
    """Opens a stored file as a later release would. These files are never made again."""
    monkeypatch.setattr("reloclab.experiments.watching.savedrun.__version__", "99")
    return lambda name: load_race(Path(__file__).parent / name)


def test_a_bicycle_saved_in_format_1_opens(open_later):
    """Its rider was steered hard left, fell, and is five steps into the next episode."""
    run = open_later("format-1-bicycle.npz").watched
    state = BicycleState(*run.snapshot[: len(BicycleState._fields)])
    assert run.actions == 53
    assert (state.theta, state.omega_dot, state.y_back) == pytest.approx((0.0305613, -0.00296895, 0.1388889))
    falling = state._replace(theta=1.3963, theta_dot=13.92, omega=-0.1939, omega_dot=-1.62, omega_ddot=-8.358)
    falling = falling._replace(x_front=-0.756, y_front=1.731, x_back=-0.0962, y_back=0.838)
    assert (
        probes.action_values(run, np.array([[*falling, *run.snapshot[len(falling) :]]]))[0, 7]
        == run.q.sum()
        == 0.2 * -1000
    )
    run.advance()
    assert len(run.curve) == 6


def test_a_grid_saved_in_format_1_opens(open_later):
    race = open_later("format-1-grid.npz")
    assert (race.watched.actions, race.watched.q[0, 1]) == (3, -0.75)
    race.advance()
    assert race.watched.curve["success"][-1] == 1


ENDINGS = json.loads(Path(__file__).with_name("format-1-kinds").joinpath("endings.json").read_text())


@pytest.mark.parametrize("name", ENDINGS)
def test_every_learner_and_target_saved_in_format_1_ends_as_release_0_1_0_ended_it(open_later, name):
    race = open_later(f"format-1-kinds/{name}.npz")
    race.advance()
    run = race.watched
    assert race.marks == []
    assert {"relocations": run.relocations, "episodes": run.episodes, "sum_of_q": run.q.sum()} == ENDINGS[name]


def test_a_run_with_timed_changes_and_a_budget_of_episodes_carries_on_exactly(tmp_path):
    later = Change(200, experiment("S.A..").domain)
    race = Race(experiment("S...A").changed(episodes=200, episode_limit=25, changes=[later]).conditions())
    race.advance(300)
    save_race(race, tmp_path / "run.npz")
    opened = load_race(tmp_path / "run.npz")
    assert opened.watched.domain == later.domain
    for each in (race, opened):
        each.advance()
    assert opened.watched.episode_log.tolist() == race.watched.episode_log.tolist()


def test_a_run_that_has_diverged_reopens(tmp_path):
    race = Race(experiment("S...A", gamma=1.0).conditions())
    race.advance(50)
    race.watched.parts.values.q[1] = np.inf
    race.advance(500)
    save_race(race, tmp_path / "run.npz")
    opened = load_race(tmp_path / "run.npz")
    assert opened.watched.diverged
    np.testing.assert_array_equal(opened.watched.q, race.watched.q)
    opened.advance()


def test_a_run_that_carries_on_under_other_code_is_marked(saved):
    assert load_race(saved).marks == []
    rewrite(saved, {"code": ["the hash of a plugin as it was"]})
    assert [mark.text for mark in load_race(saved).marks] == ["its code has changed"]


def test_another_releases_bookkeeping_starts_afresh_and_is_marked(saved):
    q = load_race(saved).watched.q.copy()
    rewrite(
        saved, {"version": "0.0.1"}, **{"0/target.flags": lambda flags: np.zeros(3), "0/recorder.steps": np.zeros_like}
    )
    race = load_race(saved)
    np.testing.assert_array_equal(race.watched.q, q)
    assert "another release" in race.marks[-1].text
    race.advance()
    assert race.finished


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("values.q", lambda q: q[:-1]),
        ("values.q", lambda q: q.astype(object)),
        ("snapshot", setting(10**6)),
        ("progress", setting(4, "action")),
        ("progress", setting(10**6, "tests")),
        ("progress", setting(-(10**6), "tested_at")),
        ("progress", setting(np.nan, "clock_offset")),
        ("curve", lambda curve: np.zeros(3)),
        ("target.snapshots.states", setting(10**6)),
        ("target.snapshots.moments", setting(-1, "percept")),
        ("target.heap.length", setting(10**6)),
        ("target.heap.places", setting(7)),
        ("target.counts", setting(10**6, "candidates")),
        ("target.changed", setting(10**6)),
        ("recorder.control", setting(63, "shift")),
        ("recorder.steps", setting(9, "action")),
    ],
)
def test_impossible_arrays_are_refused(saved, name, change):
    rewrite(saved, **{f"0/{name}": change})
    with pytest.raises(InputError, match=r"run\.npz: the saved run is damaged: (the array|its values)"):
        load_race(saved)


@pytest.mark.parametrize(
    ("header", "message"),
    [
        ({"format": 9, "marks": "of another sort"}, "has format 9.*Update"),
        ({"number": -1}, "damaged"),
        ({"experiment": "steps = ["}, "not valid TOML"),
        ({"experiment": 'steps = 9\n[domain]\nmap = "other.toml"'}, "the world must be inside this file"),
    ],
)
def test_a_bad_header_is_explained(saved, header, message):
    rewrite(saved, header)
    with pytest.raises(InputError, match=message):
        load_race(saved)


def test_other_files_are_named_as_such(tmp_path):
    np.savez(tmp_path / "other.npz", numbers=np.arange(3))
    (tmp_path / "text.npz").write_text("S..A")
    for name in ("other.npz", "text.npz"):
        with pytest.raises(InputError, match="not a saved run"):
            load_race(tmp_path / name)


def test_damaged_bytes_give_a_clear_error_or_the_same_run(saved):
    whole, random, expected = saved.read_bytes(), np.random.default_rng(0), load_race(saved).watched.q.copy()
    directory = zipfile.ZipFile(io.BytesIO(whole)).start_dir
    refused = 0
    for trial in range(90):
        damaged = bytearray(whole)
        damaged[random.integers(directory if trial % 2 else 0, len(whole))] ^= 1 << random.integers(8)
        saved.write_bytes(damaged[: random.integers(len(whole))] if trial % 9 == 0 else damaged)
        try:
            np.testing.assert_array_equal(load_race(saved).watched.q, expected)
        except InputError:
            refused += 1
    assert refused > 45


@pytest.mark.parametrize("history", [b"{", b'{"runs": []}', b'{"runs": [["", [[-1, 0]]], ["", []]]}'])
def test_a_damaged_history_is_refused(history, tmp_path):
    race = Race(WORLD.conditions())
    race.step(1)
    save_race(race, tmp_path / "run.npz")
    rewrite(tmp_path / "run.npz", history=lambda _: np.frombuffer(history, "u1"))
    with pytest.raises(InputError, match="its history cannot be read"):
        load_race(tmp_path / "run.npz")

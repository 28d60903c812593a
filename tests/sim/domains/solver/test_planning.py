import csv

import numpy as np
import pytest

from reloclab import GridWorld, RiverSwim, load_map, save_map
from reloclab.cli import main
from reloclab.domains.solver.planning import PlanningState

# Sutton and Barto's examples 3.5 and 4.1.
JUMPS = GridWorld.from_text(
    ".p.q.\n.....\n...t.\n.....\nSr...",
    tile={
        "p": {"on_exit": True, "reward": 10, "sends_to": "r"},
        "q": {"on_exit": True, "reward": 5, "sends_to": "t"},
        "r": {},
        "t": {},
    },
    gamma=0.9,
    step_reward=0,
    collision_reward=-1,
    slip_probability=0,
)
CORNERS = GridWorld.from_text("A...\n....\n....\nS..A", goal_a_reward=0, slip_probability=0)


def solved(capsys, tmp_path, world, *options):
    save_map(world, tmp_path / "map.toml")
    assert main(["solve", str(tmp_path / "map.toml"), *options]) == 0
    return list(csv.DictReader(capsys.readouterr().out.splitlines()))


def values(rows):
    return [float(row["value"]) for row in rows]


def test_the_textbooks_values_of_the_random_policy(capsys, tmp_path):
    found = values(solved(capsys, tmp_path, JUMPS, "--policy", "random"))
    assert [*found[:5], found[-1]] == pytest.approx([3.3090, 8.7893, 4.4276, 5.3224, 1.4922, -1.9752], abs=1e-4)
    assert values(solved(capsys, tmp_path, CORNERS, "--policy", "Random"))[:5] == pytest.approx(
        [-14, -20, -22, -14, -18]
    )
    after_three = values(solved(capsys, tmp_path, CORNERS, "--policy", "random", "--sweeps", "3"))
    assert after_three[:5] == [-2.4375, -2.9375, -3, -2.4375, -2.875]


def test_value_iteration_spreads_one_step_in_each_sweep(capsys, tmp_path):
    corridor = GridWorld.from_text("S...A", step_reward=0, gamma=0.5, slip_probability=0)
    found = [values(solved(capsys, tmp_path, corridor, "--sweeps", sweeps)) for sweeps in ("0", "2", "1e9")]
    assert found == [[0, 0, 0, 0], [0, 0, 0.5, 1], [0.125, 0.25, 0.5, 1]]


def test_what_solve_prints_can_be_evaluated_as_a_policy(capsys, tmp_path):
    best = solved(capsys, tmp_path, JUMPS)
    assert values(best)[:2] == pytest.approx([21.9775, 24.4194], abs=1e-4)
    lines = ["My policy", "", "X;Y;Memory;Actions", *(f"{r['x']};{r['y']};none;{r['actions'].upper()}" for r in best)]
    (tmp_path / "policy.csv").write_text("\r\n".join(lines), encoding="utf-16")
    assert values(solved(capsys, tmp_path, JUMPS, "--policy", str(tmp_path / "policy.csv"))) == pytest.approx(
        values(best)
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["maze-50", "--sweeps", "-1"], "0 or more"),
        (["maze-50", "--sweeps", "2.5"], "whole"),
        (["maze-50", "--policy", "greedy"], '"random"'),
        (["maze-50", "--policy", "bad.csv"], 'line 2: unknown action "north"'),
        (["maze-50", "--policy", "empty.csv"], "no row names an action"),
        (["paper-bicycle"], "no table"),
    ],
)
def test_solve_refuses(capsys, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty.csv").write_text("x,y,memory,actions\n")
    (tmp_path / "bad.csv").write_text("x,y,memory,actions\n0.0,0,none,north\n")
    assert main(["solve", *arguments]) == 2
    assert cause in capsys.readouterr().err


def test_solve_takes_an_experiment_and_prints_the_checks(capsys, tmp_path):
    assert main(["solve", "river-swim"]) == 0
    header, *rows = capsys.readouterr().out.splitlines()
    assert header == "state,value,actions"
    assert [float(row.split(",")[1]) for row in rows] == pytest.approx(RiverSwim().solve().values)
    save_map(GridWorld.from_text("S#A"), tmp_path / "map.toml")
    assert main(["solve", str(tmp_path / "map.toml")]) == 0
    assert "No goal can be reached" in capsys.readouterr().err


def test_states_one_at_a_time_make_the_same_sweep():
    begun = plan = PlanningState.begin(load_map("russell-norvig").model()).after(2)
    for count in range(1, 9):
        plan = plan.step()
        assert np.array_equal(plan.values[plan.order[:count]], begun.sweep().values[plan.order[:count]])
        assert np.array_equal(plan.values[plan.order[count:]], begun.values[plan.order[count:]])
    assert (plan.step().sweeps, plan.step().updated) == (3, 0)


def test_a_backup_holds_the_numbers_of_its_sum():
    backup = PlanningState.begin(load_map("russell-norvig").model()).after(1).backup(2)
    assert [tuple(term) for term in backup.terms[1]] == [
        pytest.approx(term) for term in [(0.8, 0.96, 3, None), (0.1, -0.04, 2, 0.76), (0.1, -0.04, 6, -0.04)]
    ]
    assert (backup.counted, backup.result) == ([1], pytest.approx(0.832))


@pytest.mark.parametrize("world", [JUMPS, CORNERS, load_map("russell-norvig")], ids=["jumps", "corners", "4x3"])
def test_policy_iteration_ends_at_the_optimum_even_from_a_policy_that_never_ends(world):
    model = world.model()
    plan = PlanningState.begin(model, "policy_iteration", model.all_actions() & (np.arange(4) == 3))
    while not plan.finished:
        plan = plan.sweep()
    best = world.solve()
    assert 1 <= plan.improvements <= 8
    assert not (plan.policy & ~best.best)[model.acts].any()
    assert plan.values == pytest.approx(best.values, rel=0.005, nan_ok=True)


def test_the_rules_can_change_between_sweeps():
    corridor = GridWorld.from_text("S.A", slip_probability=0)
    plan = (
        PlanningState.begin(corridor.model()).sweep().changed(model=corridor.changed(step_reward=-10).model()).sweep()
    )
    assert plan.values[:2].tolist() == [-10, -9]

import csv

import numpy as np
import pytest
from PySide6.QtGui import QTextDocumentFragment

from reloclab import load_map, save_map
from reloclab.cli import main

FOUR_BY_THREE = load_map("russell-norvig")


class Student:
    def __init__(self, mapper, qtbot):
        self.mapper, self.qtbot, self.panel = mapper, qtbot, mapper.grid.planning

    def begin(self, world):
        assert self.mapper.lab.open_experiment(self.mapper.lab.experiment.changed(domain=world), "sketch")
        return self.press("D")

    def press(self, *keys):
        self.mapper.press(*keys)
        return self.values()

    def values(self):
        """As the map shows them, once nothing is left to do."""
        self.qtbot.waitUntil(lambda: not (self.panel.planner.busy or self.panel.play.isChecked()))
        values = self.panel.heat.values
        return None if values is None else values[~np.isnan(values)].tolist()

    @property
    def backup(self):
        return " ".join(QTextDocumentFragment.fromHtml(self.panel.backup.text()).toPlainText().split())


@pytest.fixture
def student(mapper, qtbot):
    return Student(mapper, qtbot)


def printed(capsys, *arguments):
    assert main(["solve", *map(str, arguments)]) == 0
    return pytest.approx([float(row["value"]) for row in csv.DictReader(capsys.readouterr().out.splitlines())])


def test_value_iteration_goes_forwards_and_back_with_the_commands_numbers(student, mapper, capsys):
    assert student.begin(FOUR_BY_THREE) == [0] * 9
    assert student.press("N", "N", "N") == printed(capsys, "russell-norvig", "--sweeps", 3)
    assert len(student.panel.plot.curve.getData()[1]) == 3
    assert student.press("Shift+N", "Shift+N") == (first := printed(capsys, "russell-norvig", "--sweeps", 1))
    assert student.press("M", "M")[:3] == pytest.approx([-0.08, 0.56, 0.76])
    assert student.panel.counter.text() == "Sweep 2, state 2 of 9"
    assert student.press("Shift+M", "Shift+M") == first
    assert student.press("Shift+M")[-2:] == [-0.04, 0]

    student.press("M")
    mapper.point_at((2, 0))
    student.qtbot.waitUntil(lambda: "V(2, 0)" in student.backup)
    assert "right 0.832 = 0.8 × 0.96 + 0.1 × (−0.04 + 0.76) + 0.1 × (−0.04 + (−0.04))" in student.backup

    assert student.press("G")[:3] == pytest.approx([0.812, 0.868, 0.918], abs=1e-3)
    errors = student.panel.plot.curve.getData()[1]
    assert errors[0] > 0.8 and errors[-1] < 1e-3 and "settled" in student.panel.counter.text()
    mapper.press("D")
    assert mapper.grid.solution.heat in mapper.canvas.layers and student.panel.heat not in mapper.canvas.layers


def test_a_painted_policy_is_evaluated_exported_and_improved(student, mapper, capsys, dialogs, tmp_path):
    world = FOUR_BY_THREE.changed(slip_probability=0, gamma=0.9)
    student.begin(world)
    student.press("W")
    mapper.drag((0, 2), (2, 2), (2, 0), (3, 0))
    mapper.drag((0, 0))
    student.values()
    assert student.panel.view_state()["policy"] == "^.>.\n..^.\n>>^.\n"
    assert mapper.lab.world == world
    values = student.press("N", "N", "N", "N", "N")
    assert values[5] == pytest.approx(-0.04 * (1 - 0.9**5) / 0.1 + 0.9**4)

    dialogs.choose(tmp_path / "policy.csv")
    mapper.user.menu(mapper.window, "Plan", "Export the values and arrows")
    student.qtbot.waitUntil((tmp_path / "policy.csv").exists)
    save_map(world, tmp_path / "map.toml")
    assert values == printed(capsys, tmp_path / "map.toml", "--policy", tmp_path / "policy.csv", "--sweeps", 5)

    mapper.user.pick(student.panel.algorithm, "Policy iteration")
    student.press("J")
    assert "policy 2" in student.panel.counter.text() and len(student.panel.plot.improvements.getData()[0]) == 1
    assert student.press("J", "J", "J", "J") == printed(capsys, tmp_path / "map.toml")
    assert "the policy is stable" in student.panel.counter.text()


def test_the_rules_change_between_sweeps_and_the_view_state_brings_it_all_back(student, mapper):
    mapper.begin("S..A", slip_probability=0)
    student.press("D", "N")
    mapper.lab.edit_world("Rules", mapper.lab.world.changed(step_reward=-10))
    assert student.press("N", "M") == [-20, -10, -9]
    state = mapper.grid.view_state()
    assert student.press("Home") == [0, 0, 0]
    mapper.grid.set_view_state(state)
    assert student.values() == [-20, -10, -9]

    mapper.grid.set_view_state({"planning": {"algorithm": "policy_evaluation", "policy": "<>>", "sweeps": 2}})
    assert student.values() == [-20, -19, -9]
    mapper.grid.set_view_state({"planning": {"algorithm": [], "policy": [3, "x"], "sweeps": -1, "values": ["a"]}})
    assert student.values() == [0, 0, 0]


def test_a_map_with_no_exact_solution_says_why_until_it_is_put_right(student, mapper):
    mapper.begin("ASB", active_goals="random", memory=False)
    assert student.press("D", "N") is None and "without memory" in student.backup
    mapper.lab.edit_world("Rules", mapper.lab.world.changed(memory=True))
    assert student.values() == [0]


def test_a_painted_policy_outlasts_a_look_at_the_solution_a_new_size_and_a_refusal(student, mapper, dialogs):
    def edited(**changes):
        mapper.lab.edit_world("Edit", mapper.lab.world.changed(**changes))
        return student.values()

    mapper.begin("S..A", slip_probability=0)
    student.press("D", "W")
    mapper.drag((0, 0), (3, 0))
    assert student.press("N", "N") == [-2, -1, 0]
    mapper.press("D")
    assert student.press("D") == [-2, -1, 0]
    assert edited(tiles=np.pad(mapper.lab.world.tiles, ((0, 0), (0, 1)), constant_values=1)) == [0, 0, 0]
    assert edited(active_goals="random", memory=False) is None
    edited(active_goals="both")
    assert student.panel.view_state()["policy"] == ">>>..\n"

    mapper.press("D")
    dialogs.press("Discard")
    student.begin(FOUR_BY_THREE)
    assert "policy" not in student.panel.view_state()

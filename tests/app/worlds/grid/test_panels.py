import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLabel, QPushButton

from reloclab.domains.grid.rules import Rules
from reloclab.domains.grid.tiles import Tile
from reloclab.domains.gym_table import GymTable
from reloclab_app.worlds.grid.editor.slip_diagram import chances_going_up


def checks(mapper):
    QApplication.processEvents()
    return " ".join(label.text() for label in mapper.grid.checks.findChildren(QLabel) if label.isVisible()).strip()


def test_a_rule_change_shows_what_a_goal_pays_and_undoes(mapper, user):
    panel = mapper.grid.rules
    assert panel.payments[Tile.GOAL_A].text() == "Really pays −1 + 1 = 0"
    user.enter(panel.forms[0].field("step_reward"), "-0.25")
    assert mapper.lab.experiment.domain.rules.step_reward == -0.25
    assert panel.payments[Tile.GOAL_A].text() == "Really pays −0.25 + 1 = 0.75"
    user.pick(panel.forms[2].field("active_goals"), "B")
    assert "Inactive" in panel.payments[Tile.GOAL_A].text()
    mapper.press("Ctrl+Z")
    user.press("Ctrl+Z", panel.forms[0].field("step_reward"))
    assert mapper.lab.experiment.domain.rules == Rules()
    assert panel.forms[0].field("step_reward").value() == -1


@pytest.mark.parametrize(
    ("slip", "chances"),
    [
        ("random", {(1, 0): 0.85, (0, 1): 0.05, (2, 1): 0.05, (1, 2): 0.05}),
        ("sideways", {(1, 0): 0.8, (0, 1): 0.1, (2, 1): 0.1}),
        ("diagonal", {(1, 0): 0.8, (0, 0): 0.1, (2, 0): 0.1}),
    ],
)
def test_the_slip_diagram(slip, chances):
    assert chances_going_up(Rules(slip=slip, slip_probability=0.2)) == pytest.approx(chances)


def test_the_solution_follows_the_painting(mapper, solved):
    mapper.begin("S.A ...", slip_probability=0)
    solved()
    assert mapper.grid.solution.summary.text() == "The start is worth −1."
    mapper.drag((1, 0))
    solved()
    assert mapper.grid.solution.summary.text() == "The start is worth −3."
    mapper.point_at((1, 1))
    assert mapper.workspace.status == "x 1, y 1 · Floor · optimal value −1, going right"
    coloured = mapper.colour_at(-0.3, 0.7)
    mapper.press("V")
    assert coloured != mapper.colour_at(-0.3, 0.7) == mapper.canvas.view.colours.floor


def test_the_solver_can_be_stopped_while_the_checks_go_on(mapper, user, solved):
    mapper.begin("..A")
    panel = mapper.grid.solution
    user.click(panel.button)
    solved()
    assert panel.heat.values is None
    assert "no start" in checks(mapper)
    user.click(panel.button)
    solved()
    assert panel.heat.values[0, 1] == pytest.approx(0, abs=0.3)


def test_each_memory_has_its_own_solution(mapper, user, solved):
    mapper.begin("A.S.B", active_goals="random", slip_probability=0)
    solved()
    for memory, move in (("Visited A", "right"), ("Visited B", "left")):
        user.pick(mapper.grid.solution.memory, memory)
        assert mapper.grid.solution.describe((2, 0)) == f"optimal value −1, going {move}"
    mapper.document.edit_rules(mapper.document.world.rules.changed(memory=False))
    solved()
    assert mapper.grid.solution.summary.text().startswith("Not solved")


def test_checks_point_at_the_tile(mapper, user, solved):
    mapper.begin(".S.A", slip_probability=0)
    solved()
    assert checks(mapper) == "No problems found."
    mapper.drag((2, 0))
    solved()
    assert "can be reached" in checks(mapper)
    assert mapper.grid.checks.layer.cells == [(1, 0)]
    user.wheel(mapper.canvas, 3)
    user.drag(mapper.canvas, [(600, 300), (5, 300)], button=Qt.MouseButton.MiddleButton)
    assert not mapper.canvas.view.area.contains(mapper.canvas.view.rect(1, 0))
    user.click(mapper.grid.checks.findChild(QPushButton))
    assert mapper.canvas.view.area.contains(mapper.canvas.view.rect(1, 0))


def test_checks_judge_the_best_policy(mapper, solved):
    mapper.begin("XS....A", slip_probability=0, punishment_reward=0)
    solved()
    assert "punishment" in checks(mapper)
    assert mapper.grid.checks.layer.cells[0] == (0, 0)


def test_resizing_with_an_anchor(mapper, user, dialogs):
    def answer(dialog):
        user.enter(dialog.form.field("width"), 2000)
        user.click(dialog.confirm)
        assert "1024" in dialog.form.problem.text()
        user.enter(dialog.form.field("width"), 2)
        user.enter(dialog.form.field("height"), 3)
        user.click(dialog.anchors.button(8))
        assert dialog.loss.text() == "This cuts off 1 × Start."
        user.click(dialog.confirm)

    mapper.begin("S#. ..A")
    dialogs.handle(answer)
    user.click(mapper.grid.resize_button)
    assert mapper.rows == ".. #. .A"
    mapper.press("Ctrl+Z")
    assert mapper.rows == "S#. ..A"


def test_the_bicycle_has_settings_and_a_way_back(mapper, user):
    mapper.begin("S#A")
    mapper.window.open_built_in("paper-bicycle")
    page = mapper.workspace.bicycle
    before = page.lane.grab().toImage()
    user.enter(page.form.field("lane_width"), 2)
    assert mapper.lab.experiment.domain.lane_width == 2
    assert page.lane.grab().toImage() != before
    user.menu(mapper.window, "Edit", "Undo change settings")
    assert mapper.lab.experiment.domain.lane_width == 4
    user.click(page.back)
    assert mapper.canvas.isVisible()
    assert mapper.rows == "S#A"


def test_a_gymnasium_world_is_not_drawn_as_the_bicycle(mapper, user):
    pytest.importorskip("gymnasium")
    mapper.begin("S#A")
    lake = mapper.lab.experiment.changed(domain=GymTable(id="FrozenLake-v1"), test={})
    mapper.lab.open_experiment(lake, "lake")
    assert not mapper.workspace.bicycle.isVisible() and not mapper.canvas.isVisible()
    user.click(mapper.workspace.no_map.findChild(QPushButton))
    assert mapper.canvas.isVisible() and mapper.rows == "S#A"

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QApplication, QLabel, QPushButton

from reloclab.domains.grid.rules import Rules
from reloclab.domains.grid.tiles import Tile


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
        ("Random", {(0, -1): 0.85, (-1, 0): 0.05, (1, 0): 0.05, (0, 1): 0.05}),
        ("Sideways", {(0, -1): 0.8, (-1, 0): 0.1, (1, 0): 0.1}),
        ("Diagonal", {(0, -1): 0.8, (-1, -1): 0.1, (1, -1): 0.1}),
        ("Stay", {(0, -1): 0.8, (0, 0): 0.2}),
        ("Others", {(0, -1): 0.8, (-1, 0): 0.2 / 3, (1, 0): 0.2 / 3, (0, 1): 0.2 / 3}),
    ],
)
def test_the_slip_diagram_follows_the_chosen_slip(mapper, user, slip, chances):
    mapper.begin("S.A", slip_probability=0.2)
    user.pick(mapper.grid.rules.forms[1].field("slip"), slip)
    assert mapper.grid.rules.diagram.chances == pytest.approx(chances)


def test_the_solution_follows_the_painting(mapper, solved):
    mapper.begin("S.A ...", slip_probability=0)
    solved()
    assert mapper.grid.solution.summary.text() == "The start is worth −1, undiscounted."
    mapper.drag((1, 0))
    solved()
    assert mapper.grid.solution.summary.text() == "The start is worth −3, undiscounted."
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
    for memory, move in (("Goal A found inactive", "right"), ("Goal B found inactive", "left")):
        user.pick(mapper.grid.solution.situations, memory)
        assert mapper.grid.solution.describe((2, 0)) == f"optimal value −1, going {move}"
    mapper.document.edit_rules(mapper.document.world.rules.changed(memory=False))
    solved()
    assert mapper.grid.solution.summary.text().startswith("Not solved")


def test_a_blank_map_is_bare_and_a_closed_room_is_faint(mapper, solved):
    mapper.begin("..#.. ..#..", gamma=1)
    solved()
    floor = mapper.canvas.view.colours.floor
    assert {mapper.colour_at(x, y) for x in (0, 0.2, 4) for y in (0, 0.3)} == {floor}
    mapper.press("4")
    mapper.drag((4, 1))
    mapper.point_at((2, 0))
    solved()
    veil = {mapper.colour_at(0, y) for y in (0, 0.3, -0.1)}
    assert len(veil) == 1 and QColor(veil.pop()).lightness() > 200, "no arrow, no number and no strong colour"
    assert QColor(mapper.colour_at(2.7, -0.3)).saturation() > 100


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


def test_planning_folds_the_tiles_away_and_keeps_the_answer_back(mapper, solved):
    mapper.begin("S.A")
    solved()
    page, narrow = mapper.grid, mapper.canvas.width()
    mapper.press("D")
    QApplication.processEvents()
    assert mapper.canvas.width() > narrow + 200 and page.rules.isVisible()
    mapper.press("T", "Shift+T")
    assert page.tiles.isVisible() and not page.solution.summary.isVisible()
    kept = page.view_state()
    page.set_view_state({})
    assert page.solution.summary.isVisible() and page.rules.isVisible() and page.tiles.isVisible()
    page.set_view_state(kept)
    assert page.planning.isVisible() and page.tiles.isVisible() and not page.rules.isVisible()


def test_the_status_bar_keeps_the_exact_value_from_someone_who_is_planning(mapper, solved, qtbot):
    mapper.begin("S..A")
    solved()
    mapper.point_at((1, 0))
    qtbot.waitUntil(lambda: "optimal value" in mapper.workspace.status)
    mapper.press("D")
    assert "optimal value" not in mapper.workspace.status

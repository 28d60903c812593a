import pytest
from PySide6.QtCore import QPoint, QRect

from reloclab_app.guide.help import HelpWindow
from reloclab_app.guide.spotlight import find_control
from reloclab_app.guide.tours import TOURS


@pytest.mark.parametrize("number", range(len(TOURS)), ids=[tour.title for tour in TOURS])
def test_each_step_of_a_tour_rings_a_control_that_is_on_screen(window, user, qtbot, number):
    guide, tour = window.guide, TOURS[number]
    user.click(guide.tours[number])
    assert window.lab.name == tour.world
    for step in tour.steps:
        assert (guide.text.text(), window.current) == (step.text, step.workspace)
        control = find_control(window, step.control)
        assert control is not None, f"there is no control named {step.control}"

        def is_ringed(control=control):
            place = QRect(control.mapTo(window, QPoint()), control.size()).adjusted(-4, -4, 4, 4)
            assert control.isVisible() and guide.spotlight.isVisible() and place.contains(guide.spotlight.geometry())

        qtbot.waitUntil(is_ringed)
        user.click(guide.next)
    assert guide.tours[0].isVisible() and not guide.spotlight.isVisible()


def test_using_the_control_moves_the_tour_on(window, user, qtbot):
    user.click(window.guide.tours[1])
    user.click(window.guide.next)
    user.press("Ctrl+R")
    assert window.guide.step == 2


def test_help_has_the_method_and_each_workspaces_shortcuts(window, user):
    user.menu(window, "Help", "The method")
    book = window.findChild(HelpWindow)
    assert "no independent confirmation" in book.page.toPlainText()
    user.press("End", book.topics)
    for line in ("Ctrl+O\nOpen", "[\nSmaller brush", "J\nNext relocation"):
        assert line in book.page.toPlainText()

import threading

import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QLabel

from reloclab.domains.bicycle.world import Bicycle
from reloclab_app.services import preferences
from reloclab_app.widgets import theme
from reloclab_resources import describe, gallery

BICYCLE = describe("experiments", "paper-bicycle").title


def test_shortcuts_and_menus_switch_workspace_and_theme(window, user):
    user.press("Ctrl+3")
    assert window.current == "study"
    user.menu(window, "View", "Map")
    assert window.current == "map"
    user.menu(window, "View", "Theme", "Dark")
    assert theme.colours().dark and window.grab().toImage().pixelColor(600, 2).lightness() < 60


def test_the_chooser_opens_a_built_in_world(window, user):
    user.pick(window.header.worlds, BICYCLE)
    assert isinstance(window.lab.experiment.domain, Bicycle)
    assert window.windowHandle().title() == f"{BICYCLE} – Relocation Lab"


def test_a_refused_world_leaves_the_chooser_as_it_was(window, user):
    window.lab.guards.append(lambda: False)
    user.pick(window.header.worlds, BICYCLE)
    assert (window.header.worlds.currentText(), window.lab.name) == ("Small room", "room-25")


GRID = 'steps = 1000\n[domain]\ntiles = "S.A"\n'
BAD_FILES = {
    "ragged rows": ('tiles = """\nS..\n.A\n"""', "row 2"),
    "unknown tile": ('tiles = "S?A"', "column 2: unknown tile"),
    "unknown key": ('tiles = "S.A"\n[rules]\ngama = 0.5', 'Did you mean "gamma"?'),
    "nan": (GRID + "gamma = nan", "gamma"),
    "out of range": (GRID + "[learner]\nalpha = 7", "alpha"),
    "no start": (GRID.replace("S", "."), "no start"),
    "newer format": ('format = 99\ntiles = "S.A"', "format 99"),
    "too large": (f'tiles = "S{"." * 1100}"', "1,024"),
    "binary": ("\0\1\2" * 99, "not a text file"),
    "markup": (GRID + '"<h1>x" = 1', "<h1>x"),
}


@pytest.mark.parametrize("case", BAD_FILES)
def test_bad_input_is_explained_in_a_dialog_and_changes_nothing(window, user, dialogs, qtbot, tmp_path, case):
    content, cause = BAD_FILES[case]
    (path := tmp_path / "bad.toml").write_text(content)
    before = window.lab.experiment

    def read(box):
        assert box.textFormat() == Qt.TextFormat.PlainText
        box.accept()

    dialogs.choose(path)
    dialogs.handle(read)
    user.press("Ctrl+O")
    qtbot.waitUntil(lambda: not dialogs.answers)
    assert dialogs.messages[0].startswith(str(path)) and cause in dialogs.messages[0]
    assert window.lab.experiment is before


@pytest.mark.filterwarnings("ignore:.*QDragEnterEvent")  # The newer form is missing from older releases of Qt.
@pytest.mark.parametrize(("content", "workspace"), [('tiles = "S.A"', "map"), (GRID.upper(), "study")])
def test_a_dropped_file_opens_in_its_workspace_and_again_at_the_next_launch(
    launch, user, qtbot, tmp_path, content, workspace
):
    (path := tmp_path / "tiny & é.toml").write_text(content)
    window, data = launch(), QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path))])
    drag = (Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier)
    for event in (QDragEnterEvent(QPoint(600, 400), *drag), QDropEvent(QPointF(600, 400), *drag)):
        QApplication.sendEvent(window.windowHandle(), event)
    qtbot.waitUntil(lambda: window.lab.path == path)
    assert (window.current, preferences.recent()) == (workspace, [path])
    user.press("Ctrl+Q")

    window = launch()
    qtbot.waitUntil(lambda: window.lab.path == path)
    assert (window.current, window.lab.experiment.domain.width) == (workspace, 3)


@pytest.mark.parametrize("name", ["map", "watch", "study"])
def test_full_screen_and_large_text_work_in_every_workspace(window, user, name):
    sample = window.show_workspace(name).findChild(QLabel)
    usual = sample.fontMetrics().height()
    user.press("F11")
    assert window.isFullScreen() and sample.fontMetrics().height() > usual
    user.press("F11")
    assert not window.isFullScreen() and sample.fontMetrics().height() == usual
    user.menu(window, "View", "Large text")
    assert not window.isFullScreen() and sample.fontMetrics().height() > usual


def test_the_gallery_has_a_picture_of_every_world_and_finds_one_by_a_word(window, user, dialogs, qtbot):
    def answer(dialog):
        cards = [dialog.cards.item(number) for number in range(dialog.cards.count())]
        assert len(cards) == sum(len(names) for _, names in gallery())
        assert sum(not card.isHidden() for card in cards) == len(gallery()[0][1])
        qtbot.waitUntil(lambda: all(card.data(Qt.ItemDataRole.DecorationRole) for card in cards))
        user.enter(dialog.search, "no such world")
        assert dialog.isVisible()
        user.enter(dialog.search, "NORVIG")

    dialogs.handle(answer)
    user.press("Ctrl+G")
    assert window.lab.name == "russell-norvig"


def test_the_gallery_closes_without_waiting_for_its_pictures(window, user, dialogs, monkeypatch):
    closed, drawn = threading.Event(), threading.Event()
    monkeypatch.setattr("reloclab_app.map.gallery._draw", lambda *_: (closed.wait(30), drawn.set()))
    dialogs.press("Cancel")
    user.press("Ctrl+G")
    assert not dialogs.answers and not drawn.is_set()
    closed.set()

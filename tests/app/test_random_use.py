"""Random use ends with no exception, hang or leaked thread, and in a long run with no warning from Qt.

For a long run: RELOCLAB_RANDOM_ACTIONS=20000 packaging/test -n0 -s tests/app/test_random_use.py
"""

import os
import sys
import traceback
from collections import Counter
from functools import partial

import pytest
from PySide6.QtCore import QTimer, qInstallMessageHandler
from PySide6.QtGui import QDrag

from random_trips import TRIPS
from random_user import RandomUser
from reloclab.experiments.watching.lessons import Lesson
from reloclab_app.services.collector import Collector
from reloclab_app.services.tasks import favour_the_interface

LONG_RUN = int(os.environ.get("RELOCLAB_RANDOM_ACTIONS", "0"))
SEED = int(os.environ.get("RELOCLAB_RANDOM_SEED", "1"))

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="a drag and drop there waits for the real mouse")


@pytest.fixture
def terminal(capfd):
    """The real standard error. What pytest has captured is lost with a process that is ended."""
    with capfd.disabled():
        file = os.fdopen(os.dup(2), "w")
    with file:
        yield file


def test_random_use(window, dialogs, qtbot, tmp_path, monkeypatch, terminal, request):
    dialogs.timer.stop()
    Collector(window)
    request.addfinalizer(partial(sys.setswitchinterval, sys.getswitchinterval()))
    favour_the_interface()
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sketch.txt").write_text("S..#\n.X.A\n")
    (tmp_path / "noise.toml").write_bytes(bytes(range(200)))
    study, watch = window.show_workspace("study"), window.show_workspace("watch")
    user = RandomUser(window, SEED, tmp_path)
    failures, busy, edits = {}, Counter(), Counter()
    window.lab.history.indexChanged.connect(lambda: edits.update([window.lab.history.undoText()]))
    # What the actions meet depends on timing, so chance alone may never start either.
    qtbot.waitUntil(lambda: bool(watch.frame))
    watch.controls.start()
    study.run()

    def note_warning(kind, context, text):
        # QTest complains of pointing at what is scrolled out of the window.
        if "outside target window" not in text:
            failures.setdefault(text, "\n".join([text, "after:", *user.history]))

    if LONG_RUN:
        request.addfinalizer(partial(qInstallMessageHandler, qInstallMessageHandler(note_warning)))

    with qtbot.captureExceptions() as raised:

        def look():
            busy.update({"training": watch.controls.playing, "a study": study.job.running})
            while raised:
                _, error, trace = raised.pop()
                story = "".join([*traceback.format_exception(error), "\nafter:\n", "\n".join(user.history)])
                failures.setdefault("".join(traceback.format_tb(trace)[-2:]), story)

        user.play(LONG_RUN or 400, look, terminal)
    print(
        dict(user.tally),
        f"with work running: {dict(busy)}",
        f"in each part: {dict(user.reached)}",
        f"edits: {dict(edits)}",
        *user.stalls.found,
        sep="\n",
    )
    if failures:
        pytest.fail("\n\n".join(failures.values()), pytrace=False)
    assert busy["training"] and busy["a study"], "the test never acted while work was running"
    assert user.reached.keys() == TRIPS.keys()


def test_dragging_selected_text_does_not_hang_the_random_user(window, tmp_path, terminal):
    window.lab.open(Lesson(window.lab.experiment, notes="word " * 500), "notes")
    user, reader = RandomUser(window, 0, tmp_path), window.notes.reader
    reader.selectAll()
    drags = []

    def drag_the_text(surface):
        QTimer.singleShot(0, lambda: drags.extend(reader.findChildren(QDrag)))
        user.drag(reader.viewport(), [(30, 20), (90, 90)])

    user._act = drag_the_text
    user.play(1, lambda: None, terminal)
    assert drags

import os
import random
import subprocess
import sys

import pytest
from PySide6.QtWidgets import QApplication

from reloclab_app.services import preferences
from reloclab_app.shell import application

PLUGIN = """
from reloclab import DOMAINS, RiverSwim

@DOMAINS.register
class LongRiver(RiverSwim):
    kind = "long_river"
"""
SESSION = """
from reloclab_app import launch
from reloclab_app.shell import application, rehearsal

def resume(window, path):
    window.open_path(path)
    print(window.lab.world.kind)
    watch = window.show_workspace("watch")
    for _ in range(2):
        rehearsal.wait_for(lambda: watch.frame)
        before = watch.frame.runs[0].actions
        watch.controls.take_step()
        rehearsal.wait_for(lambda: watch.frame.runs[0].actions > before)
        print(watch.frame.runs[0].actions)
        window.lab.rename("mine", path.with_suffix(".reloclab"))
        window.lab.save()
        window.open_path(window.lab.path)
        rehearsal.wait_for(lambda: watch.frame is None or not window.opener.tasks.busy)
    window.close()

application.resume = resume
launch.main()
"""


def test_the_first_launch_welcomes_on_watch_with_the_first_race(launch):
    window = launch()
    assert (window.current, window.lab.name) == ("watch", "first-race")
    assert window.guide.isVisible()


def test_the_first_screen_fits_a_small_window(show):
    window = show(application.make_window(), (1024, 600))
    application.resume(window)
    QApplication.processEvents()
    assert (window.width(), window.height()) == (1024, 600)


def test_the_world_layout_theme_and_closed_welcome_are_remembered(launch, user):
    window = launch()
    user.click(window.guide.close_button)
    user.pick(window.header.worlds, "The Maze")
    user.press("Ctrl+1")
    user.menu(window, "View", "Theme", "Dark")
    window.resize(1400, 800)
    user.press("Ctrl+Q")
    assert not window.isVisible()

    window = launch()
    assert (window.current, window.lab.name, window.width()) == ("map", "paper-maze", 1400)
    assert preferences.recall("theme", "") == "dark" and not window.guide.isVisible()


@pytest.mark.parametrize(
    "content",
    [
        random.Random(1).randbytes(4000),
        b"[General]\ngeometry=@ByteArray(\\x1\\xd9junk)\nworld=gone\nworld%20file=/no/such.toml\nworkspace=7,8\nrecent=@Invalid()\n",
        b"[General\ntheme=@Variant(\\0\\0\\0\\x7f)\nworld%20file=/a\\0b\n[layout]\nwatch=@Rect(",
    ],
    ids=["noise", "wrong values", "broken syntax"],
)
def test_damaged_preferences_do_not_stop_the_launch(launch, content):
    (preferences.data_folder() / "preferences.ini").write_bytes(content)
    window = launch()
    assert (window.current, window.lab.name) == ("watch", "first-race")


def test_a_missing_file_is_reported_and_the_lab_still_opens(launch, dialogs, tmp_path):
    dialogs.press("OK")
    window = launch(tmp_path / "gone.toml")
    assert "gone.toml" in dialogs.messages[0] and window.current == "watch"


def test_a_world_from_a_plugin_is_watched_saved_and_carried_on(tmp_path):
    (plugin := tmp_path / "mine.py").write_text(PLUGIN)
    (path := tmp_path / "mine.toml").write_text('steps = 300\n[domain]\nkind = "long_river"\n')
    command = [sys.executable, "-c", SESSION, "--plugin", str(plugin), str(path)]
    done = subprocess.run(
        command, env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}, capture_output=True, text=True, timeout=300
    )
    assert done.stdout.split() == ["long_river", "1", "2"], done.stderr

import random

import pytest

from reloclab_app.services import preferences


def test_the_first_launch_welcomes_on_watch_with_the_first_race(launch):
    window = launch()
    assert (window.current, window.lab.name) == ("watch", "first-race")
    assert window.guide.isVisible()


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

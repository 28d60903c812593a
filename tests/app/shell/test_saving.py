import os
import signal
import subprocess
import sys

import pytest
from PySide6.QtCore import QUrl
from PySide6.QtGui import QTextDocument
from PySide6.QtTest import QTest

from reloclab import load_world, run_experiment, save_world
from reloclab.domains.grid.generators import generate
from reloclab.domains.grid.world import GridWorld
from reloclab.experiments.experimentfile import load_experiment, save_experiment
from reloclab.experiments.running.study import open_results
from reloclab.experiments.watching.lessons import Lesson, load_lesson, save_lesson
from reloclab_app.guide.spotlight import find_control
from reloclab_app.model import recovery
from reloclab_app.services import preferences
from watch_driving import Viewer
from watching import BASELINE, IN_TROUBLE, experiment

RACE = experiment("S.... ..#.. ....A", BASELINE, IN_TROUBLE)
UNFINISHED = GridWorld.from_text("..#", gamma=0.5)
EDITING = """
import os, sys
from PySide6.QtCore import QTimer
from reloclab_app.shell import application

def edit(window, path):
    window.lab.change("Rename", methods=[window.lab.experiment.methods[0].changed(name="Mine")], runs=7)
    window.lab.rename("a/b: \\u03c1", None)
    QTimer.singleShot(int(sys.argv[2]), lambda: os.kill(os.getpid(), int(sys.argv[1])))

application.resume = edit
application.run(None, list)
"""


def copies():
    return list(preferences.data_folder().glob("recovery/*/unsaved *"))


def test_a_student_adds_an_answer_and_hands_back_a_file_that_opens_exactly_as_it_was(
    window, user, dialogs, qtbot, tmp_path, launch
):
    view = {"watch": {"methods": ["Baseline"], "speed": 100, "plots": ["cumulative_reward"], "seed": 5}}
    save_lesson(Lesson(RACE, "Week 1", "# Why?\n", view), path := tmp_path / "week 1.reloclab")
    viewer = Viewer(window, user, qtbot)
    window.open_path(path)
    watch = viewer.watch = window.pages.shown
    assert [(run.condition.method.name, run.condition.seed) for run in viewer.settle().runs] == [("Baseline", 5)]
    assert window.notes.reader.isVisible() and window.notes.reader.toPlainText() == "Why?"
    assert [name for name, card in watch.plots.cards.items() if card.isVisible()] == ["cumulative_reward"]
    actions = viewer.press("E", "2").runs[0].actions
    user.click(find_control(window, "edit_notes"))
    QTest.keyClicks(window.notes.editor, "Because j. s")
    assert window.isWindowModified()
    user.press("Ctrl+S")
    assert not window.isWindowModified() and load_lesson(path).notes == "# Why?\nBecause j. s"
    left = window.view_state()

    marker = viewer.window = launch(path)
    viewer.wait(lambda: marker.lab.path == path)
    viewer.watch = marker.pages.shown
    assert viewer.settle().runs[0].actions == actions and viewer.watch.session.guest is None
    assert marker.view_state() == left and left["watch"]["stage"]["shading"] == "triangles"
    assert (marker.lab.experiment.domain, marker.lab.unsaved) == (RACE.domain, [])


def test_results_travel_inside_the_file_unless_they_are_left_out(window, user, dialogs, qtbot, tmp_path):
    study = RACE.changed(runs=2, methods=[BASELINE])
    run_experiment(study, tmp_path / "results")
    window.lab.open_experiment(study, "study")
    window.lab.keep_results(tmp_path / "results")
    dialogs.choose(tmp_path / "all")
    user.press("Ctrl+S")
    for _ in range(2):
        with qtbot.waitSignal(window.lab.opened):
            window.open_path(tmp_path / "all.reloclab")
    assert list(preferences.studies_folder().iterdir()) == [window.lab.results_folder]
    assert open_results(window.lab.results_folder).stored_runs == 2
    user.menu(window, "File", "Include the results")
    user.press("Ctrl+S")
    assert load_lesson(tmp_path / "all.reloclab").results == {}


def test_notes_show_no_html_and_load_no_file(window, tmp_path):
    window.grab().save(str(picture := tmp_path / "secret.png"))
    notes = f"<b>bold</b> <img src='{picture}'>\n\n![a]({picture})"
    window.lab.open(Lesson(RACE, notes=notes), "notes")
    document = window.notes.reader.document()
    assert "<b>bold</b>" in document.toPlainText()
    assert document.resource(QTextDocument.ResourceType.ImageResource, QUrl(str(picture))).width() == 1


@pytest.mark.parametrize("junk", [7, -1e300, "x", [{}], {"a": []}, True], ids=repr)
def test_a_view_of_any_junk_is_passed_over(window, user, qtbot, junk):
    watch = dict.fromkeys(["methods", "seed", "doublings", "speed", "plots", "rho", "stage", "by_episode"], junk)
    view = {"workspace": junk, "notes": junk, "map": {"version": junk, "page": junk}, "watch": watch, "study": junk}
    window.lab.open(Lesson(RACE, view=view), "junk")
    for name in ("map", "study", "watch"):
        window.show_workspace(name)
    qtbot.waitUntil(lambda: window.pages.shown.frame is not None)


def test_an_unfinished_map_is_saved_and_opened(window, user, dialogs, tmp_path):
    window.lab.edit_world("Paint", UNFINISHED)
    dialogs.choose(tmp_path / "draft.v2")
    user.press("Ctrl+S")
    window.open_built_in("four-rooms")
    window.open_path(tmp_path / "draft.v2.reloclab")
    assert (window.lab.world, window.lab.name) == (UNFINISHED, "draft.v2")
    assert preferences.recent() == [tmp_path / "draft.v2.reloclab"]


def test_each_part_is_saved_alone_and_leaves_the_open_file_as_it_is(window, user, dialogs, tmp_path):
    save_experiment(RACE, path := tmp_path / "study.toml")
    window.open_path(path)
    window.lab.edit_world("Rules", RACE.domain.changed(gamma=0.5))
    for part in ("world", "experiment"):
        dialogs.choose(tmp_path / part)
        user.menu(window, "File", "Save a part", f"The {part} alone")
    assert (
        load_world(tmp_path / "world.toml") == load_experiment(tmp_path / "experiment.toml").domain == window.lab.world
    )
    assert load_experiment(path).domain == RACE.domain


def test_unsaved_changes_are_asked_about(window, dialogs, tmp_path):
    window.lab.change("Runs", runs=7)
    window.lab.set_notes("An answer")
    dialogs.press("Cancel")
    assert not window.close() and "the settings and the notes" in dialogs.messages[0]
    dialogs.press("Save")
    dialogs.press("Cancel")
    assert not window.open_built_in("paper-maze")
    dialogs.press("Save")
    dialogs.choose(tmp_path / "kept")
    assert window.open_built_in("paper-maze")
    assert load_lesson(tmp_path / "kept.reloclab").experiment.runs == 7


def test_a_read_only_file_is_not_replaced_and_the_work_stays_open(window, dialogs, tmp_path):
    save_lesson(Lesson(RACE), path := tmp_path / "handout.reloclab")
    path.chmod(0o444)
    window.open_path(path)
    window.lab.set_notes("An answer")
    dialogs.press("Save")
    dialogs.press("OK")
    assert not window.close()
    assert "handout.reloclab: the file is read-only" in dialogs.messages[-1]
    assert load_lesson(path).notes == "" and window.lab.unsaved == ["notes"]


def test_a_large_map_opens_in_the_background_with_the_users_methods_and_a_budget_to_suit(window, qtbot, tmp_path):
    window.lab.open_experiment(RACE, "mine")
    save_world(world := GridWorld(generate("empty_room", 400, 300)), tmp_path / "large.toml")
    with qtbot.waitSignal(window.lab.opened):
        window.open_path(tmp_path / "large.toml")
    opened = window.lab.experiment
    assert (opened.domain, opened.methods) == (world, RACE.methods) and opened.steps > 10**7


def test_the_lab_reopens_as_it_was_left(launch, user, dialogs, qtbot, tmp_path):
    save_world(RACE.domain, tmp_path / "map.toml")
    viewer = Viewer(window := launch(tmp_path / "map.toml"), user, qtbot)
    viewer.watch = window.show_workspace("watch")
    user.pick(viewer.watch.heading.rival, "SARSA")
    viewer.settle()
    actions, left = viewer.press("E").runs[0].actions, window.lab.experiment
    user.press("Ctrl+Q")

    window = launch()
    viewer.watch = window.pages.shown
    assert [(run.condition.method.name, run.actions) for run in viewer.settle().runs][1] == ("SARSA", actions)
    assert (window.lab.path, window.lab.experiment.picked["steps"]) == (tmp_path / "map.toml", left.steps)
    window.lab.change("Runs", runs=7)
    dialogs.press("Discard")
    user.press("Ctrl+Q")

    window = launch()
    assert window.lab.experiment.runs == left.runs and len(window.lab.experiment.methods) == len(left.methods)
    user.press("Ctrl+Q")
    save_world(UNFINISHED, tmp_path / "map.toml")
    assert launch().lab.world == UNFINISHED


def test_unsaved_work_has_a_copy_until_it_is_saved(window, user, qtbot, dialogs, tmp_path):
    window.lab.edit_world("Paint", UNFINISHED)
    qtbot.waitUntil(lambda: bool(copies()))
    assert recovery.unsaved_copies() == [], "a lab that is still open has not crashed"
    dialogs.choose(tmp_path / "safe")
    user.press("Ctrl+S")
    qtbot.waitUntil(lambda: not copies())


@pytest.mark.skipif(sys.platform == "win32", reason="Windows ends a program without signals")
@pytest.mark.parametrize(("ending", "after"), [("SIGTERM", 0), ("SIGKILL", 4000)])
def test_settings_are_recovered_after_a_logout_or_a_crash(launch, dialogs, ending, after):
    command = [sys.executable, "-c", EDITING, str(signal.Signals[ending].value), str(after)]
    subprocess.run(command, env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}, timeout=120)
    dialogs.press("Recover")
    lab = launch().lab
    assert (lab.name, lab.experiment.methods[0].name, lab.experiment.runs) == ("a/b: ρ", "Mine", 7)
    assert lab.unsaved == ["settings"] and len(copies()) == 1 and recovery.unsaved_copies() == []


def test_a_map_that_release_0_1_0_left_in_a_crash_is_recovered(launch, dialogs):
    (folder := preferences.data_folder() / "recovery" / "0f").mkdir(parents=True)
    (folder / "map my%2Fmaze.toml").write_text('format = 1\ntiles = "S#A"\n')
    dialogs.press("Recover")
    lab = launch().lab
    assert (lab.name, lab.world, lab.unsaved) == ("my/maze", GridWorld.from_text("S#A"), ["world"])

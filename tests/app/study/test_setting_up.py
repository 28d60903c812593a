from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QToolButton

from reloclab import GridWorld, load_lesson
from reloclab.experiments.storage.identity import key_of


def names(researcher):
    return [method.name for method in researcher.experiment.methods]


def test_methods_are_added_copied_renamed_reordered_and_removed(researcher, user):
    panel = researcher.setup.methods
    researcher.choose(panel.add, "Bored")
    user.enter(panel.form.field("phi"), "10")
    user.click(panel.copy)
    assert names(researcher) == [
        "Baseline",
        "In Trouble",
        "Q-learning + Bored (φ = 10)",
        "Q-learning + Bored (φ = 10) 2",
    ]
    user.click(panel.rename)
    QTest.keyClicks(researcher.window.focusWidget(), "=1+1")
    user.press("Return")
    user.click(panel.promote)
    researcher.click_row(panel.list, 2)
    user.click(panel.remove)
    assert names(researcher) == ["=1+1", "Baseline", "Q-learning + Bored (φ = 10)"]
    assert researcher.experiment.methods[0].when.phi == 10


def test_a_name_follows_its_settings_until_one_is_typed(researcher, user):
    form = researcher.setup.methods.form
    user.pick(form.field("learner"), "Dyna-Q")
    assert names(researcher) == ["Dyna-Q", "In Trouble"]
    user.enter(form.field("name"), "Mine")
    user.pick(form.field("learner"), "Q-learning")
    assert names(researcher) == ["Mine", "In Trouble"]


def test_a_name_that_is_taken_is_refused(researcher, user):
    form = researcher.setup.methods.form
    user.enter(form.field("name"), "In Trouble")
    assert "names must differ" in form.problem.text() and form.problem.isVisible()
    assert names(researcher) == ["Baseline", "In Trouble"]


def test_a_sweep_is_typed_checked_and_dropped_with_its_last_method(researcher, user):
    sweeps = researcher.setup.sweeps
    researcher.choose(sweeps.add, "(μ)")
    researcher.choose(sweeps.add, "(c)")
    user.enter(sweeps.lines["mu"], "0.1, 0.2")
    user.enter(sweeps.lines["cost"], "0; 1; 5")
    user.enter(sweeps.lines["cost"], "1, -3")
    assert "-3" in sweeps.problem.text() and sweeps.lines["cost"].text() == "0, 1, 5"
    assert researcher.experiment.sweep == {"mu": (0.1, 0.2), "cost": (0, 1, 5)}
    researcher.until(lambda: researcher.setup.needs.text().startswith("36 runs to do: about"))
    researcher.click_row(researcher.setup.methods.list, 1)
    user.click(researcher.setup.methods.remove)
    assert list(researcher.experiment.sweep) == ["cost"]
    user.click(sweeps.findChild(QToolButton, "stop_sweeping_cost"))
    assert researcher.experiment.sweep == {}


def test_an_unfinished_map_is_named_and_blocks_no_edit(researcher, user, dialogs):
    lab = researcher.window.lab
    lab.edit_world("Paint", GridWorld.from_text("..A"))
    user.enter(researcher.setup.size_form.field("runs"), "7")
    researcher.until(lambda: "start" in researcher.setup.problem.text())
    dialogs.press("OK")
    user.press("Ctrl+R")
    researcher.until(lambda: dialogs.messages and not dialogs.answers)
    assert "start" in dialogs.messages[0] and lab.experiment.runs == 7 and not researcher.study.job.running


def test_the_saved_experiment_is_the_one_on_show_with_a_value_still_being_typed(researcher, user, dialogs, tmp_path):
    user.click(researcher.setup.propose)
    assert researcher.experiment.steps >= 10_000
    runs = researcher.setup.size_form.field("runs")
    runs.setFocus()
    runs.selectAll()
    QTest.keyClicks(runs, "9")
    dialogs.choose(tmp_path / "mine")
    user.press("Ctrl+S")
    researcher.until(lambda: not researcher.window.lab.unsaved)
    saved = load_lesson(tmp_path / "mine.reloclab").experiment
    assert saved.runs == 9
    assert [key_of(arm.condition) for arm in saved.arms()] == [
        key_of(arm.condition) for arm in researcher.experiment.arms()
    ]
    assert researcher.window.open_built_in("paper-maze")
    researcher.window.open_path(tmp_path / "mine.reloclab")
    researcher.until(lambda: runs.text() == "9")


def test_changed_settings_are_not_given_up_unasked(researcher, user, dialogs):
    user.enter(researcher.setup.size_form.field("seed"), "5")
    dialogs.press("Cancel")
    assert not researcher.window.open_built_in("paper-maze")
    assert researcher.experiment.seed == 5


def test_a_refusal_that_quotes_a_long_number_leaves_the_panel_as_wide(researcher, user):
    form, width = researcher.setup.size_form, researcher.setup.width()
    user.enter(form.field("runs"), "1e300")
    for _ in range(5):
        QApplication.processEvents()
    assert form.problem.isVisible() and researcher.setup.width() == width


def test_undo_works_from_the_box_in_which_a_value_was_entered(researcher, user):
    box, runs = researcher.setup.size_form.field("runs"), researcher.experiment.runs
    user.enter(box, runs + 1)
    QTest.keyClicks(box, "7")
    user.press("Ctrl+Z", box)
    assert researcher.experiment.runs == box.value() == runs + 1
    user.press("Ctrl+Z", box)
    assert researcher.experiment.runs == runs

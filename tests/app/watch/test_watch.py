import csv
import threading

import numpy as np
import pytest
from PIL import Image
from PySide6.QtWidgets import QLabel

from reloclab.domains.grid.tiles import Tile
from reloclab.domains.grid.world import GridWorld
from reloclab.engine.condition import Change
from reloclab.engine.method import Method
from reloclab.engine.run import Run
from reloclab.experiments.experimentfile import load_experiment
from reloclab.experiments.proposal import propose_experiment
from reloclab_app.watch import pacing
from reloclab_app.worlds.grid.view.stage import GridStage
from watch_driving import Viewer
from watching import BASELINE, IN_TROUBLE, experiment

ROOM = "S..... ...... ...... ...... .....A"
RACE = experiment(ROOM, BASELINE, IN_TROUBLE)


@pytest.fixture
def viewer(window, user, qtbot):
    return Viewer(window, user, qtbot)


def texts(widget):
    return " ".join(label.text() for label in widget.findChildren(QLabel) if label.isVisible())


def curve_alone(condition, number=0):
    run = Run(condition, number, watched=True)
    run.advance()
    return run.curve["performance"].tolist()


def test_one_click_shows_a_relocation_then_the_curve_then_the_greedy_policy(viewer, monkeypatch):
    monkeypatch.setattr(pacing, "WHOLE_CURVE_SECONDS", 0.2)
    seen, wait = [], pacing._wait

    def has_shown_a_jump():
        return any(frame.close_up and caption.startswith("back ") for frame, caption in seen)

    def wait_for_the_window(seconds):
        """The pause at a relocation lasts until it has been drawn, however busy the machine."""
        yield from iter(has_shown_a_jump, True) if seconds == pacing._PAUSE_SECONDS else wait(seconds)

    monkeypatch.setattr(pacing, "_wait", wait_for_the_window)
    monkeypatch.setattr(GridStage, "slow_speed", 40)
    monkeypatch.setattr(GridStage, "natural_speed", 300)
    watch = viewer.watch = viewer.window.show_workspace("watch")
    assert "compiled" in watch.notice.text.text() and watch.notice.busy.isVisible()
    assert watch.heading.watched.currentText() == "In Trouble"
    assert (watch.heading.rival.currentText(), watch.heading.note.text()) == ("Baseline", "one run each")
    watch.trainer.frame_ready.connect(lambda frame: seen.append((frame, watch.stage.maps[0].agent.caption)))
    viewer.click("play")
    viewer.wait(lambda: watch.frame and watch.frame.finished and not watch.controls.playing)
    last = viewer.settle()

    assert has_shown_a_jump()
    assert "In Trouble reached goal A" in watch.notice.text.text() and not watch.notice.busy.isVisible()
    assert [len(run.curve) for run in last.runs] == [500, 500]
    assert watch.plots.curve.optimal_line.getData()[1][0] == pytest.approx(-52.8, abs=0.1)
    viewer.user.click(watch.notice.offer)
    viewer.wait(lambda: watch.frame.runs[0].clock == 500_000)
    assert not watch.frame.marks


def test_stepping_stops_at_each_sort_of_event(viewer):
    viewer.open(RACE.changed(steps=100_000))
    viewer.click("step")
    assert viewer.settle().runs[0].actions == 1
    assert "= 0 + 0.5 × (−1 + 1 × 0 − 0) = −0.5" in texts(viewer.watch.this_step)
    run = viewer.press("J").runs[0]
    assert run.relocations == 1 and viewer.watch.stage.maps[0].agent.caption.startswith("back ")
    assert len(viewer.watch.plots.rho.jumps.data) == 1
    assert viewer.press("Shift+J").runs[0].steps["steps_back"][-1] >= 10
    frame = viewer.press("E")
    assert frame.runs[0].steps["ending"][-1] and frame.runs[0].clock == frame.runs[1].clock


def test_a_method_that_never_relocates_has_no_rho_plot(viewer):
    viewer.open(RACE)
    viewer.user.pick(viewer.watch.heading.watched, "Baseline")
    frame = viewer.press(".")
    assert [run.condition.method.name for run in frame.runs] == ["Baseline", "In Trouble"]
    assert not viewer.watch.plots.rho.isVisible() and "relocation" not in viewer.watch.status
    assert not viewer.watch.controls.next_relocation.isEnabled()
    viewer.user.pick(viewer.watch.heading.rival, "nobody")
    assert len(viewer.settle().runs) == len(viewer.watch.stage.runs) == 1


def test_replay_repeats_a_run_and_another_seed_does_not(viewer):
    viewer.open(RACE)
    first = viewer.train().runs[0].curve["performance"].tolist()
    assert first == curve_alone(RACE.condition(IN_TROUBLE))
    assert viewer.press("R").runs[0].actions == 0
    assert viewer.train().runs[0].curve["performance"].tolist() == first
    viewer.user.enter(viewer.watch.heading.seed, "7")
    assert viewer.train().runs[0].curve["performance"].tolist() != first
    assert viewer.press("N").runs[0].condition.seed == viewer.watch.heading.seed.value() != 7
    assert viewer.window.lab.experiment == RACE


def test_a_studys_run_replays_exactly_and_keeps_its_warning_and_the_rivals(viewer):
    viewer.open(RACE)
    heading = viewer.watch.heading
    condition = experiment("S.. .#. ..A", IN_TROUBLE, cost=1.5).changed(seed=11).conditions()[0]
    viewer.window.lab.replay(condition, 17, "0.0.9")
    assert viewer.train().runs[0].curve["performance"].tolist() == curve_alone(condition, 17)
    assert "run 17" in heading.note.text() and "Release 0.0.9" in texts(heading)
    assert viewer.window.lab.experiment == RACE and not viewer.watch.stage.painting.isEnabled()
    viewer.user.pick(heading.rival, "Baseline")
    assert [run.condition.cost for run in viewer.settle().runs] == [1.5, 1.5]
    viewer.user.menu(viewer.window, "Run", "Back to the open experiment")
    assert viewer.settle().runs[0].domain == RACE.domain and "Release" not in texts(heading)


def test_settings_change_in_mid_run_and_are_the_labs_own(viewer, monkeypatch):
    viewer.open(RACE)
    viewer.press("E", "S")
    watch, actions = viewer.watch, viewer.settle().runs[0].actions
    viewer.user.enter(watch.settings.learner.field("alpha"), "0.25")
    viewer.user.enter(watch.settings.method.field("nu"), "0.5")
    viewer.user.enter(watch.settings.cost.field("cost"), "5000")
    assert "below steps" in watch.settings.cost.problem.text()
    frame = viewer.press(".")
    assert frame.runs[0].actions == actions + 1 and frame.runs[0].steps["alpha"][-1] == 0.25
    assert [line.label.toPlainText() for line in watch.plots.curve.mark_lines] == ["α = 0.25", "ν = 0.5"]
    assert frame.runs[0].condition.method.name == "In Trouble (ν = 0.5)" == watch.heading.watched.currentText()
    viewer.press("Ctrl+Z")
    assert viewer.window.lab.experiment.methods == RACE.methods and watch.frame.runs[0].actions == actions + 1
    started = []
    monkeypatch.setattr("reloclab_app.study.workspace.StudyWorkspace._start", lambda _, *study: started.append(study))
    viewer.click("make_study")
    assert started == [(viewer.window.lab.experiment, None)]
    assert viewer.window.current == "study" and viewer.window.lab.experiment.learner.alpha == 0.25


def test_an_algorithm_is_chosen_by_name_and_leaves_no_trace_in_the_experiment(viewer):
    viewer.open(RACE)
    lab, heading = viewer.window.lab, viewer.watch.heading
    viewer.user.pick(heading.watched, "SARSA")
    assert viewer.settle().runs[0].condition.effective_learner.kind == "sarsa"
    viewer.user.pick(heading.watched, "Q-learning + Bored")
    assert viewer.settle().runs[0].condition.method.when.kind == "bored"
    assert [method.name for method in lab.experiment.methods] == ["Baseline", "In Trouble", "Q-learning + Bored"]
    assert lab.unsaved == []


def test_the_values_that_the_lab_picked_are_shown(viewer):
    proposal = propose_experiment(RACE.domain)
    viewer.open(proposal)
    assert f"{proposal.steps:,} steps" in texts(viewer.watch.heading) and "α = " in texts(viewer.watch.heading)
    viewer.open(RACE)
    assert "α = " not in texts(viewer.watch.heading)


def test_a_timed_change_is_applied_and_marked_and_moves_the_optimal_line(viewer):
    near = experiment("S.A..", slip_probability=0).domain
    viewer.open(experiment("S...A", slip_probability=0).changed(changes=[Change(1000, near)]))
    run, curve = viewer.train().runs[0], viewer.watch.plots.curve
    assert run.domain == near == viewer.window.lab.world and not viewer.watch.frame.marks
    assert [each.tolist() for each in curve.optimal_line.getData()] == [[0, 1000, 1000, 2000], [-3, -3, -1, -1]]
    assert [(line.value(), line.label.toPlainText()) for line in curve.mark_lines] == [(1000, "world changes")]
    assert run.curve["performance"][[9, 19]].tolist() == [-3, -1]


def test_painting_after_a_timed_change_that_altered_nothing_edits_the_version_in_force(viewer):
    viewer.open(start := experiment("S...A", slip_probability=0))
    viewer.window.lab.add_version(1000)
    viewer.train()
    viewer.press("P")
    canvas = viewer.watch.stage.maps[0]
    viewer.user.click(canvas, canvas.view.centre(2, 0))
    assert viewer.settle().runs[0].domain.tiles[0, 2] == Tile.WALL and viewer.window.lab.versions[0] == start.domain


def test_a_budget_of_episodes_has_the_books_plots(viewer):
    viewer.open(experiment("S...A", slip_probability=0).changed(episodes=80, test={"every": 1, "max_steps": 30}))
    for entry in ("Steps in each episode", "Cumulative reward"):
        viewer.user.menu(viewer.window, "View", "Plots", entry)
    viewer.train()
    alone, cards = Run(viewer.watch.frame.runs[0].condition, watched=True), viewer.watch.plots.cards
    alone.advance()
    returns, steps = alone.episode_log["return"], alone.episode_log["steps"]
    assert [each.tolist() for each in cards["episode_return"].raw_lines[0].getData()] == [[*range(1, 81)], [*returns]]
    assert cards["episode_steps"].raw_lines[0].getData()[1].tolist() == steps.tolist()
    assert cards["cumulative_reward"].lines[0, "total_reward"].getData()[1].tolist() == returns.cumsum().tolist()
    assert viewer.watch.status.startswith("episode 80 of 80")


def test_a_diverged_run_says_so(viewer):
    viewer.open(RACE)
    viewer.press("E")
    viewer.watch.trainer.send(lambda pacer: pacer.race.watched.parts.values.q.fill(np.inf))
    viewer.train()
    assert viewer.watch.notice.text.text().startswith("In Trouble diverged")


def test_pause_and_quit_answer_in_the_middle_of_an_endless_test(viewer):
    trap = experiment("S..#A", slip_probability=0).changed(test={"every": 5, "episodes": 10**5, "max_steps": 10**9})
    viewer.window.lab.open_experiment(trap, "trap")
    viewer.watch = viewer.window.show_workspace("watch")
    viewer.wait(lambda: viewer.watch.frame)
    viewer.user.menu(viewer.window, "View", "Plots", "Optimal score")
    viewer.watch.controls.speed.set_speed(float("inf"))
    for end in (lambda: viewer.press("Space"), viewer.window.close):
        viewer.click("play")
        viewer.qtbot.wait(400)
        assert viewer.watch.tasks.busy
        end()
        assert not viewer.watch.tasks.busy and not viewer.watch.frame.finished


def test_any_range_of_steps_is_exported(viewer, dialogs, tmp_path):
    def choose_range(dialog):
        dialog.first.set_value(7)
        viewer.user.enter(dialog.last, 10**6)
        assert "within 1 to 20,000" in dialog.problem.text()
        viewer.user.enter(dialog.last, 9)

    viewer.open(experiment(ROOM, steps=20_000))
    viewer.train()
    dialogs.handle(choose_range)
    dialogs.choose(tmp_path / "steps.csv")
    viewer.user.menu(viewer.window, "File", "Export", "Step trace as CSV")
    viewer.wait((tmp_path / "steps.csv").exists)
    assert [row["action_number"] for row in csv.DictReader((tmp_path / "steps.csv").open())] == ["7", "8", "9"]


def test_arrow_keys_drive_the_agent(viewer):
    viewer.open(experiment(ROOM, slip_probability=0))
    frame = viewer.press("Right", "Right", "Down", "Left")
    assert viewer.watch.stage.maps[0].agent.journey.cell == (1, 1)
    assert [text for _, text in frame.marks] == ["driven by hand"]


def test_a_wall_painted_on_the_agent_keeps_its_values_and_marks_the_exports(viewer, dialogs, tmp_path):
    viewer.open(experiment(ROOM, slip_probability=0))
    viewer.press("Down", "Right", "P")
    watch, canvas = viewer.watch, viewer.watch.stage.maps[0]
    viewer.user.drag(canvas, [canvas.view.centre(1, 1), canvas.view.centre(5, 1)])
    frame = viewer.settle()
    assert (viewer.window.lab.experiment.domain.tiles[1, 1:] == Tile.WALL).all()
    assert canvas.agent.journey.cell == (0, 0) and canvas.shading.values[0, 0] == 0 and frame.runs[0].actions == 2
    assert watch.plots.curve.mark_lines[-1].label.toPlainText() == "world edited"
    viewer.train()
    dialogs.choose(tmp_path / "curve.csv")
    viewer.user.menu(viewer.window, "File", "Export", "Learning curve as CSV")
    viewer.wait((tmp_path / "curve.csv").exists)
    rows = list(csv.DictReader((tmp_path / "curve.csv").read_text().splitlines()))
    assert len(rows) == 20 and rows[0]["changes"] == "driven by hand; world edited"
    assert (rows[-1]["modified"], rows[-1]["performance"]) == ("true", "-8")


def test_painting_out_the_start_holds_the_run_and_another_size_starts_a_new_one(viewer):
    viewer.open(RACE)
    viewer.press(".", "P")
    canvas = viewer.watch.stage.maps[0]
    viewer.user.click(canvas, canvas.view.centre(0, 0))
    assert "no start" in viewer.watch.notice.text.text() and not viewer.watch.controls.play.isEnabled()
    assert viewer.press("Ctrl+Z", ".").runs[0].actions == 2
    viewer.window.lab.edit("Edit", RACE.changed(domain=experiment("S.A").domain))
    assert viewer.settle().runs[0].actions == 0 and viewer.watch.stage.maps[0].tiles.shape == (1, 3)


def test_each_layer_changes_the_picture_and_hovering_gives_numbers(viewer):
    viewer.open(RACE)
    viewer.press("J")
    viewer.press("J")
    viewer.press("E")
    viewer.press(".", ".", ".")
    watch, canvas = viewer.watch, viewer.watch.stage.maps[0]
    viewer.wait(lambda: canvas.agent.progress == 1)
    pictures = []
    for key in "1234567":
        viewer.press(key)
        viewer.wait(lambda key=key: key == "7" or canvas.shading.values is not None)
        pictures.append(bytes(canvas.grab().toImage().constBits()))
    for layer in ("Policy arrows", "Trail", "Candidates"):
        viewer.user.menu(viewer.window, "View", "Layers", layer)
        viewer.settle()
        pictures.append(bytes(canvas.grab().toImage().constBits()))
    assert len(set(pictures)) == 10
    viewer.user.move(canvas, canvas.view.centre(0, 0))
    viewer.wait(lambda: watch.stage.footer.readout.text().startswith("(0, 0) · Q ↑"))
    assert "optimal" in watch.stage.footer.readout.text()


def test_an_inactive_goal_turns_grey_once_visited(viewer):
    viewer.open(experiment("SA.B", slip_probability=0, active_goals="random", memory=False))
    (canvas,) = viewer.watch.stage.maps
    assert not canvas.inactive
    while viewer.press("Right").runs[0].steps["ending"][-1]:
        pass
    assert canvas.inactive == {Tile.GOAL_A}


def test_rho_has_a_log_axis_for_bored_and_room_below_zero_for_the_literal_reading(viewer):
    bored = Method.parse({"name": "Bored", "when": "bored"})
    viewer.open(experiment(ROOM, BASELINE, bored, IN_TROUBLE.changed(reading="literal")))
    card = viewer.watch.plots.rho
    rho = viewer.press("E").runs[0].steps["rho"][-20:]
    np.testing.assert_allclose(10 ** card.rho.getData()[1][-20:], np.maximum(rho, 1e-12))
    viewer.user.pick(viewer.watch.heading.watched, "In Trouble")
    lowest = viewer.train().envelope["lowest"].min()
    assert card.plot.viewRange()[1][0] < lowest < 0 and card.band.isVisible()


def test_the_other_plots_are_one_click_away(viewer):
    viewer.open(RACE)
    run, plots = viewer.train().runs[0], viewer.watch.plots
    assert [card for card in plots.cards.values() if card.isVisible()] == [plots.curve, plots.rho]
    for entry in ("Return of each episode", "ε and α", "Against episodes"):
        viewer.user.menu(viewer.window, "View", "Plots", entry)
    episodes, alpha = plots.cards["rates"].lines[0, "alpha"].getData()
    assert episodes.tolist() == run.curve["episodes"].tolist() and set(alpha) == {0.5}
    assert (
        plots.cards["episode_return"].lines[0, "training_return"].getData()[1][-1] == run.curve["training_return"][-1]
    )


def test_a_saved_run_opens_and_carries_on(viewer, dialogs, tmp_path):
    viewer.open(RACE)
    actions, colours = viewer.press("E").runs[0].actions, viewer.watch.session.colours
    dialogs.choose(tmp_path / "run.npz")
    viewer.user.menu(viewer.window, "File", "Save a part", "The run alone")
    viewer.open(experiment("SA"))
    viewer.window.open_path(tmp_path / "run.npz")
    viewer.wait(lambda: viewer.watch.session.origin)
    assert viewer.settle().runs[0].actions == actions and viewer.window.lab.experiment.domain == RACE.domain
    assert viewer.window.lab.experiment.methods[0] == BASELINE and viewer.watch.session.colours == colours
    assert viewer.train().runs[0].curve["performance"].tolist() == curve_alone(RACE.condition(IN_TROUBLE))

    (tmp_path / "cut.npz").write_bytes((tmp_path / "run.npz").read_bytes()[:999])
    dialogs.press()
    viewer.window.open_path(tmp_path / "cut.npz")
    viewer.wait(lambda: dialogs.messages)
    assert "cut.npz: this is not a saved run" in dialogs.messages[0] and viewer.settle().finished


def test_a_modified_run_is_not_lost_without_a_question(viewer, dialogs, tmp_path):
    viewer.open(RACE)
    viewer.press("Right", "Down")
    window, heading = viewer.window, viewer.watch.heading
    assert viewer.watch.frame.runs[0].actions == 2 and "run" in window.lab.unsaved
    for loses_it in (
        window.close,
        lambda: window.lab.replay(RACE.conditions()[0], 5),
        lambda: viewer.user.pick(heading.rival, "nobody"),
        lambda: viewer.user.pick(heading.watched, "SARSA"),
        lambda: viewer.press("R"),
        lambda: viewer.press("N"),
        lambda: window.open_built_in("cliff-walking"),
    ):
        dialogs.press("Cancel")
        loses_it()
        assert not dialogs.answers and viewer.settle().runs[0].actions == 2
    assert (heading.watched.currentText(), heading.rival.currentText()) == ("In Trouble", "Baseline")

    dialogs.press("Save")
    dialogs.choose(tmp_path / "kept")
    window.open_built_in("cliff-walking")
    assert window.lab.name == "cliff-walking"
    window.open_path(tmp_path / "kept.reloclab")
    viewer.wait(lambda: viewer.watch.session.origin)
    assert viewer.settle().marks and viewer.watch.frame.runs[0].actions == 2 and not window.lab.unsaved

    viewer.press("R")
    viewer.press("Down", "Down")
    window.show_workspace("map")
    dialogs.press("Discard")
    assert window.open_built_in("cliff-walking") and window.open_built_in("four-rooms")


def test_a_modified_run_outlives_an_edit_that_it_cannot_carry_on_under(viewer):
    viewer.open(RACE)
    viewer.press("Right", "Down")
    viewer.window.lab.edit_world("Resize", experiment("S.A").domain)
    viewer.settle()
    assert viewer.press(".").runs[0].actions == 3 and "so it is kept" in texts(viewer.watch.heading)


def test_a_narrow_stage_clips_no_text(viewer):
    viewer.open(RACE.changed(methods=[BASELINE, IN_TROUBLE.changed(name="<b>A long name</b> & $a_1")]))
    viewer.window.resize(1100, 720)
    viewer.press("S", "E", "J")
    story, tally = viewer.watch.this_step, viewer.watch.stage.runs[0].tally
    wrapping = [line for line in story.findChildren(QLabel) if line.wordWrap()]
    viewer.wait(lambda: all(line.height() >= line.heightForWidth(line.width()) for line in wrapping))
    assert sum(line.height() for line in wrapping) >= 6 * story.fontMetrics().height()
    assert tally.shown_text.endswith("…") and "<b>A long name</b> & $a_1" in story.title.shown_text
    usual = story.height()
    viewer.press("F11")
    viewer.wait(lambda: story.height() > usual)
    viewer.press("Esc")
    viewer.wait(lambda: story.height() <= usual)


def test_a_failed_export_is_reported_and_the_run_goes_on(viewer, dialogs, tmp_path, monkeypatch):
    viewer.open(RACE)
    monkeypatch.setattr("reloclab_app.watch.exports.choose_save", lambda *_: tmp_path / "gone" / "q.csv")
    dialogs.press()
    viewer.press(".")
    viewer.user.menu(viewer.window, "File", "Export", "Q-table as CSV")
    viewer.wait(lambda: dialogs.messages)
    assert "q.csv" in dialogs.messages[0] and viewer.press(".").runs[0].actions == 2


def test_pictures_and_clips_are_written(viewer, dialogs, tmp_path):
    viewer.open(RACE.changed(steps=10**6))
    watch = viewer.watch
    dialogs.choose(tmp_path / "curve.png")
    viewer.user.menu(viewer.window, "File", "Export", "Picture as PNG", "Learning curve")
    viewer.wait((tmp_path / "curve.png").exists)
    with Image.open(tmp_path / "curve.png") as picture:
        assert picture.width == watch.plots.curve.width() and len(picture.getcolors(10**6)) > 20
    watch.controls.speed.set_speed(1000)
    dialogs.choose(tmp_path / "clip.gif")
    viewer.user.menu(viewer.window, "File", "Export", "Record a clip as GIF")
    viewer.wait(lambda: watch.frame.runs[0].actions > 500)
    viewer.user.menu(viewer.window, "File", "Export", "Stop recording the clip")
    viewer.press("Space")
    viewer.wait((tmp_path / "clip.gif").exists)
    with Image.open(tmp_path / "clip.gif") as clip:
        assert clip.n_frames > 1


def test_an_unfinished_map_says_what_to_do_and_runs_once_it_is_finished(viewer):
    lab = viewer.window.lab
    lab.open_experiment(RACE.changed(domain=GridWorld(np.zeros_like(RACE.domain.tiles))), "blank")
    watch = viewer.watch = viewer.window.show_workspace("watch")
    assert "no start" in watch.notice.text.text() and "Nothing to watch" in texts(watch.stage)
    lab.edit("Edit", RACE)
    assert viewer.press(".").runs[0].actions == 1


def test_a_run_too_large_for_memory_is_refused(viewer):
    viewer.window.lab.open_experiment(RACE.changed(steps=10**12, test={"every": 1}), "huge")
    watch = viewer.window.show_workspace("watch")
    viewer.wait(lambda: "of memory" in watch.notice.text.text())
    assert not watch.controls.play.isEnabled()


def test_switching_worlds_and_closing_in_mid_run_leave_no_thread(viewer):
    before, endless = set(threading.enumerate()), RACE.changed(steps=10**11, test={"every": 10**7})
    viewer.open(endless)
    viewer.watch.controls.speed.set_speed(float("inf"))
    for end in (lambda: viewer.open(endless.changed(domain=experiment("S.A").domain)), viewer.window.close):
        viewer.click("play")
        viewer.wait(lambda: viewer.watch.frame.runs[0].actions > 1000)
        end()
        assert set(threading.enumerate()) <= before


def test_the_bicycle_trains_and_its_ride_is_exported(viewer, dialogs, tmp_path):
    viewer.open(load_experiment("paper-bicycle").changed(methods=[IN_TROUBLE], steps=3000))
    assert len(viewer.train().runs[0].curve) == 6
    dialogs.choose(tmp_path / "ride.csv")
    viewer.user.menu(viewer.window, "File", "Export", "Episode's trajectory as CSV")
    viewer.wait((tmp_path / "ride.csv").exists)
    assert (tmp_path / "ride.csv").read_text().startswith("step,seconds,theta,")

import tomllib

import numpy as np
import pytest
import tomli_w
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QToolButton

from reloclab.domains.bicycle.dynamics import FELL
from reloclab.domains.bicycle.world import bicycles
from reloclab.domains.registry import load_world
from reloclab.engine import probes
from reloclab.engine.run import Run
from reloclab.experiments.experimentfile import load_experiment
from reloclab_app.worlds.bicycle.scene import renderer
from studies import read_rows


@pytest.fixture
def open_bicycle(window, until):
    def open_bicycle(track="straight"):
        experiment = load_experiment("paper-bicycle")
        experiment = experiment.changed(domain=load_world(track), methods=experiment.methods[:2], steps=10**9)
        window.lab.open_experiment(experiment, "test")
        watch = window.show_workspace("watch")
        until(lambda: watch.frame and (watch.stage.graphics.renderer or watch.stage.graphics.problem))
        return watch

    return open_bicycle


@pytest.fixture
def watch(open_bicycle):
    return open_bicycle()


@pytest.fixture
def seek(watch, user, until):
    def seek(key):
        frame = watch.frame
        user.press(key, watch.stage)
        until(lambda: watch.frame is not frame and not watch.frame.speed and not watch.controls.playing)
        return watch.stage.shows[0].playhead

    return seek


def test_the_gallery_opens_on_a_rider_who_masters_the_lane_and_the_papers_are_a_click_away(window, user, until):
    window.open_built_in("quick-rider")
    watch = window.show_workspace("watch")
    stage = watch.stage
    until(lambda: len(stage.shows[0].playhead.ride) >= 1900 and stage.shows[0].playhead.moment > 10)
    report = stage.panel.search.report
    assert stage.panel.search.isVisible() and report.weights.shape == (1, 6) and np.isfinite(report.scores).any()
    assert not stage.riders.sentence.text()
    user.click(stage.riders.others)
    until(lambda: watch.frame and watch.frame.runs[0].condition.method.name == "In Trouble" and watch.frame.speed)
    assert "fall within seconds because" in stage.riders.sentence.text()
    user.click(stage.riders.others)
    until(lambda: stage.panel.search.isVisible() and stage.panel.search.report)


def test_a_race_shows_both_riders_with_where_they_fell_and_went_back_to(watch, seek):
    seek("J")
    playhead = seek("E")
    views, (ours, theirs) = watch.stage.views, watch.frame.runs
    assert [(view.isVisible(), view.rider) for view in views] == [(True, "In Trouble"), (True, "Baseline")]
    assert views[0].scene.jersey != views[1].scene.jersey
    assert views[1].scene.pose.state == bicycles(theirs.states[-1, 1 if theirs.steps["ending"][-1] else 2])
    spots, fallen = views[0].showing.spots, playhead.ride.state(playhead.moment)
    assert len(spots.falls) == ours.episodes - 1 and spots.falls[-1].tolist() == [fallen.x_front, fallen.y_front]
    assert len(spots.targets) == ours.relocations and not len(views[1].showing.spots.targets)


def test_the_lane_can_be_changed_while_the_rider_learns(watch, seek, until):
    seek("E")
    actions, oval = watch.frame.runs[0].actions, load_world("oval")
    watch.lab.edit_world("Bend the lane", oval)
    until(lambda: watch.stage.view.scene.world == oval and not watch.tasks.busy)
    assert watch.frame.runs[0].actions == actions and not len(watch.stage.shows[0].spots.falls)
    ride = seek("E").ride
    assert ride.world == oval and len(ride) == watch.frame.runs[0].actions - actions


def test_the_view_is_kept_as_plain_data_and_nonsense_is_ignored(watch, user):
    stage, usual = watch.stage, watch.stage.view_state()
    for key in "28907":
        user.press(key, stage)
    user.wheel(stage.view, 2)
    user.pick(stage.panel.slice.up, "Steer rate")
    state = tomllib.loads(tomli_w.dumps(stage.view_state()))
    assert [key for key in state if state[key] == usual[key]] == ["across", "follows"] or stage.graphics.problem
    stage.set_view_state(usual)
    assert stage.view_state() == usual
    stage.set_view_state(state)
    assert stage.view_state() == state and stage.panel.isVisible()
    stage.set_view_state({"camera": "drone", "orbit": ["a", 1e300, -4], "map": 3, "up": "omega", "values": []})
    assert stage.view.camera.orbit[1:] == (90, 2)
    stage.grab()


def test_the_picture_follows_the_run_with_its_ghost_and_its_fall(watch, seek, until):
    view, playhead = watch.stage.view, seek("J")
    run = watch.frame.runs[0]
    assert view.scene.pose.state == bicycles(run.snapshot)
    assert view.scene.ghost.state == bicycles(run.states[-1, 1])
    assert playhead.ride.event(playhead.moment).startswith(f"Relocated: back {run.steps[-1]['steps_back']} step")
    playhead = seek("E")
    assert playhead.ride.ending == FELL and playhead.ride.event(playhead.moment).startswith("Fell to the")
    until(lambda: view.scene.pose.toppled == 1)


def test_the_timeline_goes_through_the_episode_which_can_be_exported(watch, seek, user, until, dialogs, tmp_path):
    stage, ride = watch.stage, seek("E").ride
    timeline = stage.controls.timeline
    user.drag(timeline, [(timeline.width() - 20, 8), (timeline.width() // 2, 8)])
    user.press("Left", timeline)
    moment = stage.shows[0].playhead.moment
    assert moment == pytest.approx(len(ride) / 2 - 1, abs=1) and stage.view.scene.pose.state == ride.state(moment)
    user.click(stage.findChild(QToolButton, "replay_the_episode"))
    until(lambda: stage.shows[0].playhead.arrived)
    dialogs.choose(path := tmp_path / "ride.csv")
    next(action for action in watch.exports.menu.actions() if "trajectory" in action.text()).trigger()
    until(path.exists)
    assert [float(row["omega"]) for row in read_rows(path)] == list(bicycles(ride.snapshots).omega)
    seek(".")
    until(lambda: stage.shows[0].caption == "Training episode 2")


def test_training_flat_out_replays_whole_episodes_and_real_time_slows_it(watch, user, until):
    stage = watch.stage
    user.press("End", watch.controls.speed.slider)
    user.press("Space", stage)
    until(lambda: "replayed" in stage.shows[0].caption and stage.shows[0].playhead.moment > 5)
    assert stage.shows[0].playhead.ride.failed
    user.click(stage.findChild(QToolButton, "real_time"))
    until(lambda: watch.frame.speed == pytest.approx(100) and "replayed" not in stage.shows[0].caption)


def test_ride_it_yourself_and_the_left_arrow_steers_left(watch, user, until):
    stage = watch.stage
    user.click(stage.riders.ride)
    until(lambda: "Steer into the lean" in stage.shows[0].caption)
    assert stage.hasFocus() and not stage.views[1].isVisible()
    QTest.keyPress(stage, Qt.Key.Key_Left)
    until(lambda: stage.view.scene.pose.state.theta > 0.1)
    QTest.keyRelease(stage, Qt.Key.Key_Left)
    until(lambda: stage.shows[0].playhead.ride.actions[-1] == 4)
    assert stage.view.scene.pose.state.x_front < 0 and watch.frame.runs[0].actions == 0
    assert stage.controls.slow_motion.isChecked()
    user.press("Space", stage)
    until(lambda: not stage.shows[0].by_hand)
    assert stage.controls.real_time.isChecked()


def test_each_camera_gives_another_picture(watch, seek, user):
    stage = watch.stage
    if stage.graphics.problem:
        pytest.skip(stage.graphics.problem)
    seek(".")
    pictures = set()
    for key in "12345":
        user.press(key, stage)
        pictures.add(bytes((image := stage.picture()).constBits()[: image.sizeInBytes()]))
    assert len(pictures) == 5
    user.pick(stage.controls.camera, "Side")
    user.drag(stage.view, [(100, 200), (150, 200)])
    assert stage.controls.camera.currentText() == "Free" and stage.view.camera.orbit.bearing == 70


def test_the_slice_shows_the_runs_values_over_the_chosen_variables(watch, seek, user, until):
    panel = watch.stage.panel.slice
    seek("E")
    user.click(watch.stage.findChild(QToolButton, "what_it_has_learnt"))
    user.pick(panel.up, "Steer rate")
    until(lambda: panel.map.shown and panel.map.shown[0].up.variable == "theta_dot")
    run = Run(watch.frame.runs[0].condition)
    run.advance(watch.frame.runs[0].clock)
    user.press("Left", watch.stage.controls.timeline)
    state = watch.stage.shows[0].playhead.snapshot
    until(lambda: np.array_equal(panel.map.shown[0].around, state))
    shown, values = panel.map.shown
    expected = probes.action_values(run, np.array([state]))[0]
    assert expected.min() < 0 and list(values[shown.cell_of(state)]) == list(expected)
    panel.grab()


def test_without_opengl_there_is_a_2d_view_and_the_reason(open_bicycle, monkeypatch):
    monkeypatch.setattr(renderer.QOpenGLContext, "create", lambda context: False)
    stage = open_bicycle().stage
    assert stage.notice.isVisible() and "2D view, because" in stage.notice.text()
    assert stage.controls.camera.currentText() == "2D" and not stage.controls.camera.isEnabled()
    image = stage.view.grab().toImage()
    assert image.pixelColor(image.width() // 4, 4 * image.height() // 5).name() == "#666c78"

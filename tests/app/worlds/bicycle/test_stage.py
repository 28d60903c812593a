import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QToolButton

from reloclab.domains.bicycle.dynamics import FELL
from reloclab.domains.bicycle.physics import BicycleState
from reloclab.engine import probes
from reloclab.engine.run import Run
from reloclab.experiments.experimentfile import load_experiment
from reloclab_app.worlds.bicycle.scene import renderer
from reloclab_app.worlds.bicycle.view import before_after
from studies import read_rows

SHORT_LESSON = 'steps = 200_000\n[domain]\nkind = "bicycle"\n[test]\nevery = 200_000\n'


@pytest.fixture
def until(qtbot):
    return lambda condition: qtbot.waitUntil(lambda: bool(condition()), timeout=90_000)


@pytest.fixture
def open_bicycle(window, until, tmp_path, monkeypatch):
    (tmp_path / "lesson.toml").write_text(SHORT_LESSON)
    monkeypatch.setattr(before_after, "EXPERIMENT", str(tmp_path / "lesson.toml"))

    def open_bicycle():
        experiment = load_experiment("paper-bicycle")
        window.lab.open_experiment(experiment.changed(methods=experiment.methods[:2], steps=10**9), "paper-bicycle")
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
        return watch.stage.view.playhead

    return seek


def test_it_opens_on_a_rider_before_and_after_training_until_play(watch, user, until):
    stage = watch.stage
    until(lambda: "After 200,000 steps" in stage.view.caption and stage.before_view.playhead.moment)
    run = Run(load_experiment(before_after.EXPERIMENT).conditions()[0])
    for view in (stage.before_view, stage.view):
        rides = [run.play(episode).snapshots for episode in range(before_after.RIDES)]
        assert view.isVisible() and any(np.array_equal(view.playhead.ride.snapshots, ride) for ride in rides)
        run.advance()
    user.press("Space", stage)
    until(lambda: stage.view.caption == "Training episode 1")
    assert not stage.before_view.isVisible()


def test_the_picture_follows_the_run_with_its_ghost_and_its_fall(watch, seek, until):
    view, playhead = watch.stage.view, seek("J")
    run = watch.frame.runs[0]
    assert view.scene.pose.state == tuple(run.snapshot)
    assert view.scene.ghost.state == tuple(run.states[-1, 1])
    assert playhead.ride.event(playhead.moment).startswith(f"Relocated: back {run.steps[-1]['steps_back']} step")
    playhead = seek("E")
    assert playhead.ride.ending == FELL and playhead.ride.event(playhead.moment).startswith("Fell to the")
    until(lambda: view.scene.pose.toppled == 1)


def test_the_timeline_goes_through_the_episode_which_can_be_exported(watch, seek, user, until, dialogs, tmp_path):
    stage, ride = watch.stage, seek("E").ride
    timeline = stage.controls.timeline
    user.drag(timeline, [(timeline.width() - 20, 8), (timeline.width() // 2, 8)])
    user.press("Left", timeline)
    moment = stage.view.playhead.moment
    assert moment == pytest.approx(len(ride) / 2 - 1, abs=1) and stage.view.scene.pose.state == ride.state(moment)
    user.click(stage.findChild(QToolButton, "replay_the_episode"))
    until(lambda: stage.view.playhead.arrived)
    dialogs.choose(path := tmp_path / "ride.csv")
    next(action for action in watch.exports.menu.actions() if "pisode" in action.text()).trigger()
    until(path.exists)
    assert [float(row["omega"]) for row in read_rows(path)] == list(BicycleState(*ride.snapshots.T).omega)
    seek(".")
    until(lambda: stage.view.caption == "Training episode 2")


def test_training_flat_out_replays_whole_episodes_and_real_time_slows_it(watch, user, until):
    stage = watch.stage
    user.press("End", watch.controls.speed.slider)
    user.press("Space", stage)
    until(lambda: "replayed" in stage.view.caption and stage.view.playhead.moment > 5)
    assert stage.view.playhead.ride.failed
    user.click(stage.findChild(QToolButton, "real_time"))
    until(lambda: watch.frame.speed == pytest.approx(100) and "replayed" not in stage.view.caption)


def test_the_left_arrow_steers_left(watch, until):
    stage = watch.stage
    QTest.keyPress(stage, Qt.Key.Key_Left)
    until(lambda: stage.view.caption.startswith("You ride") and stage.view.scene.pose.state.theta > 0.1)
    QTest.keyRelease(stage, Qt.Key.Key_Left)
    until(lambda: stage.view.playhead.ride.actions[-1] == 4)
    assert stage.view.scene.pose.state.x_front < 0 and watch.frame.runs[0].actions == 0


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
    user.drag(stage.view, [(200, 200), (250, 200)])
    assert stage.controls.camera.currentText() == "Free" and stage.view.camera.orbit.bearing == 70


def test_the_slice_shows_the_runs_values_over_the_chosen_variables(watch, seek, user, until):
    panel = watch.stage.slice_panel
    seek("E")
    user.click(watch.stage.findChild(QToolButton, "policy_slice"))
    user.pick(panel.up, "Steer rate")
    until(lambda: panel.map.shown and panel.map.shown[0].up.variable == "theta_dot")
    run = Run(watch.frame.runs[0].condition)
    run.advance(watch.frame.runs[0].clock)
    user.press("Left", watch.stage.controls.timeline)
    state = watch.stage.view.scene.pose.state
    until(lambda: panel.map.shown[0].around == state)
    shown, values = panel.map.shown
    expected = probes.action_values(run, np.array([state]))[0]
    assert expected.min() < 0 and list(values[shown.up.bin_of(state), shown.across.bin_of(state)]) == list(expected)
    panel.grab()


def test_without_opengl_there_is_a_2d_view_and_the_reason(open_bicycle, monkeypatch):
    monkeypatch.setattr(renderer.QOpenGLContext, "create", lambda context: False)
    stage = open_bicycle().stage
    assert stage.notice.isVisible() and "2D view, because" in stage.notice.text()
    assert stage.controls.camera.currentText() == "2D" and not stage.controls.camera.isEnabled()
    image = stage.view.grab().toImage()
    assert image.pixelColor(image.width() // 4, image.height() // 3).name() == "#666c78"

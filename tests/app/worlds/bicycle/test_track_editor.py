import math

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QPushButton

from reloclab import Bicycle, Change, Run
from reloclab.domains.registry import load_world
from studies import read_rows

RIGHT = Qt.MouseButton.RightButton


@pytest.fixture
def page(window, user):
    window.show_workspace("map")
    user.menu(window, "File", "New", "New track")
    page = window.show_workspace("map").page
    page.canvas.look_at(QPointF(-10, 0), 7)
    return page


@pytest.fixture
def at(page):
    return lambda x, y: page.canvas.view.map(QPointF(x, y))


@pytest.fixture
def draw(page, user, at):
    def draw(*places):
        for place in places:
            user.click(page.canvas, at(*place))

    return draw


def near(*points):
    return pytest.approx(np.array(points), abs=0.25)


def test_draw_a_track_train_see_a_lap_and_export_it(window, lab, draw, user, until, dialogs, tmp_path):
    draw(*[(11 * math.cos(turn) - 11, 13 * math.sin(turn)) for turn in np.linspace(0, math.tau, 8, False)[1:]], (0, 0))
    world = lab.world
    assert world.closed and len(world.points) == 8 and not world.problems()
    watch = window.show_workspace("watch")
    stage = watch.stage
    user.press("End", watch.controls.speed.slider)
    user.press("Space", stage)
    until(lambda: watch.frame and watch.frame.runs[0].greedy and stage.shows[0].playhead.moment)

    def goes_past_the_line():
        """Until training ends, a newer ride can take the place of the one on show."""
        timeline, ride = stage.controls.timeline, stage.shows[0].playhead.ride
        past_the_line = np.searchsorted(ride.places.along, world.centre_line.length + 3) / len(ride)
        user.click(timeline, (round(7 + min(past_the_line, 1) * (timeline.width() - 14)), 8))
        shown = stage.shows[0].playhead
        return shown.ride.event(shown.moment) == "Lap 1 complete"

    until(lambda: watch.frame.finished)
    until(goes_past_the_line)
    playhead = stage.shows[0].playhead
    assert playhead.ride.event(playhead.moment) == "Lap 1 complete" and stage.view.scene.world == world
    dialogs.choose(path := tmp_path / "lap.csv")
    next(action for action in watch.exports.menu.actions() if "trajectory" in action.text()).trigger()
    until(path.exists)
    x, y, along = np.array(
        [[float(row[name]) for name in ("x_front", "y_front", "along")] for row in read_rows(path)]
    ).T
    assert abs(np.diff(np.unwrap(np.arctan2(y, x + 11))[[0, -1]])) > math.tau
    assert abs(np.hypot((x + 11) / 11, y / 13) - 1).max() < 2.2 / 11 and along[-1] > world.centre_line.length


def test_points_are_added_inserted_dragged_and_deleted_with_undo(page, lab, draw, user, at):
    draw((0, 10), (-10, 20))
    assert np.array(lab.world.points) == near((0, 0), (0, 10), (-10, 20))
    draw((0.5, 5))
    user.drag(page.canvas, [at(-10, 20), at(-15, 20), at(-20, 15)])
    assert np.array(lab.world.points) == near((0, 0), (0.5, 5), (0, 10), (-20, 15))
    assert page.preview.view.scene.world == lab.world
    user.click(page.canvas, at(0, 10), RIGHT)
    assert np.array(lab.world.points) == near((0, 0), (0.5, 5), (-20, 15))
    for _ in range(2):
        user.press("Ctrl+Z", page.canvas)
    assert np.array(page.canvas.world.points) == near((0, 0), (0.5, 5), (0, 10), (-10, 20))
    for _ in range(3):
        user.press("]", page.canvas)
        user.press("Del", page.canvas)
    assert lab.world == Bicycle()


def test_the_preview_follows_a_drag_which_escape_drops(page, lab, draw, user, at):
    draw((0, 10), (-10, 20))
    before = lab.world
    QTest.mousePress(page.canvas, Qt.MouseButton.LeftButton, pos=at(0, 10).toPoint())
    QTest.mouseMove(page.canvas, at(8, 10).toPoint())
    assert np.array(page.preview.view.scene.world.points[1]) == near(8, 10) and lab.world == before
    user.press("Esc", page.canvas)
    QTest.mouseRelease(page.canvas, Qt.MouseButton.LeftButton, pos=at(8, 10).toPoint())
    assert lab.world == page.canvas.world == before


def test_the_keyboard_alone_draws_a_loop(page, lab, user):
    for key in ("A", "A", "Left", "Left", "C", "R"):
        user.press(key, page.canvas)
    assert (lab.world.points, lab.world.closed) == (((0, 0), (-2, 31), (0, 16)), True)


def test_panning_and_zooming_keep_the_ground_under_the_pointer(page, lab, user, at):
    user.drag(page.canvas, [(50, 50), (70, 60), (90, 80)])
    assert page.canvas.camera[0].toTuple() == pytest.approx((-10 - 40 / 7, 30 / 7)) and not lab.world.points
    pixel = at(-20, 5).toPoint()
    user.wheel(page.canvas, 3, pixel)
    assert page.canvas.camera[1] > 10 and (at(-20, 5).toPoint() - pixel).manhattanLength() <= 2
    state = page.view_state()
    user.press("Ctrl+0", page.canvas)
    assert page.view_state() != state
    page.set_view_state(state)
    assert page.view_state() == state


def test_a_check_leads_to_the_tight_bend(page, draw, user, until):
    draw((0, 16), (0, 20), (-4, 20), (-4, 16), (-5, 0))
    until(lambda: page.checks.problems and page.checks.problems == page.canvas.world.problems())
    assert "too tight to ride" in page.checks.problems[0].message
    user.click(next(button for button in page.checks.findChildren(QPushButton) if not button.isHidden()))
    assert math.dist(page.canvas.camera[0].toTuple(), (-2.5, 20)) < 4
    assert page.preview.along == pytest.approx(17, abs=5)


def test_a_timed_change_has_a_track_of_its_own(window, page, lab, user):
    user.click(page.ready_made.buttons["oval"])
    lab.edit("Add a change", lab.experiment.changed(changes=[Change(1000, Bicycle())]))
    lab.show_version(1)
    user.click(page.ready_made.buttons["slalom"])
    assert list(lab.versions) == [load_world("oval"), load_world("slalom")]
    run = Run(lab.experiment.conditions()[0])
    run.advance(1500)
    assert run.domain == load_world("slalom") and run.domain.playable(run.snapshot[None])[0]


def test_an_unsaved_track_is_recovered_after_a_crash(window, lab, draw, launch, dialogs):
    draw((0, 10), (-10, 20))
    window.keeper.keep_now()
    window.keeper.shut_down()
    dialogs.press("Recover")
    assert launch().lab.world == lab.world != Bicycle()


def test_ready_made_and_random_tracks_keep_the_width_and_are_saved(window, page, lab, user, dialogs, tmp_path):
    user.enter(page.form.field("lane_width"), "3")
    user.click(page.ready_made.buttons["slalom"])
    assert lab.world == load_world("slalom").changed(lane_width=3)
    user.click(page.ready_made.another)
    user.enter(page.ready_made.recipe.field("seed"), "7")
    assert lab.world == Bicycle.from_table({"generate": "track", "seed": 7, "lane_width": 3})
    dialogs.choose(path := tmp_path / "mine.toml")
    user.menu(window, "File", "Save a part", "The world alone")
    assert load_world(path) == lab.world and 'kind = "track"' in path.read_text()

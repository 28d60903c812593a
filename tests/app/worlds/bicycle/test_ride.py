import numpy as np
import pytest
from PySide6.QtCore import Qt

from reloclab.domains.bicycle.dynamics import FELL, LEFT_LANE
from reloclab.domains.bicycle.physics import STRIDE, WHEELBASE
from reloclab.domains.bicycle.world import Bicycle
from reloclab.domains.registry import load_world
from reloclab.engine.episode import Episode
from reloclab_app.worlds.bicycle.view.gauges import action_readings, wall_readings
from reloclab_app.worlds.bicycle.view.playback import REAL_TIME, Driving
from reloclab_app.worlds.bicycle.view.ride import Playhead, Ride
from reloclab_app.worlds.bicycle.view.slicing import Axis, Slice

WORLD = Bicycle()
START = WORLD.dynamics().start(0)


def at(*strides, **changes):
    states = [START._replace(y_back=n * STRIDE, y_front=WHEELBASE + n * STRIDE, **changes) for n in strides]
    return np.array([Ride.still(WORLD, state).snapshots[0] for state in states])


def test_a_relocation_winds_the_time_back_and_leaves_a_ghost():
    ride = Ride(WORLD, at(0, 1, 2, 1, 2), np.full(4, 4), at(1, 2, 3, 2), np.array([0, 0, 2, 0]))
    assert [ride.time(moment) for moment in range(5)] == [
        (0, True),
        (0.01, True),
        (0.02, True),
        (0.01, True),
        (0.02, True),
    ]
    assert Playhead(ride, 2).scene("red").ghost is None
    assert Playhead(ride, 3).scene("red").ghost.state.y_back == 3 * STRIDE
    assert ride.event(3) == "Relocated: back 2 steps"
    # The trail never joins the two ends of the jump.
    assert np.diff(ride.trails(4)[:, :, 1, 1]) == pytest.approx(STRIDE)


def test_time_is_an_estimate_where_the_start_is_no_longer_recorded():
    ride = Ride.unbroken(WORLD, at(500, 501, omega=-0.21), np.array([4]), FELL)
    assert ride.event(1) == "Fell to the right after about 5.01 s"


def test_only_a_fall_topples_the_bicycle():
    def last_scene(ending):
        return Playhead(
            Ride.unbroken(WORLD, at(0, 1, omega=0.21, x_front=-2.01), np.array([4]), ending), 1, overtime=9
        ).scene("red")

    assert last_scene(FELL).pose.tilt > 1.2 and not last_scene(FELL).crossed
    assert last_scene(LEFT_LANE).pose.tilt == 0.21 and last_scene(LEFT_LANE).crossed == -1


def test_the_gauges_read_the_action_and_the_lane():
    # Heading 30° to the right, 0.2 m from the right edge: 15 steps away.
    ride = Ride.unbroken(WORLD, at(0, 1, x_front=1.8, sin_psi=-0.5, cos_psi=0.866), np.array([6]))
    assert [text for _, text, _ in action_readings(ride, 1)] == ["← 2 N·m", "2 cm →"]
    assert [text for _, text, _ in wall_readings(ride, 1)] == ["nearing", "right"]


@pytest.mark.parametrize("world", [WORLD, load_world("oval")], ids=["straight", "oval"])
def test_a_slice_has_one_cell_for_each_of_the_learners_bins(world):
    start, dynamics = Ride.still(world).snapshots[0], world.dynamics()
    wanted = Slice(world, Axis.of("omega", world), Axis.of("theta_dot", world), start)
    seen = world.observed_columns([dynamics.observe(dynamics.restore(row)) for row in wanted.snapshots()])
    expected = [(up, across) for up in range(4) for across in range(6)]
    assert list(zip(seen["theta_dot_bin"], seen["omega_bin"], strict=True)) == expected
    assert [wanted.cell_of(row) for row in wanted.snapshots()] == expected
    wanted = Slice(world, Axis.of("offset", world), Axis.of("heading_error", world), start)
    assert [wanted.cell_of(row) for row in wanted.snapshots()] == [divmod(cell, 6) for cell in range(36)]


@pytest.mark.parametrize("across", [(), (Qt.Key.Key_Left,), (Qt.Key.Key_Right,)])
@pytest.mark.parametrize("weight", [(), (Qt.Key.Key_Up,), (Qt.Key.Key_Down,)])
def test_whatever_keys_a_newcomer_holds_the_ride_lasts_five_seconds(across, weight):
    driving = Driving(WORLD, Episode(WORLD, 1))
    driving.held = frozenset(across + weight)
    for _ in range(150):
        driving.tick(1 / 30, REAL_TIME)
    assert len(driving.playhead.ride) > 30 and not driving.playhead.ride.ending
    for _ in range(600):
        driving.tick(1 / 30, REAL_TIME)
    assert driving.playhead.ride.failed

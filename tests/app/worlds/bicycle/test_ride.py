import numpy as np
import pytest

from reloclab.domains.bicycle.dynamics import FELL, LEFT_LANE
from reloclab.domains.bicycle.physics import STRIDE, BicycleState
from reloclab.domains.bicycle.world import BINS, Bicycle
from reloclab_app.worlds.bicycle.view.gauges import action_readings, wall_readings
from reloclab_app.worlds.bicycle.view.ride import Playhead, Ride
from reloclab_app.worlds.bicycle.view.slicing import Axis, Slice

WORLD = Bicycle()
START = WORLD.dynamics().start(0)


def at(*strides, **changes):
    return np.array([START._replace(y_back=n * STRIDE, **changes) for n in strides])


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
    # The track never joins the two ends of the jump.
    assert np.diff(ride.tracks(4)[:, :, 1, 1]) == pytest.approx(STRIDE)


def test_time_is_an_estimate_where_the_start_is_no_longer_recorded():
    ride = Ride.unbroken(WORLD, at(500, 501, omega=-0.21), np.array([4]), FELL)
    assert ride.event(1) == "Fell to the right after about 5.01 s"


def test_only_a_fall_topples_the_bicycle():
    def last_scene(ending):
        return Playhead(Ride.unbroken(WORLD, at(0, 1, omega=0.21), np.array([4]), ending), 1, overtime=9).scene("red")

    assert last_scene(FELL).pose.tilt > 1.2 and not last_scene(FELL).left_lane
    assert last_scene(LEFT_LANE).pose.tilt == 0.21 and last_scene(LEFT_LANE).left_lane


def test_the_gauges_read_the_action_and_the_lane():
    # Heading 30° to the right, 0.2 m from the right edge: 15 steps away.
    ride = Ride.unbroken(WORLD, at(0, 1, x_front=1.8, sin_psi=-0.5, cos_psi=0.866), np.array([6]))
    assert [text for _, text, _ in action_readings(ride, 1)] == ["← 2 N·m", "2 cm →"]
    assert [text for _, text, _ in wall_readings(ride, 1)] == ["nearing", "right"]


def test_a_slice_has_one_cell_for_each_of_the_learners_bins():
    wanted = Slice(Axis.of("omega", WORLD), Axis.of("theta_dot", WORLD), START)
    states = [BicycleState(*row) for row in wanted.snapshots().tolist()]
    seen = [
        dict(zip(BINS, np.unravel_index(WORLD.dynamics().observe(s), tuple(BINS.values())), strict=True))
        for s in states
    ]
    expected = [(up, across) for up in range(4) for across in range(6)]
    assert [(bins["theta_dot"], bins["omega"]) for bins in seen] == expected
    assert [(wanted.up.bin_of(state), wanted.across.bin_of(state)) for state in states] == expected

import math
import pickle

import numpy as np
import pytest
from scipy.interpolate import CubicSpline
from scipy.spatial import KDTree

from reloclab import Bicycle, Experiment, InputError, Method, Run
from reloclab.domains.bicycle.dynamics import LEFT_LANE
from reloclab.domains.bicycle.physics import STRIDE, WHEELBASE
from reloclab.domains.bicycle.world import bicycles
from reloclab.domains.registry import load_world, save_world
from reloclab.engine.episode import Episode

FIGURE_OF_EIGHT = [[20 * math.sin(2 * a), 40 * math.sin(a)] for a in np.linspace(0.3, 0.3 + math.tau, 16, False)]


class Geometry:
    """The centre line as very many points, each found by looking among them all."""

    def __init__(self, world):
        corners = np.array(world.points + world.points[:1] * world.closed)
        chords = np.append(0, np.cumsum(np.linalg.norm(np.diff(corners, axis=0), axis=1)))
        spline = CubicSpline(chords, corners, bc_type="periodic" if world.closed else "natural")
        wanted = np.arange(0, chords[-1], 0.002) if world.closed else np.arange(-30, chords[-1] + 90, 0.002)
        within = np.clip(wanted, 0, chords[-1])
        self.tangents = spline(within, 1) / np.linalg.norm(spline(within, 1), axis=1)[:, None]
        self.places = spline(within) + (wanted - within)[:, None] * self.tangents
        self.tree = KDTree(self.places, leafsize=64)

    def locate(self, points):
        """The offset to the right, and the lane's direction."""
        nearest = self.tree.query(points)[1]
        (x, y), tangent = (points - self.places[nearest]).T, self.tangents[nearest]
        return x * tangent[:, 1] - y * tangent[:, 0], tangent


def ride(world, steps, weave=0.0, seed=0):
    """A rider who steers into the lean, and leans towards a line that weaves across the lane."""
    episode, half = Episode(world, seed), world.lane_width / 2
    dynamics, snapshots, observed = world.dynamics(), [], []
    while len(snapshots) < steps and not episode.ending:
        theta, theta_dot, omega, omega_dot, heading, offset = dynamics.variables(dynamics.restore(episode.snapshot))
        aim = weave * half * math.sin(len(snapshots) / 300 + seed)
        lean = np.clip(0.05 * (offset - aim) - 0.63 * heading, -0.16, 0.16)
        steer = np.clip(5.4 * omega - 4.6 * lean + 4.7 * omega_dot, -0.7, 0.7)
        episode.step(7 if steer > theta + 0.26 * theta_dot else 1)
        snapshots.append(episode.snapshot.copy())
        observed.append(episode.observation)
    return np.array(snapshots), np.array(observed), episode.ending


@pytest.mark.parametrize("seed", range(8))
def test_the_offset_and_what_the_learner_sees_agree_with_plain_geometry(seed):
    recipe = {"generate": "track", "seed": seed, "closed": seed % 2 == 0, "radius": (6, 10)[seed // 2 % 2]}
    world = Bicycle.from_table(recipe | {"lane_width": (4, 2.5)[seed // 4]})
    turn = np.exp(1j * seed)
    moved = np.array(world.points) @ (1, 1j) * turn + 100 * seed
    world = world.changed(points=np.column_stack([moved.real, moved.imag]))
    geometry, half = Geometry(world), world.lane_width / 2
    rides = [ride(world, 1200, weave, 3 * seed + each) for each, weave in enumerate((0.7, 2.5, -4.0))]
    for snapshots, _, ending in rides:
        state = bicycles(snapshots)
        outside = abs(geometry.locate(np.column_stack([state.x_front, state.y_front]))[0]) - half
        assert outside[:-1].max() < 5e-4
        assert outside[-1] > -5e-4 if ending == LEFT_LANE else ending or outside[-1] < 5e-4
    snapshots, observed = (np.concatenate([each[part][:-1:3] for each in rides]) for part in (0, 1))
    state, place = bicycles(snapshots), world.lane_places(snapshots)
    front, ahead = np.column_stack([state.x_front, state.y_front]), np.column_stack([-state.sin_psi, state.cos_psi])
    offset, tangent = geometry.locate(front)
    np.testing.assert_allclose(place.offset, offset, atol=5e-4)
    np.testing.assert_allclose(place.heading_error, np.angle(ahead @ (1, 1j) / (tangent @ (1, 1j))), atol=2e-3)
    np.testing.assert_allclose(world.centre_line.at(place.along, place.offset), front, atol=2e-3)

    beyond = np.array([abs(geometry.locate(front + step * STRIDE * ahead)[0]) - half for step in range(1, 31)])
    near, nearing = beyond[:5].max(0), beyond.max(0)
    clear = (abs(near) > 2e-3) & (abs(nearing) > 2e-3) & (abs(offset) > 5e-4)
    seen = world.observed_columns(observed)
    assert clear.mean() > 0.9
    assert set(seen["distance_bin"]) >= {1, 2}
    np.testing.assert_array_equal(seen["distance_bin"][clear], ((near < 0).astype(int) + (nearing < 0))[clear])
    np.testing.assert_array_equal(seen["wall_bin"][clear], ((offset >= 0) == ((ahead * tangent).sum(1) >= 0))[clear])


@pytest.mark.parametrize(("radius", "margin"), [(8, 5e-4), (5, 2e-3)])
def test_d_agrees_with_plain_geometry_for_paths_that_end_at_an_edge_in_either_direction(radius, margin):
    world, random = Bicycle.from_table({"generate": "track", "radius": radius}), np.random.default_rng(radius)
    geometry, line, dynamics, start = Geometry(world), world.centre_line, world.dynamics(), Episode(world).snapshot
    along, side = random.uniform(0, line.length, 400), random.choice([-1, 1], 400)
    error = side * random.uniform(-0.5, -0.2, 400)
    error = np.where(random.random(400) < 0.5, error, math.pi - error)
    heading = line.heading(along) + error
    ahead = np.column_stack([-np.sin(heading), np.cos(heading)])
    beyond = random.choice([-margin, margin], 400)
    front = line.at(along, side * (2 + beyond)) - 30 * STRIDE * ahead
    offset, stations = geometry.locate(front)[0], line.stations(0.002)
    along = stations[KDTree(line.at(stations)).query(front)[1]]
    along += line.seen_from(along, *front.T).imag
    places = zip(along, offset, heading - line.heading(along), strict=True)
    seen = np.array([dynamics.observe(dynamics.restore(world.put(start, *place))) for place in places])
    np.testing.assert_array_equal(world.observed_columns(seen)["distance_bin"], 1 + (beyond < 0))


@pytest.mark.parametrize(("offset", "error", "distance"), [(-1.99, 0.07, 1), (-1.98, 0.07, 2), (-1.99, -0.07, 2)])
def test_a_path_that_cuts_the_inner_edge_and_comes_back_has_left_the_lane(offset, error, distance):
    # Its nearest to the middle is 6.01 cos 0.07 = 5.995 m, and after 30 steps it is 6.01 m away again.
    angles = np.linspace(0, math.tau, 60, False)
    world = Bicycle(points=8 * np.column_stack([np.cos(angles), np.sin(angles)]), closed=True)
    dynamics = world.dynamics()
    state = dynamics.restore(world.put(Episode(world).snapshot, 10.0, offset, error))
    assert world.observed_columns(dynamics.observe(state))["distance_bin"] == distance


def test_the_rider_starts_at_the_first_point_heading_along_the_lane():
    state = bicycles(Episode(Bicycle(points=[[5, 7], [-25, 7]])).snapshot)
    assert (state.x_back, state.y_back, state.x_front, state.y_front) == pytest.approx((5, 7, 5 - WHEELBASE, 7))


def test_a_straight_track_is_the_straight_lane_even_past_its_end():
    curves = []
    for world in (Bicycle(), Bicycle(points=[[0, 0], [0, 2]])):
        run = Run(Experiment(domain=world, methods=[Method(name="Plain")], steps=50_000).conditions()[0])
        run.advance()
        curves.append(run.curve["performance"])
    np.testing.assert_array_equal(*curves)


def test_a_rider_laps_a_figure_of_eight_without_skipping_at_the_crossing():
    world = Bicycle(points=FIGURE_OF_EIGHT, closed=True)
    snapshots, _, ending = ride(world, 10_000)
    along = world.lane_places(snapshots).along
    assert not ending
    assert along[-1] > world.centre_line.length
    assert 0.5 * STRIDE < np.diff(along).min() < np.diff(along).max() < 1.5 * STRIDE


@pytest.mark.parametrize("points", [[[0, 0], [0, 6], [0, 3]], [[0, 0], [0, 6], [1, 6], [1, 0]]])
def test_riding_straight_on_where_the_lane_turns_back_leaves_it(points):
    world = Bicycle(points=points)
    dynamics, start = world.dynamics(), Episode(world).snapshot
    state, bicycle = dynamics.restore(start), bicycles(start)
    while abs(state.offset) <= 2 and bicycle.y_front < 12:
        bicycle = bicycle._replace(y_front=bicycle.y_front + STRIDE)
        state = dynamics.placed(bicycle, state)
    assert bicycle.y_front < 9.5


def test_a_run_carries_on_through_changes_of_lane():
    experiment = Experiment(domain=Bicycle(), methods=[Method(name="Bored", when="bored")], steps=50_000)
    run = Run(experiment.conditions()[0], watched=True)
    for world in (load_world("oval"), Bicycle(points=[[50, 0], [60, 0]]), Bicycle()):
        run.advance(3000)
        learnt = run.q.copy()
        run.change(experiment.changed(domain=world).conditions()[0])
        assert world.playable(run.snapshot[None])[0]
        np.testing.assert_array_equal(run.q, learnt)
        run.advance(300)
        assert world.playable(run.recorder.recent()[1][-250:, 0]).all()


def test_a_rider_stays_on_a_lane_that_has_only_widened():
    oval = load_world("oval")
    snapshots = ride(oval, 4000)[0]
    assert oval.changed(lane_width=6).playable(snapshots).all()
    assert not oval.changed(points=np.add(oval.points, (0, 60))).playable(snapshots).any()


@pytest.mark.parametrize("name", Bicycle.built_in())
def test_the_ready_made_tracks_pass_the_checks_and_survive_saving(name, tmp_path):
    world = load_world(name)
    save_world(world, tmp_path / "track.toml")
    assert load_world(tmp_path / "track.toml") == world == pickle.loads(pickle.dumps(world))
    assert not world.problems()
    assert world.centre_line.tightest_radius >= 8


def test_a_track_file_of_format_2(tmp_path):
    text = 'format = 2\r\nKind = "Track"\r\nPoints = [[0, 0], [0, 20], [0, 20], [8.5, 40], [0, 0]]\r\nclosed = true'
    (tmp_path / "track.toml").write_text(text, "utf-8-sig")
    world = load_world(tmp_path / "track.toml")
    assert (world.corners, world.lane_width, world.file_format) == (((0, 0), (0, 20), (8.5, 40)), 4, 2)


def test_the_straight_lane_is_written_as_before():
    assert (Bicycle().to_table(), Bicycle().file_format) == ({"kind": "bicycle", "lane_width": 4, "gamma": 0.999}, 1)


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ({"points": [[0, 0]]}, "needs 2 or more"),
        ({"points": [[0, 0], [0, 9]], "closed": True}, "needs 3 or more"),
        ({"closed": True}, "needs 3 or more"),
        ({"points": [[0, 0], [1, 2, 3]]}, "point 2 must be two numbers"),
        ({"points": [[0, 0], [True, "2"]]}, "point 2 must be two numbers"),
        ({"points": "0,0"}, "must be a list"),
        ({"points": [[0, 0], [0, math.nan]]}, "point 2 must be within"),
        ({"points": [[0, 0], [0, 0.001], [0, 9]]}, "within a centimetre"),
        ({"points": [[0, 0], [0, 30_000]]}, "at most 20,000 m"),
        ({"points": [[0, y] for y in range(6000)]}, "at most 5,000 points"),
        ({"generate": "maze"}, 'generate = "track"'),
    ],
)
def test_bad_tracks_are_refused_with_the_cause(table, cause):
    with pytest.raises(InputError, match=cause):
        Bicycle.from_table(table)


def circle(radius, **settings):
    angles = np.linspace(0, math.tau, 24, False)
    return Bicycle(points=radius * np.column_stack([np.cos(angles), np.sin(angles)]), closed=True, **settings)


def test_the_checks_point_at_tight_bends():
    assert not circle(4.2).problems()
    assert "radius of 3.7 m, is too tight" in circle(3.7).problems()[0].message
    assert "inner edge touches" in circle(6, lane_width=13).problems()[0].message
    (kink,) = Bicycle(points=[[0, 0], [0, 10], [0, 17], [0, 19], [1, 20], [3, 20], [10, 20]]).problems()
    assert math.dist(kink.places[0], (0.5, 19.5)) < 1.5


def test_the_checks_point_at_a_lane_that_crosses_or_touches_itself():
    for width in (4, 0.1):
        (crossing,) = Bicycle(points=FIGURE_OF_EIGHT, closed=True, lane_width=width).problems()
        assert crossing.message == "The lane crosses itself at (0, 0)."
    angles = np.linspace(0, math.tau, 40, False)
    waisted = np.column_stack([np.sin(angles) * (2.5 + 30 * np.cos(angles) ** 2), 40 * np.cos(angles)])
    assert not Bicycle(points=waisted, closed=True, lane_width=4.8).problems()
    (touch,) = Bicycle(points=waisted, closed=True, lane_width=5.2).problems()
    assert "touches" in touch.message


def test_the_generator_follows_its_seed():
    first, again, other = (Bicycle.from_table({"generate": "track", "seed": seed}) for seed in (5, 5, 6))
    assert first == again != other
    assert 8 <= first.centre_line.tightest_radius < 9

"""The Bicycle domain: its lane, its files and its words."""

import math
from collections.abc import Callable, Mapping
from itertools import groupby, pairwise
from numbers import Real
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
from pydantic import BeforeValidator, model_validator

from reloclab.compiling import Array
from reloclab.domains.bicycle.centre_line import CentreLine, Points, straight_line, trace
from reloclab.domains.bicycle.checks import check_track
from reloclab.domains.bicycle.dynamics import BINS, FELL, LEFT_LANE, BicycleDynamics, controls
from reloclab.domains.bicycle.generator import Recipe
from reloclab.domains.bicycle.physics import FALLEN_TILT, HANDLEBAR_LIMIT, TIME_STEP, WHEELBASE, BicycleState
from reloclab.domains.bicycle.picture import draw_lane
from reloclab.domains.bicycle.track_dynamics import TrackDynamics, Tracking, TrackState, settle, track_dynamics
from reloclab.domains.domain import Domain, Measure, Problem, Suggestion, Variable, discount_setting
from reloclab.domains.pictures import Axes
from reloclab.errors import InputError, never
from reloclab.numbers import format_fixed, format_number
from reloclab.settings import Settings, setting
from reloclab_resources import built_in

MOST_POINTS, LONGEST_TRACK, FARTHEST_POINT, CLOSEST_POINTS = 5000, 20_000, 1e6, 0.01
_FIELDS = len(BicycleState._fields)


class LanePlace(NamedTuple):
    """Where the front tyre is, for each of some states."""

    along: Array
    """Metres from the start. They go on adding up, lap after lap."""
    offset: Array
    """Metres to the right of the centre line."""
    heading_error: Array
    """Radians to the left of the lane's direction."""


def _read_points(given: Any) -> Points | None:
    """A point that is given twice in a row counts once."""
    given = given.tolist() if isinstance(given, np.ndarray) else given
    if given is None:
        return None
    if not isinstance(given, list | tuple):
        raise InputError(f"must be a list of [x, y] in metres, such as [[0, 0], [0, 20]], not {given!r:.60}")
    if len(given) > MOST_POINTS:
        raise InputError(f"a track has at most {MOST_POINTS:,} points, not {len(given):,}")
    for number, point in enumerate(given, 1):
        is_pair = isinstance(point, list | tuple | np.ndarray) and len(point) == 2
        if not is_pair or any(isinstance(value, bool) or not isinstance(value, Real) for value in point):
            raise InputError(f"point {number} must be two numbers, [x, y], not {point!r:.60}")
        if not all(abs(value) <= FARTHEST_POINT for value in point):
            raise InputError(f"point {number} must be within {format_number(FARTHEST_POINT)} m of [0, 0]")
    return tuple(point for point, _ in groupby((float(x) + 0.0, float(y) + 0.0) for x, y in given))


class Bicycle(Settings, Domain):
    """A rider must keep a bicycle upright and in its lane, by turning the handlebars and shifting their weight."""

    lane_width: float = setting(4.0, "Lane width (m)", "The width of the lane in metres.", gt=0, le=1e6)
    gamma: float = discount_setting(0.999)
    points: Annotated[Points | None, BeforeValidator(_read_points)] = None
    """The lane's centre passes through these. Without any, it is the paper's straight lane."""
    closed: bool = False

    kind: ClassVar[str] = "bicycle"
    file_kind: ClassVar[str] = "track"
    title: ClassVar[str] = "Bicycle"
    default_reading: ClassVar[Literal["literal", "fitted"]] = "literal"
    measures: ClassVar[tuple[Measure, ...]] = ("successful_steps", "return")
    seconds_per_step: ClassVar[float | None] = TIME_STEP

    @model_validator(mode="after")
    def _check_points(self) -> Self:
        if self.points is None and not self.closed:
            return self
        points, fewest = self.corners, 2 + self.closed
        if len(points) < fewest:
            raise InputError(f"points: {'a closed' if self.closed else 'an open'} track needs {fewest} or more")
        chords = [math.dist(*pair) for pair in pairwise(points + points[:1] * self.closed)]
        if min(chords) < CLOSEST_POINTS:
            x, y = map(format_number, points[chords.index(min(chords))])
            raise InputError(f"points: the point at ({x}, {y}) is within a centimetre of the next")
        if sum(chords) > LONGEST_TRACK:
            raise InputError(f"points: a track is at most {LONGEST_TRACK:,} m long, not {format_number(sum(chords))}")
        return self

    @property
    def corners(self) -> Points:
        """The points, less a last one that only repeats the first of a loop."""
        points = self.points or ()
        return points[:-1] if self.closed and points[:1] == points[-1:] else points

    @property
    def centre_line(self) -> CentreLine:
        return trace(self.corners, self.closed) if self.points else straight_line()

    @property
    def discount(self) -> float:
        return self.gamma

    @property
    def state_count(self) -> int:
        return math.prod(BINS.values())

    @property
    def action_names(self) -> tuple[str, ...]:
        steering, weight = ("steer right", "no steering", "steer left"), ("right", "centred", "left")
        return tuple(f"{torque}, weight {shift}" for torque in steering for shift in weight)

    @property
    def variables(self) -> tuple[Variable, ...]:
        """The heading error is the sine of the angle between the bicycle and the lane."""
        limits = {"theta": HANDLEBAR_LIMIT, "theta_dot": 6.0, "omega": FALLEN_TILT, "omega_dot": 0.75}
        limits |= {"heading_error": 1.0, "offset": self.lane_width / 2}
        return tuple(Variable(name, -limit, limit) for name, limit in limits.items())

    def dynamics(self) -> BicycleDynamics | TrackDynamics:
        half_lane = self.lane_width / 2
        return track_dynamics(self.corners, self.closed, half_lane) if self.points else BicycleDynamics(half_lane)

    def new_snapshots(self, count: int) -> Array:
        """The straight lane leaves a track's columns unused, so that a run can go from one to the other."""
        return np.zeros((count, len(TrackState._fields)))

    def lane_places(self, snapshots: Array) -> LanePlace:
        state = bicycles(snapshots)
        if not self.points:
            return LanePlace(state.y_front, state.x_front, np.arctan2(state.sin_psi, state.cos_psi))
        tracking, line = _trackings(snapshots), self.centre_line
        sample = (tracking.row - 1) * line.spacing
        beyond = line.seen_from(sample, state.x_front, state.y_front).imag
        beyond /= np.maximum(1 + line.curvature(sample) * tracking.offset, 0.125)
        heading_error = np.arctan2(tracking.sine, tracking.cosine)
        return LanePlace(tracking.lapped + sample + beyond, tracking.offset, heading_error)

    def put(self, snapshot: Array, along: float, offset: float, heading_error: float) -> Array:
        """The same lean and steering, at another place in the lane."""
        line, dynamics, placed = self.centre_line, self.dynamics(), self.new_snapshots(1)[0]
        (x, y), heading = line.at(along, offset).tolist(), float(line.heading(along)) + heading_error
        sine, cosine = math.sin(heading), math.cos(heading)
        back = {"x_back": x + WHEELBASE * sine, "y_back": y - WHEELBASE * cosine}
        state = bicycles(snapshot)._replace(x_front=x, y_front=y, sin_psi=sine, cos_psi=cosine, **back)
        if isinstance(dynamics, TrackDynamics):
            state = settle(dynamics, state, float(line.row_near(along)))
        placed[: len(state)] = state
        return np.asarray(placed)

    def playable(self, snapshots: Array) -> Array:
        """On a track, the lane must still be about where it was: a rider is never sought along the whole of it."""
        state, line = bicycles(snapshots), self.centre_line
        if not self.points:
            return np.asarray(abs(state.x_front) <= self.lane_width / 2)
        row = _trackings(snapshots).row
        seen = line.seen_from((row - 1) * line.spacing, state.x_front, state.y_front)
        before_start, past_end = (row == 0) & (seen.imag < 0), (row == len(line.samples) - 1) & (seen.imag > 0)
        beside = (abs(seen.imag) < 0.5) | (not self.closed) & (before_start | past_end)
        has_tracking = snapshots[:, _FIELDS:].any(1) & (row < len(line.samples))
        return np.asarray(has_tracking & beside & (abs(seen.real) <= self.lane_width / 2))

    @classmethod
    def from_table(cls, table: dict[str, Any], folder: Path = Path()) -> Self:
        """`generate = "track"` and a `seed` stand for points."""
        table = dict(table)
        if "generate" in table:
            if (kind := str(table.pop("generate")).strip().lower()) != cls.file_kind or "points" in table:
                raise InputError(f'generate: give either "points" or generate = "track", not "{kind}"')
            if table.keys() & {"width", "height"}:
                raise InputError('a random track has no "width" or "height". Its size follows from its "radius"')
            recipe = Recipe.parse({key: table.pop(key) for key in Recipe.model_fields if key in table})
            table |= {"points": recipe.points(), "closed": recipe.closed}
        return cls.parse(table)

    def to_table(self) -> dict[str, Any]:
        track = {"closed": self.closed, "points": [list(point) for point in self.points]} if self.points else {}
        return {"kind": self.kind, "lane_width": self.lane_width, "gamma": self.gamma} | track

    @classmethod
    def built_in(cls) -> Mapping[str, Path]:
        return built_in("tracks")

    @classmethod
    def generators(cls) -> dict[str, dict[str, Any]]:
        return {
            title: {"generate": cls.file_kind, "closed": closed, "radius": Recipe().radius}
            for title, closed in (("Circuit", True), ("Winding road", False))
        }

    @property
    def file_format(self) -> int:
        return 2 if self.points else 1

    def suggestion(self) -> Suggestion:
        """The paper's rates. None make its table master the lane within a budget that anyone would wait for."""
        return Suggestion(alpha=0.2, epsilon=0.1, steps=1_000_000, learner="cross_entropy")

    def problems(self, cancelled: Callable[[], bool] = never) -> list[Problem]:
        return check_track(self.centre_line, self.lane_width) if self.points else []

    @property
    def ending_names(self) -> Mapping[int, str]:
        return {FELL: "fell", LEFT_LANE: "left the lane"}

    def describe_state(self, snapshot: Array) -> str:
        lean = math.degrees(bicycles(snapshot).omega)
        return (
            f"a lean of {format_fixed(abs(lean), 2)}° to the {'left' if lean > 0 else 'right'}" if lean else "upright"
        )

    def draw(self, axes: Axes, q: Array | None = None) -> bool:
        return q is None and draw_lane(axes, self.centre_line, self.lane_width)

    def state_columns(self, snapshots: Array) -> dict[str, Array]:
        state, place = bicycles(snapshots), self.lane_places(snapshots)
        columns = dict(zip(BicycleState._fields[:9], state, strict=False))
        columns |= {"psi": np.arctan2(state.sin_psi, state.cos_psi), "along": place.along, "offset": place.offset}
        return columns | {"heading_error": place.heading_error}

    def observed_columns(self, states: Array) -> dict[str, Array]:
        bins = np.unravel_index(states, tuple(BINS.values()))
        return {f"{name}_bin": column for name, column in zip(BINS, bins, strict=True)}

    def action_columns(self, actions: Array) -> dict[str, Array]:
        torque, displacement = np.array([controls(action) for action in range(len(self.action_names))])[actions].T
        return {"torque": torque, "displacement": displacement}


def bicycles(snapshots: Array) -> Any:
    """A `BicycleState` whose fields hold a number for each row."""
    return BicycleState(*snapshots.T[:_FIELDS])


def _trackings(snapshots: Array) -> Any:
    return Tracking(*snapshots.T[_FIELDS:])

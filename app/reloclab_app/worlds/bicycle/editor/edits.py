"""Edits to a track's points. Each raises `InputError` if it would not leave a track."""

import numpy as np

from reloclab.domains.bicycle.world import Bicycle

Place = tuple[float, float]


def added(world: Bicycle, place: Place, within: bool) -> tuple[Bicycle, int]:
    """A new point and its index: in the nearest stretch if `within` or on a loop, and otherwise at the end."""
    points = list(world.corners or [(0.0, 0.0)])
    index = len(points)
    if world.points and (within or world.closed):
        index = int(np.searchsorted(world.centre_line.knots, nearest(world, place)[0], "right"))
    points.insert(index, place)
    return _with(world, points), index


def moved(world: Bicycle, index: int, place: Place) -> Bicycle:
    return _with(world, [*world.corners[:index], place, *world.corners[index + 1 :]])


def removed(world: Bicycle, index: int) -> Bicycle:
    """A loop opens when it has too few points, and with one left the lane is the straight one."""
    points = world.corners[:index] + world.corners[index + 1 :]
    return world.changed(points=points if len(points) > 1 else None, closed=world.closed and len(points) > 2)


def reversed_track(world: Bicycle) -> Bicycle:
    """A loop keeps its start."""
    first = 1 if world.closed else 0
    return _with(world, [*world.corners[:first], *world.corners[first:][::-1]])


def nearest(world: Bicycle, place: Place) -> tuple[float, float]:
    """How far along the track its nearest spot is, and how far away."""
    along = world.centre_line.stations()
    distances = np.hypot(*(world.centre_line.at(along) - place).T)
    return float(along[distances.argmin()]), float(distances.min())


def _with(world: Bicycle, points: list[Place]) -> Bicycle:
    """A point that lands on its neighbour would merge with it, and so the edit is ignored."""
    edited = world.changed(points=points)
    return edited if len(edited.corners) == len(points) else world

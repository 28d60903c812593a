"""Points and 4×4 transforms. x and y are on the ground and z is up, in metres."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Point = Sequence[float] | Floats

RIGHT, AHEAD, UP = np.eye(3)
MIRROR = np.array([-1, 1, 1])
SIDES = (abs(MIRROR), MIRROR)
"""A point on the right, times each of these, is that point on the right and on the left."""


def unit(vector: Point) -> Floats:
    return np.asarray(np.divide(vector, math.hypot(*vector)))


def cross(a: Point, b: Point) -> Floats:
    """For one pair of vectors, many times faster than numpy's."""
    return np.array([a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]])


def moved(offset: Point) -> Floats:
    matrix = np.eye(4)
    matrix[:3, 3] = offset
    return matrix


def scaled(x: float, y: float, z: float) -> Floats:
    return np.diag([x, y, z, 1.0])


def turned(axis: Floats, angle: float, about: Point = (0, 0, 0)) -> Floats:
    """A right-handed turn about a unit axis through a point."""
    x, y, z = axis.tolist()
    skew, matrix = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]]), np.eye(4)
    matrix[:3, :3] += math.sin(angle) * skew + (1 - math.cos(angle)) * skew @ skew
    matrix[:3, 3] = about - matrix[:3, :3] @ about
    return matrix


def reaching(start: Point, end: Point, length: float) -> Floats:
    """Takes the origin to `start`, and the point at this length along z to `end`."""
    span, matrix = np.subtract(end, start, dtype=float), moved(start)
    along = unit(span)
    second = unit(cross(along, RIGHT if abs(along[0]) < 0.99 else AHEAD))
    matrix[:3, 0], matrix[:3, 1], matrix[:3, 2] = cross(second, along), second, span / length
    return matrix


def apply(matrix: Floats, points: Point) -> Floats:
    """One point, or a row for each of many, under an affine transform."""
    return np.asarray(points @ matrix[:3, :3].T + matrix[:3, 3])

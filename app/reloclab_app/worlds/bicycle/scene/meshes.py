"""Coloured triangle meshes, and the few shapes from which the scene is built."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PySide6.QtGui import QColor

from reloclab_app.worlds.bicycle.scene.space import Floats, Point, apply, moved, reaching, scaled

POSITION, NORMAL, COLOUR, BONE = slice(0, 3), slice(3, 6), slice(6, 10), slice(10, 11)
"""The columns of a vertex. A vertex with no normal is not lit."""


class Mesh(NamedTuple):
    vertices: Floats
    faces: NDArray[np.int64]
    """Anticlockwise from outside."""

    def under(self, matrix: Floats) -> "Mesh":
        vertices = self.vertices.copy()
        vertices[:, POSITION] = apply(matrix, vertices[:, POSITION])
        vertices[:, NORMAL] = vertices[:, NORMAL] @ np.linalg.inv(matrix[:3, :3])
        return Mesh(vertices, self.faces)

    def shifted(self, offset: Point) -> "Mesh":
        vertices = self.vertices.copy()
        vertices[:, POSITION] += offset
        return Mesh(vertices, self.faces)

    def on_bone(self, bone: int) -> "Mesh":
        vertices = self.vertices.copy()
        vertices[:, BONE] = bone
        return Mesh(vertices, self.faces)


def rgba(colour: str) -> Floats:
    return np.array(QColor(colour).getRgbF())


def merge(meshes: Iterable[Mesh]) -> Mesh:
    vertices, faces = zip(*meshes, strict=True)
    starts = np.cumsum([0, *map(len, vertices[:-1])])
    return Mesh(np.concatenate(vertices), np.concatenate([f + start for f, start in zip(faces, starts, strict=True)]))


def copies(mesh: Mesh, places: Floats, sizes: Floats) -> Mesh:
    """One standing on each (x, y), scaled by its size."""
    vertices = np.tile(mesh.vertices, (len(places), 1, 1))
    vertices[..., POSITION] *= sizes[:, None, None]
    vertices[..., :2] += places[:, None]
    faces = mesh.faces + len(mesh.vertices) * np.arange(len(places))[:, None, None]
    return Mesh(vertices.reshape(-1, BONE.stop), faces.reshape(-1, 3))


def sheet(points: Floats, colours: str | Floats, normals: Floats | float = 0.0) -> Mesh:
    """The surface through points indexed [..., row, column], whose outside has columns to the right and rows up."""
    vertices = np.zeros((*points.shape[:-1], BONE.stop))
    vertices[..., POSITION], vertices[..., NORMAL] = points, normals
    vertices[..., COLOUR] = rgba(colours) if isinstance(colours, str) else colours
    index = np.arange(points.size // 3).reshape(points.shape[:-1])
    a, b, c, d = index[..., :-1, :-1], index[..., :-1, 1:], index[..., 1:, 1:], index[..., 1:, :-1]
    return Mesh(vertices.reshape(-1, BONE.stop), np.stack([a, b, c, a, c, d], -1).reshape(-1, 3))


def lathe(profile: Sequence[tuple[float, float]] | Floats, colour: str, sides: int = 10) -> Mesh:
    """The surface that a line of (radius, height) sweeps about the z axis. The line runs upwards on the outside."""
    radius, height = np.asarray(profile, float).T[:, :, None]
    angle = np.linspace(0, math.tau, sides + 1)

    def swept(outwards: Floats, upwards: Floats) -> Floats:
        return np.stack(np.broadcast_arrays(outwards * np.cos(angle), outwards * np.sin(angle), upwards), -1)

    return sheet(swept(radius, height), colour, swept(np.gradient(height, axis=0), -np.gradient(radius, axis=0)))


def _arc(radius: float, first: float, last: float, count: int) -> Floats:
    angle = np.radians(np.linspace(first, last, count))
    return np.stack([radius * np.cos(angle), radius * np.sin(angle)], -1)


def tube(start: Point, end: Point, radius: float, colour: str, sides: int = 8) -> Mesh:
    return lathe([(radius, 0), (radius, 1)], colour, sides).under(reaching(start, end, 1))


def capsule(start: Point, end: Point, radii: tuple[float, float], colour: str, sides: int = 10) -> Mesh:
    """A tapering tube with round ends."""
    length = math.dist(start, end)
    profile = np.vstack([_arc(radii[0], -90, 0, 4), np.add(_arc(radii[1], 0, 90, 4), (0, length))])
    return lathe(profile, colour, sides).under(reaching(start, end, length))


def blob(centre: Point, radii: Point, colour: str, sides: int = 10, lowest: float = -90) -> Mesh:
    """An ellipsoid, down to a latitude."""
    return lathe(_arc(1, lowest, 90, sides // 2 + 2), colour, sides).under(moved(centre) @ scaled(*radii))


def ring(radius: float, thickness: float, colour: str, sides: int = 32) -> Mesh:
    """A torus about the z axis."""
    return lathe(np.add(_arc(thickness, -180, 180, 7), (radius, 0)), colour, sides)


def strokes(starts: Point | Floats, ends: Point | Floats, width: float, colour: str) -> Mesh:
    """Straight lines painted on the ground, between points (x, y) or rows of them."""
    line = np.stack([np.atleast_2d(starts), np.atleast_2d(ends)], 1).astype(float)
    span = line[:, 1] - line[:, 0]
    right = span[:, ::-1] * (width / 2, -width / 2) / np.maximum(np.hypot(*span.T), 1e-9)[:, None]
    points = np.zeros((len(line), 2, 2, 3))
    points[:, :, 0, :2], points[:, :, 1, :2] = line - right[:, None], line + right[:, None]
    return sheet(points, colour)

"""Meshes of the road and the land within sight. They are built afresh for each square of land that the rider enters."""

import math
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

import numpy as np

from reloclab.compiling import Array
from reloclab.domains.bicycle.world import Bicycle
from reloclab_app.worlds.bicycle.scene import land
from reloclab_app.worlds.bicycle.scene.figure import RUBBER, STEEL
from reloclab_app.worlds.bicycle.scene.land import ASPHALT, FAINT_LINE, KERB, KERB_WIDTH, LINE, VERGE, VERGE_WIDTH
from reloclab_app.worlds.bicycle.scene.meshes import (
    Mesh,
    blob,
    copies,
    lathe,
    merge,
    rgba,
    sheet,
    strokes,
    tube,
)
from reloclab_app.worlds.bicycle.scene.sky import SUN
from reloclab_app.worlds.bicycle.scene.space import Floats, Point

SQUARE = 16
SIGHT = 110.0
"""At this distance everything has faded into the haze."""
MARK_EVERY = 5
_REACH = SIGHT + SQUARE
_DETAIL_REACH = 45.0
_FLOWERS = ("#fdfdf4", "#ffd84d", "#5f9a45", "#5f9a45")

# Figures as road paint: strokes through the points of a keypad, with 1 at the bottom left.
_FIGURES = dict(
    zip(
        "0123456789m",
        ["17931", "28", "796413", "7931 46", "746 93", "974631", "971364", "793", "17931 46", "139746", "1463 25"],
        strict=True,
    )
)


def ground(world: Bicycle, centre: Point) -> Mesh:
    """Everything flat, in the order of painting."""
    line, half = world.centre_line, land.half_width(world)
    step = land.fitted_step(line, 1)
    pieces = land.pieces_near(line, centre, _REACH + half, step)
    along = (pieces[:, None] + np.linspace(0, 1, 3 if world.points else 2)) * step
    stripes = _alternating(KERB, LINE, pieces)
    meshes = [_field(centre)]
    for plants, spread in zip(land.trees_and_bushes(world, centre, _REACH), (0.33, 1.0), strict=True):
        shaded = plants.places - 0.45 * plants.heights[:, None] * SUN[:2] / SUN[2]
        meshes.append(copies(lathe([(spread, 0), (0, 0)], "#548446", 10), shaded, plants.heights))
    # A software driver pays for every pixel each time that it is covered, so the edges are not laid under the asphalt.
    for breadth, colour in ((VERGE_WIDTH, VERGE), (KERB_WIDTH, stripes)):
        meshes += [_ribbon(world, along, *ends, colour) for ends in ((-half - breadth, -half), (half, half + breadth))]
    meshes.append(_ribbon(world, along, -half, half, ASPHALT))
    dashes = land.pieces_near(line, centre, _DETAIL_REACH, step)[:, None] * step + (0, 0.35)
    meshes.append(_ribbon(world, dashes, -0.018, 0.018, FAINT_LINE))
    marks = _marks_near(world, centre, _DETAIL_REACH + half)
    meshes.append(_ribbon(world, marks[:, None] + (0, 0.05), -half, half, FAINT_LINE))
    meshes += [_distance_sign(world, round(metres)) for metres in marks[marks > 0][:60].tolist()]
    return merge([*meshes, _start_line(world)])


def roadside(world: Bicycle, centre: Point) -> Mesh:
    """Everything that stands: plants, a post at each distance mark, and flags at the start."""
    line, half = world.centre_line, land.half_width(world)
    trees, bushes = land.trees_and_bushes(world, centre, _REACH)
    small, beyond = land.scattered(world, centre, 1.4 * SQUARE, 1.8)
    small = small._replace(heights=0.7 + 0.6 * small.heights).where((beyond > VERGE_WIDTH + 0.1) & (beyond < 7))
    plants = [("fir", trees.where(trees.kinds <= 0.6)), ("oak", trees.where(trees.kinds > 0.6)), ("bush", bushes)]
    plants += [(colour, small.where(small.kinds * len(_FLOWERS) // 1 == n)) for n, colour in enumerate(_FLOWERS)]
    meshes = [copies(_shapes()[name], each.places, each.heights) for name, each in plants]
    marks = _marks_near(world, centre, _DETAIL_REACH + half)
    posts = line.at(marks[marks != 0, None], np.array([-1, 1]) * (half + 0.75)).reshape(-1, 2)
    return merge([*meshes, copies(_shapes()["post"], posts, np.ones(len(posts))), *_flags(world)])


def _field(centre: Point) -> Mesh:
    """Mown in stripes, which show the rider's speed."""
    y = np.arange((centre[1] - _REACH) // 10 * 10, centre[1] + _REACH, 5)
    ends = np.stack([np.full_like(y, centre[0]), y], -1)
    shades = enumerate((land.GRASS, "#72a453"))
    return merge(strokes(ends[n::2], np.add(ends[n::2], (0, 5)), 2 * _REACH, colour) for n, colour in shades)


def _ribbon(world: Bicycle, along: Floats, left: float | Floats, right: float | Floats, colours: str | Floats) -> Mesh:
    """Between two offsets. `along` is indexed [piece, row]."""
    places = world.centre_line.at(along[..., None], np.stack(np.broadcast_arrays(left, right), -1))
    return sheet(np.pad(places, [(0, 0)] * 3 + [(0, 1)]), colours)


def _alternating(even: str, odd: str, numbers: Array) -> Floats:
    """A colour for each of a sheet's numbered pieces."""
    return np.asarray(np.array([rgba(even), rgba(odd)])[numbers % 2][:, None, None])


def _marks_near(world: Bicycle, centre: Point, reach: float) -> Floats:
    return land.pieces_near(world.centre_line, centre, reach, MARK_EVERY) * float(MARK_EVERY)


def _start_line(world: Bicycle) -> Mesh:
    half = land.half_width(world)
    count = min(math.ceil(2 * half / 0.25), 200)
    row, column = np.divmod(np.arange(2 * count), count)
    left = (2 * column[:, None] / count - 1) * half
    colours = _alternating(LINE, RUBBER, row + column)
    return _ribbon(world, 0.25 * (row[:, None] + (-1, 0)), left, left + 2 * half / count, colours)


def _flags(world: Bicycle) -> Iterator[Mesh]:
    line, half = world.centre_line, land.half_width(world)
    row, column = np.divmod(np.arange(12), 4)
    colours = _alternating(LINE, RUBBER, row + column)
    heights = np.broadcast_to(1.75 + 0.14 * (row[:, None, None] + np.array([[0], [1]])), (12, 2, 2))
    for side in (-1, 1):
        foot = line.at(0.0, side * (half + 0.75))
        yield tube((*foot, 0), (*foot, 2.2), 0.022, STEEL, 6)
        outwards = np.broadcast_to(0.14 * (column[:, None, None] + np.array([0, 1])), (12, 2, 2))
        cloth = np.concatenate(
            [line.at(0.06 * np.sin(9 * outwards), side * (half + 0.75 + outwards)), heights[..., None]], -1
        )
        yield from (sheet(cloth, colours), sheet(cloth[:, ::-1], colours))


def _distance_sign(world: Bicycle, metres: int) -> Mesh:
    """Painted on the right of the lane, just past its mark."""
    half, text, lines = land.half_width(world), f"{metres}m", list[tuple[tuple[float, float], ...]]()
    pitch = min(0.13, half / 10)
    for place, figure in enumerate(text):
        left = min(half, 2) - (len(text) - place) * 2.2 * pitch - pitch
        for stroke in _FIGURES[figure].split():
            keys = [divmod(int(key) - 1, 3) for key in stroke]
            lines += pairwise((metres + 0.25 + 2.6 * pitch * y, left + 0.7 * pitch * x) for y, x in keys)
    starts, ends = np.array(lines).transpose(1, 0, 2)
    overlap = np.sign(ends - starts) * pitch * 0.22
    starts, ends = (world.centre_line.at(*each.T) for each in (starts - overlap, ends + overlap))
    return strokes(starts, ends, pitch * 0.44, LINE)


@cache
def _shapes() -> dict[str, Mesh]:
    """Plants are about 1 m high, and flowers are named by their colour."""
    trunk = tube((0, 0, 0), (0, 0, 0.4), 0.035, "#6b4a34", 5)
    tiers = [(0.3, 0.2, "#2f6f45"), (0.23, 0.42, "#387d4b"), (0.16, 0.64, "#448b52")]
    stalk = lathe([(0.03, 0), (0, 0.13)], "#5f9a45", 3)
    shapes = {
        "fir": [trunk, *(lathe([(radius, base), (0, base + 0.42)], green, 7) for radius, base, green in tiers)],
        "oak": [trunk, blob((0, 0, 0.6), (0.32, 0.32, 0.3), "#5a9c45", 8)],
        "bush": [blob((x, y, 0.1), (r, r, r), "#4f9147", 8, -10) for x, y, r in ((0, 0, 0.9), (0.8, 0.3, 0.6))],
        "post": [
            tube((0, 0, 0), (0, 0, 0.4), 0.03, LINE, 5),
            lathe([(0.034, 0.39), (0.034, 0.48), (0, 0.5)], KERB, 5),
        ],
        **{colour: [stalk, lathe([(0, 0.1), (0.028, 0.125), (0, 0.14)], colour, 4)] for colour in _FLOWERS[:2]},
        _FLOWERS[2]: [stalk],
    }
    return {name: merge(parts) for name, parts in shapes.items()}

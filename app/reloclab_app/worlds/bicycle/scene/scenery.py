"""The road and the land around it."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from reloclab_app.worlds.bicycle.scene.meshes import Mesh, blob, capsule, lathe, merge, rgba, sheet, strokes, tube
from reloclab_app.worlds.bicycle.scene.space import Floats, moved, scaled, unit

PERIOD = 40
"""The road and the trees repeat after this many metres, so one mesh serves an endless lane."""
REACH = 3 * PERIOD
MARK_EVERY = 5
HORIZON = 400.0
SUN = unit((0.55, -0.3, 0.8))
GRASS, ASPHALT, LINE, KERB = "#79ab58", "#666c78", "#f4f4ee", "#d8493f"
KERB_WIDTH = 0.2

# Figures as road paint: strokes through the points of a keypad, with 1 at the bottom left.
_FIGURES = dict(
    zip(
        "0123456789m",
        ["17931", "28", "796413", "7931 46", "746 93", "974631", "971364", "793", "17931 46", "139746", "1463 25"],
        strict=True,
    )
)


class Daylight(NamedTuple):
    zenith: str
    haze: str
    hills: str
    light: str


NOON = Daylight(zenith="#4f97e3", haze="#dcebf5", hills="#6f9fa6", light="#ffffff")
DUSK = Daylight(zenith="#27376e", haze="#e3a98a", hills="#544d78", light="#d9c3c0")


def sky(daylight: Daylight) -> Mesh:
    """A dome with two ranges of hills, to be centred on the camera. Below it all is haze."""
    haze, angle = rgba(daylight.haze), np.linspace(math.tau, 0, 121)

    def band(heights: list[Floats], radii: list[float], colours: list[Floats]) -> Mesh:
        outwards = np.array(radii)[:, None]
        points = np.stack([outwards * np.cos(angle), outwards * np.sin(angle), np.array(heights)], -1)
        return sheet(points * HORIZON, np.array(colours)[:, None])

    def hazy(colour: str, share: float) -> Floats:
        return haze + share * (rgba(colour) - haze)

    level = np.ones_like(angle)
    shades = [hazy(daylight.zenith, share) for share in (0, 0.55, 1, 1)]
    meshes = [band([height * level for height in (0.01, 0.12, 0.35, 1)], [1, 1, 1, 0], shades)]
    for height, share, phase in ((0.055, 0.3, 1.0), (0.03, 0.5, 4.0)):
        waves = sum(np.sin(count * (angle + phase) + count**2) / count**0.8 for count in (3, 7, 11, 19))
        meshes.append(band([0 * level, height * (1.1 * level + waves)], [1, 1], [haze, hazy(daylight.hills, share)]))
    return merge(meshes)


def road(half_lane: float) -> Mesh:
    """Everything flat that repeats, in the order of painting."""
    edge, far = min(half_lane, 10 * HORIZON), (REACH + PERIOD, -REACH)

    def lengthwise(x: float, width: float, colour: str) -> Mesh:
        return strokes((x, far[1]), (x, far[0]), width, colour)

    def dashes(x: float, every: float, length: float, width: float, colour: str, reach: float = REACH) -> Mesh:
        y = np.arange(-reach, reach + PERIOD, every)
        starts = np.stack([np.full_like(y, x, float), y], -1)
        return strokes(starts, np.add(starts, (0, length)), width, colour)

    # A software driver pays for every pixel each time that it is covered, so the large areas do not overlap.
    meshes = []
    for field in (-edge - REACH / 2, edge + REACH / 2):
        stripes = dashes(field, 10, 5, REACH, GRASS), dashes(field, 10, 5, REACH, "#72a453")
        meshes += [stripes[0], stripes[1].under(moved((0, 5, 0)))]
    meshes += [_shade(x, y, size) for x, y, size, _ in _trees(edge)]
    meshes += [lengthwise(side * (edge + 0.3), 0.5, "#b9b08e") for side in (-1, 1)] + [lengthwise(0, 2 * edge, ASPHALT)]
    meshes += [dashes(0, MARK_EVERY, 0.05, 2 * edge, "#969ba5"), dashes(0, 1, 0.35, 0.035, "#969ba5", PERIOD)]
    for side in (-1, 1):
        kerb = side * (edge + KERB_WIDTH / 2)
        meshes += [lengthwise(kerb, KERB_WIDTH, LINE), dashes(kerb, 2, 1, KERB_WIDTH, KERB)]
    return merge(meshes)


def roadside(half_lane: float) -> Mesh:
    """The trees, and a post at each distance mark."""
    trunk = tube((0, 0, 0), (0, 0, 0.4), 0.035, "#6b4a34", 5)
    tiers = [(0.3, 0.2, "#2f6f45"), (0.23, 0.42, "#387d4b"), (0.16, 0.64, "#448b52")]
    fir = merge([trunk, *(lathe([(radius, base), (0, base + 0.42)], green, 7) for radius, base, green in tiers)])
    oak = merge([trunk, blob((0, 0, 0.6), (0.32, 0.32, 0.3), "#5a9c45", 8)])
    meshes = [
        (fir if is_fir else oak).under(moved((x, y, 0)) @ scaled(size, size, size))
        for x, y, size, is_fir in _trees(half_lane)
    ]
    post = merge(
        [tube((0, 0, 0), (0, 0, 0.4), 0.03, LINE, 5), capsule((0, 0, 0.41), (0, 0, 0.47), (0.033, 0.033), KERB, 5)]
    )
    for y in range(-PERIOD // 2, 2 * PERIOD, MARK_EVERY):
        meshes += [post.under(moved((side * (half_lane + 0.75), y, 0))) for side in (-1, 1)]
    return merge(meshes)


def distance_marks(half_lane: float, nearest: int) -> Mesh:
    """The start line, and the distances painted beside the marks around the one with this number."""
    meshes, pitch = [strokes((-half_lane, 0), (half_lane, 0), 0.16, LINE)], min(0.13, half_lane / 10)
    for metres in range(max(nearest - 3, 1) * MARK_EVERY, (nearest + 6) * MARK_EVERY, MARK_EVERY):
        text, lines = f"{metres}m", list[tuple[tuple[float, float], ...]]()
        for place, figure in enumerate(text):
            left = min(half_lane, 2) - (len(text) - place) * 2.2 * pitch - pitch
            for stroke in _FIGURES[figure].split():
                keys = [divmod(int(key) - 1, 3) for key in stroke]
                lines += pairwise((left + 0.7 * pitch * x, metres + 0.25 + 2.6 * pitch * y) for y, x in keys)
        starts, ends = np.array(lines).transpose(1, 0, 2)
        overlap = np.sign(ends - starts) * pitch * 0.22
        meshes.append(strokes(starts - overlap, ends + overlap, pitch * 0.44, LINE))
    return merge(meshes)


def _trees(edge: float) -> Iterator[tuple[float, float, float, bool]]:
    """Each one's x, y and height, and whether it is a fir. They stand clear of the side camera."""
    random = np.random.default_rng(4)
    for number in range(14):
        x, height = (-1) ** number * (edge + 7 + 26 * random.random() ** 2), random.uniform(3, 5.5)
        first = (number + random.random()) * PERIOD / 14 - REACH
        for y in np.arange(first, REACH + PERIOD, PERIOD):
            yield x, float(y), height, number % 3 > 0


def _shade(x: float, y: float, height: float) -> Mesh:
    centre = np.array([x, y, 0]) - 0.45 * height * SUN * (1, 1, 0) / SUN[2]
    return lathe([(0.33 * height, 0), (0, 0)], "#4f7f43", 10).under(moved(centre))

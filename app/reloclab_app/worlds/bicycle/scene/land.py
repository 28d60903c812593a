"""What lies near a place: stretches of the lane, and trees. The 3D view and the views from above share them."""

import math
from typing import NamedTuple

import numpy as np

from reloclab.compiling import Array
from reloclab.domains.bicycle.centre_line import CentreLine
from reloclab.domains.bicycle.world import Bicycle
from reloclab_app.worlds.bicycle.scene.space import Floats, Point

GRASS, ASPHALT, VERGE, LINE, KERB, FAINT_LINE = "#79ab58", "#666c78", "#b9b08e", "#f4f4ee", "#d8493f", "#969ba5"
KERB_WIDTH, VERGE_WIDTH = 0.2, 0.55
WIDEST_DRAWN = 4000.0
TREE_SPACING = 12.0
TREE_CLEARANCE = 6.5
"""From the lane's edge. It keeps the trees out of the side camera's way."""


class Plants(NamedTuple):
    places: Floats
    heights: Floats
    kinds: Floats
    """A number from 0 to 1 for each."""

    def where(self, chosen: Array) -> "Plants":
        return Plants(*(column[chosen] for column in self))


def half_width(world: Bicycle) -> float:
    return min(world.lane_width / 2, WIDEST_DRAWN)


def fitted_step(line: CentreLine, step: float) -> float:
    """On a loop, the nearest step of which a lap holds an even number, so that the kerb's stripes meet."""
    return line.length / (2 * max(round(line.length / step / 2), 4)) if line.closed else step


def pieces_near(line: CentreLine, centre: Point, reach: float, step: float) -> Array:
    """The numbers of the lane's pieces within reach. Piece n runs from n steps along to n + 1."""
    count = round(line.length / step) if line.closed else math.ceil(line.length / step)
    numbers = np.arange(count)
    if not line.closed:
        ends = np.array([0, line.length])
        before, after = ends + line.seen_from(ends, *np.array(centre)[:2]).imag
        lead_in = np.arange(math.floor((before - reach) / step), min(math.ceil((before + reach) / step), 0))
        run_out = np.arange(max(math.floor((after - reach) / step), count), math.ceil((after + reach) / step))
        numbers = np.concatenate([lead_in, numbers, run_out])
    return np.asarray(numbers[np.hypot(*(line.at((numbers + 0.5) * step) - centre[:2]).T) <= reach + step])


def scattered(world: Bicycle, centre: Point, reach: float, spacing: float) -> tuple[Plants, Floats]:
    """One plant in each square of a fixed grid, with its distance beyond the lane's edge. Heights are from 0 to 1."""
    columns, rows = (np.arange((middle - reach) // spacing, (middle + reach) / spacing) for middle in centre[:2])
    squares = np.stack(np.meshgrid(columns, rows), -1).reshape(-1, 2)
    chance = np.modf(abs(np.sin((squares @ (12.9898, 78.233))[:, None] + np.arange(4) * 37.7)) * 43758.5453)[0]
    plants = Plants((squares + chance[:, :2]) * spacing, chance[:, 2], chance[:, 3])
    plants = plants.where(np.hypot(*(plants.places - centre[:2]).T) < reach)
    line, half, step = world.centre_line, half_width(world), spacing / 3
    road = line.at((pieces_near(line, centre, reach + half + 2 * spacing, step) + 0.5) * step) @ (1, 1j)
    # A long track that winds about in a small space has far more pieces than are needed to keep plants off it.
    road = road[np.unique(np.round(road / (step / 2)), return_index=True)[1]]
    return plants, abs((plants.places @ (1, 1j))[:, None] - road).min(1, initial=np.inf) - half


def trees_and_bushes(world: Bicycle, centre: Point, reach: float) -> tuple[Plants, Plants]:
    """The trees stand in groves. Where one would be too near the lane there is a bush."""
    plants, beyond = scattered(world, centre, reach, TREE_SPACING)
    x, y = plants.places.T
    wooded = np.modf(plants.kinds * 97)[0] < 0.45 + 0.35 * np.sin(x / 23 + 1) * np.cos(y / 29)
    trees, bushes = plants.where(wooded & (beyond > TREE_CLEARANCE)), plants.where(abs(beyond - 4.6) < 1.9)
    return trees._replace(heights=3 + 3 * trees.heights), bushes._replace(heights=0.45 + 0.3 * bushes.heights)

"""A map on matplotlib axes, for notebooks."""

import numpy as np

from reloclab.compiling import Array
from reloclab.domains.grid.kinds import TileKind
from reloclab.domains.grid.layout import Layout
from reloclab.domains.grid.rules import MOVES
from reloclab.domains.pictures import Axes

MOST_MARKED_TILES = 64 * 64


def draw_map(axes: Axes, layout: Layout, states: Array | None = None, q: Array | None = None) -> bool:
    """With the state at each [y, x] and values indexed [state, action], it shows the greedy policy too."""
    from matplotlib.colors import is_color_like, to_rgb

    palette, tiles = layout.palette, layout.tiles
    colours = [to_rgb(kind.colour if is_color_like(kind.colour) else _colour(kind)) for kind in palette]
    axes.imshow(np.array(colours)[tiles], interpolation="nearest")
    axes.set(xticks=[], yticks=[])
    small, size = tiles.size <= MOST_MARKED_TILES, min(16, 180 / max(tiles.shape))
    if q is not None and states is not None:
        acts = (states >= 0) & ~np.array([kind.blocks or bool(kind.ends and not kind.on_exit) for kind in palette])[
            tiles
        ]
        values = np.where(acts[..., None], q[states], np.nan)
        best = values.max(axis=2)
        shading = axes.imshow(np.ma.masked_invalid(best), "YlGnBu_r", alpha=0.55, interpolation="nearest")
        axes.figure.colorbar(shading, ax=axes, label="Value", shrink=min(1, 1.2 * layout.height / layout.width))
        # Four equal values say nothing, as where the agent has never been.
        y, x, action = np.nonzero((values == best[..., None]) & (best > values.min(axis=2))[..., None] & small)
        dx, dy = 0.42 * np.array(MOVES)[action].T
        axes.quiver(x, y, dx, dy, angles="xy", scale_units="xy", scale=1, units="xy", width=0.05, color="#222222")
    for y, x in np.argwhere(np.array([kind.symbol != "." and not kind.blocks for kind in palette])[tiles] & small):
        axes.text(x, y, palette[tiles[y, x]].symbol, ha="center", va="center", size=size, parse_math=False)
    return True


def _colour(kind: TileKind) -> str:
    endings = {"goal": "#6fcf97", "failure": "#eb7f77"}
    plain = "#8ec5f0" if kind.start else "#f4f2ec" if kind.symbol == "." else "#e6cf9c"
    return "#4a4f59" if kind.blocks else endings.get(kind.ends or "", plain)

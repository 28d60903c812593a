"""A lane from above on matplotlib axes, for notebooks."""

import numpy as np

from reloclab.domains.bicycle.centre_line import CentreLine
from reloclab.domains.pictures import Axes

STRAIGHT_METRES = 30


def draw_lane(axes: Axes, line: CentreLine, width: float) -> bool:
    along = np.linspace(0, line.length if len(line.knots) else STRAIGHT_METRES, 600)
    edges = np.concatenate([line.at(along, -width / 2), line.at(along, width / 2)[::-1]])
    axes.fill(*edges.T, color="#b9bcc2", linewidth=0)
    axes.plot(*line.at(along).T, "--", color="white", linewidth=1)
    axes.plot(*line.at(0.0), "o", color="#0072b2")
    axes.set(aspect="equal", adjustable="datalim", xlabel="x (m)", ylabel="y (m)")
    return True

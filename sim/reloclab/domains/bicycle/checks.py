"""What is wrong with a track, and where."""

import math

import numpy as np

from reloclab.compiling import Array
from reloclab.domains.bicycle.centre_line import SPACING, CentreLine
from reloclab.domains.domain import Problem
from reloclab.numbers import format_fixed, format_number

TIGHTEST_RIDEABLE = 4.0
"""In metres. A steady turn of this radius needs a lean of 11°, and the rider falls at 12°."""
MOST_OF_A_KIND = 10


def check_track(line: CentreLine, lane_width: float) -> list[Problem]:
    """Each problem's places are the (x, y) of a stretch of the centre line, the worst first."""
    return _tight_bends(line, lane_width)[:MOST_OF_A_KIND] + _overlaps(line, lane_width)[:MOST_OF_A_KIND]


def _tight_bends(line: CentreLine, lane_width: float) -> list[Problem]:
    along = line.stations()
    sharpness, problems = abs(line.curvature(along)), []
    for stretch in _stretches(sharpness > 1 / max(TIGHTEST_RIDEABLE, lane_width / 2), sharpness, line.closed):
        radius = 1 / sharpness[stretch[0]]
        if radius < TIGHTEST_RIDEABLE:
            fault = f"is too tight to ride. A rider needs about {format_number(TIGHTEST_RIDEABLE)} m"
        else:
            fault = "is so tight that the lane's inner edge touches itself"
        bend = f"The bend {_where(line, along[stretch[0]])}, with a radius of {format_number(radius, 2)} m,"
        problems.append(Problem(f"{bend} {fault}.", _places(line, along[stretch])))
    return problems


def _overlaps(line: CentreLine, lane_width: float) -> list[Problem]:
    from scipy.spatial import KDTree

    step = max(SPACING, lane_width / 16)
    along, reach = line.stations(step), max(lane_width, step)
    places = line.at(along)
    # Round a half turn, two places can be close without the lane touching itself.
    neighbourly = math.pi * reach / 2 + step
    distance, other = KDTree(places).query(places, int(2 * neighbourly / step) + 4, distance_upper_bound=reach)
    apart = abs(along[:, None] - along[np.minimum(other, len(along) - 1)])
    apart = np.minimum(apart, line.length - apart) if line.closed else apart
    distance[apart <= neighbourly] = math.inf
    rows, nearest = np.arange(len(along)), distance.argmin(1)
    gap, other = distance[rows, nearest], other[rows, nearest]
    problems = []
    for stretch in _stretches(np.isfinite(gap) & (other > rows), -gap, line.closed):
        worst = stretch[0]
        verb = "crosses" if gap[worst] < 0.75 * step else "touches"
        problems.append(Problem(f"The lane {verb} itself {_where(line, along[worst])}.", _places(line, along[stretch])))
    return problems


def _stretches(faulty: Array, badness: Array, closed: bool) -> list[Array]:
    """The unbroken runs of faulty indices. The worst comes first, among them and within each."""
    indices = np.flatnonzero(faulty)
    runs = np.split(indices, np.flatnonzero(np.diff(indices) > 1) + 1) if len(indices) else []
    if closed and len(runs) > 1 and faulty[0] and faulty[-1]:
        runs[0] = np.append(runs.pop(), runs[0])
    return sorted((run[np.argsort(-badness[run], kind="stable")] for run in runs), key=lambda run: -badness[run[0]])


def _where(line: CentreLine, along: float) -> str:
    x, y = line.at(along)
    return f"at ({format_fixed(x, 0)}, {format_fixed(y, 0)})"


def _places(line: CentreLine, along: Array) -> tuple[tuple[float, float], ...]:
    return tuple((x, y) for x, y in line.at(along[:200]).tolist())

"""The sky, the far hills and the light."""

import math
from typing import NamedTuple

import numpy as np

from reloclab_app.worlds.bicycle.scene.meshes import Mesh, merge, rgba, sheet
from reloclab_app.worlds.bicycle.scene.space import Floats, unit

HORIZON = 400.0
SUN = unit((0.55, -0.3, 0.8))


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

"""The bicycle and its rider as one mesh, each vertex tied to a bone."""

import math
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

import numpy as np

from reloclab.domains.bicycle.physics import TYRE_RADIUS
from reloclab_app.worlds.bicycle.scene.meshes import Mesh, blob, capsule, lathe, merge, ring, tube
from reloclab_app.worlds.bicycle.scene.pose import (
    ANKLE_FROM_PEDAL,
    ARM_BONE,
    BACK_HUB,
    CRANK_AXLE,
    FRONT_HUB,
    GRIP,
    LEG_BONE,
    PEDAL,
    SADDLE,
    SHOULDER,
    STEERING_AXIS,
    Bone,
)
from reloclab_app.worlds.bicycle.scene.space import AHEAD, RIGHT, SIDES, UP, Floats, moved, reaching, scaled, turned

PAINT, STEEL, RUBBER, SKIN, SHORTS, WHITE = "#e5352f", "#d3d9e0", "#1d1f24", "#e2a57f", "#1f2738", "#f7f8fa"
SPOKES = 18
ORIGIN = (0, 0, 0)


@cache
def figure(jersey: str) -> Mesh:
    parts: dict[int, Iterator[Mesh]] = {
        Bone.FRAME: _frame(),
        Bone.FORK: _fork(),
        Bone.BACK_WHEEL: _wheel(BACK_HUB),
        Bone.FRONT_WHEEL: _wheel(FRONT_HUB),
        Bone.CRANKS: _cranks(),
        Bone.TORSO: _torso(jersey),
    }
    meshes = [merge(part).on_bone(bone) for bone, part in parts.items()]
    return merge(meshes + [limb.on_bone(bone + side) for bone, limb in _limbs(jersey).items() for side in (0, 1)])


def _on_axle(centre: Floats) -> Floats:
    """Lays a shape's z axis across the bicycle."""
    return moved(centre) @ turned(AHEAD, math.pi / 2)


def _along_fork(distance: float) -> Floats:
    return np.asarray(FRONT_HUB + distance * STEERING_AXIS)


def _wheel(hub: Floats) -> Iterator[Mesh]:
    rim = TYRE_RADIUS - 0.05
    shapes = [
        ring(TYRE_RADIUS - 0.023, 0.025, RUBBER, 36),
        lathe([(rim + 0.012, 0.017), (rim - 0.016, 0), (rim + 0.012, -0.017)], STEEL, 36),
        capsule((0, 0, -0.04), (0, 0, 0.04), (0.022, 0.022), STEEL, 6),
        # A reflector shows the wheel turning where the spokes blur.
        blob((0.2, 0, 0), (0.018, 0.05, 0.01), "#ffb020", 6),
    ]
    for spoke in range(SPOKES):
        around, side = turned(UP, spoke * math.tau / SPOKES), (-1) ** spoke
        shapes.append(tube((0, 0.02 * side, 0.025 * side), (rim, 0, 0), 0.0028, STEEL, 3).under(around))
    yield merge(shapes).under(_on_axle(hub))


def _frame() -> Iterator[Mesh]:
    cluster = CRANK_AXLE + 0.76 * (SADDLE - CRANK_AXLE)
    yield capsule(_along_fork(0.42), _along_fork(0.57), (0.027, 0.027), PAINT, 8)
    yield tube(cluster, _along_fork(0.54), 0.02, PAINT)
    yield tube(CRANK_AXLE, _along_fork(0.45), 0.025, PAINT)
    yield capsule(CRANK_AXLE, cluster + (SADDLE - cluster) / 5, (0.021, 0.02), PAINT, 8)
    yield tube(cluster, SADDLE, 0.013, STEEL)
    yield blob(SADDLE + 0.03 * AHEAD, (0.07, 0.14, 0.028), RUBBER, 8)
    yield blob(cluster + np.array([0, -0.06, 0.07]), (0.025, 0.015, 0.025), "#ff5a4a", 6)
    bottle = [CRANK_AXLE + share * (_along_fork(0.45) - CRANK_AXLE) + (0, -0.04, 0.045) for share in (0.3, 0.5)]
    yield capsule(bottle[0], bottle[1], (0.034, 0.034), WHITE, 8)
    for side in SIDES:
        dropout = BACK_HUB + 0.06 * RIGHT * side
        yield tube(dropout, cluster + 0.015 * RIGHT * side, 0.011, PAINT, 6)
        yield tube(dropout, CRANK_AXLE + 0.03 * RIGHT * side, 0.013, PAINT, 6)
    sprocket, chainring = BACK_HUB + 0.045 * RIGHT, CRANK_AXLE + 0.06 * RIGHT
    yield blob(sprocket, (0.008, 0.055, 0.055), "#7c838d", 8)
    for run in (UP, -UP):
        yield tube(sprocket + 0.055 * run, chainring + 0.09 * run, 0.006, "#4a4f58", 4)


def _fork() -> Iterator[Mesh]:
    clamp = _along_fork(0.69) + np.array([0, 0.06, 0.015])
    yield tube(_along_fork(0.55), _along_fork(0.69), 0.015, STEEL)
    yield capsule(_along_fork(0.69), clamp, (0.018, 0.018), STEEL, 6)
    yield blob(clamp + np.array([0, 0.04, -0.04]), (0.028, 0.03, 0.028), "#fff3c4", 6)
    for side in SIDES:
        blade = [FRONT_HUB + 0.05 * RIGHT * side, _along_fork(0.36) + 0.048 * RIGHT * side, _along_fork(0.42)]
        for start, end in pairwise(blade):
            yield capsule(start, end, (0.014, 0.015), PAINT, 6)
        inner_grip = (GRIP + np.array([-0.05, 0.025, 0])) * side
        for start, end in pairwise([clamp, clamp + 0.09 * RIGHT * side, inner_grip]):
            yield tube(start, end, 0.012, STEEL, 6)
        yield capsule(inner_grip, 2 * GRIP * side - inner_grip, (0.018, 0.018), RUBBER, 6)


def _cranks() -> Iterator[Mesh]:
    yield ring(0.085, 0.009, STEEL, 14).under(_on_axle(CRANK_AXLE + 0.06 * RIGHT))
    yield blob(CRANK_AXLE + 0.06 * RIGHT, (0.008, 0.08, 0.08), "#4a4f58", 8)
    for sign in (1, -1):
        root = CRANK_AXLE + sign * 0.075 * RIGHT
        yield tube(CRANK_AXLE, root, 0.018, STEEL, 6)
        yield tube(root, root + sign * (PEDAL - CRANK_AXLE) * UP, 0.012, STEEL, 6)


def _torso(jersey: str) -> Iterator[Mesh]:
    pelvis, neck = SADDLE + np.array([0, 0.01, 0.1]), SHOULDER * (0, 1, 1) + (0, 0.02, 0.03)
    spine = reaching(pelvis, neck, 1) @ scaled(1, 0.66, 1)
    yield blob(pelvis, (0.165, 0.135, 0.115), SHORTS, 14)
    yield lathe([(0.15, 0.02), (0.158, 0.15), (0.158, 0.3), (0.17, 0.48)], jersey, 16).under(spine)
    yield lathe([(0.17, 0.48), (0.177, 0.57)], WHITE, 16).under(spine)
    chest = [(0.177, 0.57), (0.19, 0.74), (0.188, 0.88), (0.15, 0.99), (0.07, 1.06), (0, 1.07)]
    yield lathe(chest, jersey, 16).under(spine)
    head = neck + np.array([0, 0.09, 0.15])
    yield tube(neck, head, 0.046, SKIN)
    yield blob(head, (0.083, 0.097, 0.11), SKIN, 14)
    yield blob(head + np.array([0, -0.02, 0.005]), (0.086, 0.09, 0.085), "#4b3022", 10)
    yield blob(head + np.array([0, 0.097, -0.02]), (0.014, 0.02, 0.022), SKIN, 6)
    yield blob(head + np.array([0, 0.05, 0.012]), (0.08, 0.06, 0.026), RUBBER, 10)
    helmet = moved(head + np.array([0, -0.012, 0.035])) @ turned(RIGHT, 0.15)
    yield blob(ORIGIN, (0.104, 0.138, 0.105), WHITE, 16, lowest=-8).under(helmet)
    yield blob(ORIGIN, (0.045, 0.143, 0.111), jersey, 12, lowest=0).under(helmet)


def _limbs(jersey: str) -> dict[Bone, Mesh]:
    def segment(start: float, end: float, radii: tuple[float, float], colour: str) -> Mesh:
        return capsule(start * UP, end * UP, radii, colour)

    shapes = {
        Bone.UPPER_ARM: [segment(0, 0.14, (0.06, 0.052), jersey), segment(0.12, ARM_BONE, (0.045, 0.038), SKIN)],
        Bone.FOREARM: [
            segment(0, ARM_BONE - 0.04, (0.039, 0.027), SKIN),
            blob(ARM_BONE * UP, (0.042, 0.036, 0.052), SHORTS, 8),
        ],
        Bone.THIGH: [segment(0, 0.28, (0.088, 0.071), SHORTS), segment(0.26, LEG_BONE, (0.066, 0.053), SKIN)],
        Bone.SHIN: [
            lathe([(0.052, 0), (0.058, 0.12), (0.046, 0.24), (0.036, 0.34)], SKIN),
            lathe([(0.037, 0.34), (0.035, LEG_BONE + 0.02)], WHITE),
        ],
        Bone.FOOT: [
            capsule(ANKLE_FROM_PEDAL - 0.025 * UP, (0, 0.06, 0.035), (0.045, 0.032), SHORTS, 8),
            blob(ORIGIN, (0.06, 0.045, 0.012), "#7c838d", 6),
        ],
    }
    return {bone: merge(meshes) for bone, meshes in shapes.items()}

"""Where each rigid part of the bicycle and its rider is, in a given state.

Positive θ steers to the rider's left. Steering left lowers ω̈, and steering into a lean rights a bicycle, so positive
ω leans left. Positive d adds to that lean, so it too is to the left.
"""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from reloclab.domains.bicycle.physics import SPEED, TYRE_RADIUS, WHEELBASE, BicycleState
from reloclab_app.worlds.bicycle.scene.space import (
    AHEAD,
    RIGHT,
    SIDES,
    UP,
    Floats,
    apply,
    moved,
    reaching,
    turned,
    unit,
)

# The upright bicycle, with its back tyre on the origin.
BACK_HUB = np.array([0, 0, TYRE_RADIUS])
FRONT_HUB = np.array([0, WHEELBASE, TYRE_RADIUS])
RAKE = math.radians(19)
STEERING_AXIS = np.array([0, -math.sin(RAKE), math.cos(RAKE)])
CRANK_AXLE = np.array([0, 0.44, 0.28])
SADDLE = np.array([0, 0.245, 0.93])
CHEST = np.array([0, 0.43, 1.25])
# These are on the right, and mirrored on the left.
GRIP = np.array([0.26, 0.87, 1.03])
HIP = np.array([0.085, 0.26, 1.01])
SHOULDER = np.array([0.175, 0.545, 1.39])
PEDAL = np.array([0.135, 0.44, 0.28 + 0.165])
ANKLE_FROM_PEDAL = np.array([0, -0.08, 0.085])

ARM_BONE, LEG_BONE = 0.29, 0.44
GEAR_RATIO = 1.6
LYING_TILT = math.radians(76)


class Bone(IntEnum):
    """A limb's bones come in pairs, right and then left."""

    FRAME = 0
    FORK = 1
    BACK_WHEEL = 2
    FRONT_WHEEL = 3
    CRANKS = 4
    TORSO = 5
    UPPER_ARM = 6
    FOREARM = 8
    THIGH = 10
    SHIN = 12
    FOOT = 14


BONE_COUNT = 16


class Pose(NamedTuple):
    state: BicycleState
    seconds: float = 0.0
    """The time ridden, which turns the wheels and pedals."""
    toppled: float = 0.0
    """How far a fall has gone on after the episode's end, from 0 to 1."""

    @property
    def tilt(self) -> float:
        omega = self.state.omega
        return omega + (math.copysign(LYING_TILT, omega) - omega) * self.toppled**2

    @property
    def heading(self) -> float:
        return math.atan2(self.state.sin_psi, self.state.cos_psi)

    @property
    def centre(self) -> Floats:
        """The point on the ground midway between the tyres, or under a fallen rider."""
        state, left = self.state, math.copysign(0.7, self.state.omega) * self.toppled**2
        x, y = (state.x_back + state.x_front) / 2, (state.y_back + state.y_front) / 2
        return np.array([x - left * state.cos_psi, y - left * state.sin_psi, 0])


def place_bones(pose: Pose) -> Floats:
    """For each bone, the transform from the upright bicycle to the world. Limbs start out along z."""
    state, rolled = pose.state, -pose.seconds * SPEED / TYRE_RADIUS
    bones = np.tile(np.eye(4), (BONE_COUNT, 1, 1))
    # The raked fork turns a little further than θ, so that the tyre points along θ on the ground.
    bones[Bone.FORK] = turned(STEERING_AXIS, math.atan(math.tan(state.theta) / math.cos(RAKE)), FRONT_HUB)
    bones[Bone.BACK_WHEEL] = turned(RIGHT, rolled, BACK_HUB)
    bones[Bone.FRONT_WHEEL] = bones[Bone.FORK] @ turned(RIGHT, rolled, FRONT_HUB)
    bones[Bone.CRANKS] = turned(RIGHT, rolled / GEAR_RATIO, CRANK_AXLE)
    sway = turned(AHEAD, -math.asin(state.shift / (CHEST - SADDLE)[2]), SADDLE)
    bones[Bone.TORSO] = sway @ turned(unit(CHEST - SADDLE), 0.35 * state.theta, SADDLE)
    for side, mirror in enumerate(SIDES):
        sign = mirror[0]
        shoulder, grip = apply(bones[Bone.TORSO], SHOULDER * mirror), apply(bones[Bone.FORK], GRIP * mirror)
        arm = _limb(shoulder, grip, ARM_BONE, np.array([0.7 * sign, -0.5, -0.6]))
        bones[Bone.UPPER_ARM + side], bones[Bone.FOREARM + side] = arm
        pedal = apply(bones[Bone.CRANKS], CRANK_AXLE + sign * (PEDAL - CRANK_AXLE))
        leg = _limb(HIP * mirror, pedal + ANKLE_FROM_PEDAL, LEG_BONE, np.array([0.08 * sign, 1, 0.3]))
        bones[Bone.THIGH + side], bones[Bone.SHIN + side] = leg
        bones[Bone.FOOT + side] = moved(pedal)
    return moved((state.x_back, state.y_back, 0)) @ turned(UP, pose.heading) @ turned(AHEAD, -pose.tilt) @ bones


def _limb(root: Floats, tip: Floats, bone: float, bend: Floats) -> tuple[Floats, Floats]:
    """Two bones of equal length whose joint points towards `bend`. They stretch if they cannot reach."""
    along = unit(tip - root)
    slack = math.sqrt(max(bone**2 - math.dist(root, tip) ** 2 / 4, 0))
    joint = (root + tip) / 2 + slack * unit(bend - along * (bend @ along))
    return reaching(root, joint, bone), reaching(joint, tip, bone)

"""Mountain Car (Moore 1990), with the equations of Sutton and Barto's example 10.1."""

import math

from reloclab import CONTINUES, DOMAINS, GOAL, Simulator, Variable, setting, uniform

LEFT_WALL, FLAG, TOP_SPEED = -1.2, 0.5, 0.07


@DOMAINS.register
class MountainCar(Simulator):
    """A weak car must swing back and forth to climb out of a valley."""

    kind = "mountain_car"
    title = "Mountain Car"
    actions = ("left", "coast", "right")
    variables = (Variable("position", LEFT_WALL, 0.6), Variable("velocity", -TOP_SPEED, TOP_SPEED))

    force: float = setting(0.001, "Force", "How hard the engine pushes.", gt=0, le=1)
    gravity: float = setting(0.0025, "Gravity", "How hard the slope pulls.", ge=0, le=1)

    def start(self, bits):
        return -0.6 + 0.2 * uniform(bits), 0.0

    def step(self, state, action, bits):
        position, velocity = state
        velocity += (action - 1) * self.force - self.gravity * math.cos(3 * position)
        velocity = min(max(velocity, -TOP_SPEED), TOP_SPEED)
        position = min(max(position + velocity, LEFT_WALL), 0.6)
        if position == LEFT_WALL:
            velocity = max(velocity, 0.0)
        return (position, velocity), -1.0, GOAL if position >= FLAG and velocity >= 0 else CONTINUES

"""The inverted pendulum of Lagoudakis and Parr (2003), on which LSPI is known to work: a control for the trial."""

import math

from reloclab import CONTINUES, DOMAINS, FAILURE, Simulator, Variable, uniform

POLE, CART, LENGTH, GRAVITY, SECONDS = 2.0, 8.0, 0.5, 9.8, 0.1


@DOMAINS.register
class Pole(Simulator):
    """Keep a pole upright with three noisy forces."""

    kind = "pole"
    actions = ("left", "none", "right")
    variables = (Variable("angle", -math.pi / 2, math.pi / 2), Variable("rate", -6.0, 6.0))
    measures = ("successful_steps",)

    def start(self, bits):
        return 0.2 * uniform(bits) - 0.1, 0.0

    def step(self, state, action, bits):
        angle, rate = state
        force, share = 50 * (action - 1) + 20 * uniform(bits) - 10, 1 / (POLE + CART)
        pull = GRAVITY * math.sin(angle) - share * POLE * LENGTH * rate**2 * math.sin(2 * angle) / 2
        pull -= share * math.cos(angle) * force
        rate += SECONDS * pull / (4 * LENGTH / 3 - share * POLE * LENGTH * math.cos(angle) ** 2)
        angle += SECONDS * rate
        fell = abs(angle) > math.pi / 2
        return (angle, rate), -1.0 * fell, FAILURE if fell else CONTINUES

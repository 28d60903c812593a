"""A small neural network of values that masters the lane, as a plugin. It takes failure to be the only reward.

One step hardly changes a value, so a separate estimate for each action would differ from the next mostly by noise.
The network therefore learns only a state's value, and an action is judged by that value's slope along the action's
mean effect on the variables, much as in Doya (2000). The effects are learnt from the random actions. The network
gives a state and its mirror image the same value.

Each step makes a Q-learning update of the output weights, which is what the triggers see. Every so often, all the
weights are fitted to λ-returns of the recent steps.
"""

import math
from typing import NamedTuple

import numba
import numpy as np

from reloclab import LEARNERS, Learner, epsilon_greedy, part, q_update, records, setting, uniform
from reloclab.domains.bicycle.dynamics import FAILURE_REWARD
from reloclab.learning.variables import new_packing
from reloclab.streams import below, draw, halves

VARIABLES, UNITS, GAIN = 6, 16, 3.0
BIAS, OUTPUT, CONSTANT = range(VARIABLES, VARIABLES + 3)
"""The rows of the weights that follow the variables' own."""
KEPT, FIT_EVERY, REPLAYS, BATCH = 10_000, 1000, 2, 32
CELLS = 6
"""Across each variable. The cells name the candidates, and hold the samples for their uncertainty."""

helper = numba.njit(error_model="numpy")


@LEARNERS.register
class ValueNet(Learner):
    """Learns how near each state is to failure, and acts to move away from it."""

    kind = "value_net"
    title = "Value network"

    rate: float = setting(0.02, "Fitting rate", "Adam's step size.", gt=0)
    trace_decay: float = setting(0.9, "Trace decay", "How far a return looks ahead.", "λ", ge=0, le=1)

    @property
    def values_layout(self):
        return self.kind

    def build_values(self, domain):
        actions = tuple(range(len(domain.action_names)))
        weights, effects = np.zeros((CONSTANT + 1, UNITS)), np.zeros((len(actions), VARIABLES))
        cells, packing = np.zeros((CELLS**VARIABLES, len(actions))), new_packing(domain, 1023, 10)
        return Network(cells, weights, effects, np.zeros((3, UNITS)), np.zeros(len(actions)), packing, actions)

    def build_rule(self, domain):
        memory = records(KEPT, percept=int, action=int, next_percept=int, failed=bool, broken=bool, target=float)
        counts = records(1, steps=int, fitted=int, at_random=bool)
        tries, moments = np.zeros(len(domain.action_names)), np.zeros((3, CONSTANT + 1, UNITS))
        return NetworkRule(domain.discount, self.rate, self.trace_decay, memory, counts, tries, moments)


@part
class Network(NamedTuple):
    q: np.ndarray
    """The latest value in each cell."""
    weights: np.ndarray
    effects: np.ndarray
    units: np.ndarray
    gaps: np.ndarray
    """Both are working space."""
    packing: tuple
    actions: tuple

    def perceive(self, domain, state):
        return self.packing.pack(domain, state)

    def inputs(self, percept):
        share = self.packing.share
        return (
            GAIN * share(percept, 0), GAIN * share(percept, 1), GAIN * share(percept, 2),
            GAIN * share(percept, 3), GAIN * share(percept, 4), GAIN * share(percept, 5),
        )  # fmt: skip

    def row_count(self):
        return 1

    def row(self, percept, which):
        cell = 0
        for index in range(VARIABLES):
            cell = cell * CELLS + min(int((self.packing.share(percept, index) + 1) * (CELLS / 2)), CELLS - 1)
        return cell

    def odds(self, percept):
        """The log-odds of failure, discounted, after the best action. It leaves each action's excess in `gaps`."""
        odds = forward(self.weights, self.inputs(percept), self.units)
        compare_actions(self.weights, self.units, self.effects, self.gaps)
        return odds

    def value(self, percept, action):
        return FAILURE_REWARD * chance(self.odds(percept) + self.gaps[action])

    def best(self, percept):
        return FAILURE_REWARD * chance(forward(self.weights, self.inputs(percept), self.units))

    def greedy(self, percept, bits):
        self.odds(percept)
        return lowest(self.gaps)

    def add(self, percept, action, change):
        forward(self.weights, self.inputs(percept), self.units)
        nudge_output(self.weights, self.units, change / FAILURE_REWARD)
        self.q[self.row(percept, 0), action] = self.value(percept, action)

    def room_for_policies(self):
        return 1, np.zeros(0)

    def freeze(self, policy):
        pass

    def frozen_greedy(self, policies, offset, percept, bits):
        return self.greedy(percept, bits)


@part
class NetworkRule(NamedTuple):
    gamma: float
    rate: float
    trace_decay: float
    memory: np.ndarray
    counts: np.ndarray
    tries: np.ndarray
    moments: np.ndarray
    """Adam's: the gradient, and its running mean and square."""

    def learn(self, values, move, alpha, epsilon, key):
        counts = self.counts[0]
        if not counts["steps"]:
            for place in range(OUTPUT * UNITS):
                values.weights[place // UNITS, place % UNITS] = 2 * uniform(halves(draw(key, place))[0]) - 1
            self.moments[2, :, :] = 0.1
        kept = self.memory[counts["steps"] % KEPT]
        kept["percept"], kept["action"], kept["next_percept"] = move.percept, move.action, move.next_percept
        kept["failed"], kept["broken"] = move.terminal, False
        counts["steps"] += 1
        if counts["at_random"]:
            self.tries[move.action] += 1
            before, after = values.inputs(move.percept), values.inputs(move.next_percept)
            for index in range(VARIABLES):
                error = after[index] - before[index] - values.effects[move.action, index]
                values.effects[move.action, index] += error / self.tries[move.action]
        q_update(values, move, alpha, self.gamma)
        return REPLAYS

    def act(self, values, percept, epsilon, bits):
        """It fits here, so that the triggers do not take a fit for one step's change."""
        counts = self.counts[0]
        if counts["steps"] >= counts["fitted"] + FIT_EVERY:
            self.fit(values, (counts["steps"] - counts["fitted"]) * REPLAYS, np.uint64(bits))
            counts["fitted"] = counts["steps"]
        epsilon = epsilon if counts["fitted"] else 1.0
        counts["at_random"] = uniform(bits) < epsilon
        return epsilon_greedy(values, percept, epsilon, bits)

    def interrupt(self):
        self.memory[(self.counts[0]["steps"] - 1) % KEPT]["broken"] = True
        self.counts[0]["at_random"] = False

    def fit(self, values, samples, key):
        """A target is the return that the best action would have had, so exploration does not count against a state."""
        steps, risk, later = self.counts[0]["steps"], 0.0, 0.0
        for back in range(min(steps, KEPT)):
            kept = self.memory[(steps - 1 - back) % KEPT]
            if kept["broken"] or not back:
                risk = later = values.best(kept["next_percept"]) / FAILURE_REWARD
            risk = 1.0 if kept["failed"] else self.gamma * (later + self.trace_decay * (risk - later))
            later = chance(values.odds(kept["percept"]))
            kept["target"] = risk = max(risk - later * (1 - later) * values.gaps[kept["action"]], 0.0)
        for sample in range(samples):
            kept = self.memory[below(halves(draw(key, sample))[0], min(steps, KEPT))]
            inputs = values.inputs(kept["percept"])
            error = kept["target"] - chance(forward(values.weights, inputs, values.units))
            add_gradient(self.moments[0], inputs, values.units, error)
            if sample % BATCH == BATCH - 1:
                adam(values.weights, self.moments, self.rate)


@helper
def chance(odds):
    return 1 / (1 + math.exp(-odds))


@helper
def forward(weights, inputs, units):
    """A unit is a smooth ramp and its mirror image. `units` gets their outputs, and the slopes by input and bias."""
    for unit in range(UNITS):
        drive = 0.0
        for index in range(VARIABLES):
            drive += weights[index, unit] * inputs[index]
        plus, minus = weights[BIAS, unit] + drive, weights[BIAS, unit] - drive
        root_plus, root_minus = math.sqrt(plus * plus + 1), math.sqrt(minus * minus + 1)
        plus, minus, half = plus / root_plus, minus / root_minus, weights[OUTPUT, unit] / 2
        units[0, unit] = weights[BIAS, unit] + (root_plus + root_minus) / 2
        units[1, unit], units[2, unit] = half * (plus - minus), half * (2 + plus + minus)
    odds = weights[CONSTANT, 0]
    for unit in range(UNITS):
        odds += weights[OUTPUT, unit] * units[0, unit]
    return odds


@helper
def compare_actions(weights, units, effects, gaps):
    gaps[:] = 0.0
    for index in range(VARIABLES):
        slope = 0.0
        for unit in range(UNITS):
            slope += weights[index, unit] * units[1, unit]
        for action in range(len(gaps)):
            gaps[action] += slope * effects[action, index]
    least = gaps[lowest(gaps)]
    for action in range(len(gaps)):
        gaps[action] -= least


@helper
def lowest(numbers):
    place = 0
    for other in range(len(numbers)):
        place = other if numbers[other] < numbers[place] else place
    return place


@helper
def nudge_output(weights, units, change):
    """The smallest change of the output weights that moves the log-odds so far."""
    squares = 1.0
    for unit in range(UNITS):
        squares += units[0, unit] ** 2
    for unit in range(UNITS):
        weights[OUTPUT, unit] += change / squares * units[0, unit]
    weights[CONSTANT, 0] += change / squares


@helper
def add_gradient(gradient, inputs, units, error):
    for unit in range(UNITS):
        for index in range(VARIABLES):
            gradient[index, unit] += error * inputs[index] * units[1, unit]
        gradient[BIAS, unit] += error * units[2, unit]
        gradient[OUTPUT, unit] += error * units[0, unit]
    gradient[CONSTANT, 0] += error


@helper
def adam(weights, moments, rate):
    for row, unit in np.ndindex(weights.shape):
        gradient, moments[0, row, unit] = moments[0, row, unit], 0.0
        moments[1, row, unit] += 0.1 * (gradient - moments[1, row, unit])
        moments[2, row, unit] += 0.002 * (gradient * gradient - moments[2, row, unit])
        weights[row, unit] += rate * moments[1, row, unit] / (math.sqrt(moments[2, row, unit]) + 1e-3)

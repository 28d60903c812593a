"""Online least-squares policy iteration (Lagoudakis and Parr 2003; Buşoniu and others 2010), as a plugin.

Q(s, a) is a quadratic in the variables that all actions share, plus a linear term for each action, all under a bell
curve and above a constant. Without the bell it does not even balance a pole. Between two solutions,
small TD updates keep the values moving, since Bored and the paper's candidates go by their changes.
"""

import math
from typing import NamedTuple

import numba
import numpy as np

from reloclab import LEARNERS, Learner, epsilon_greedy, part, q_update, setting
from reloclab.learning.linear import new_linear

PLACES = 2**16


@LEARNERS.register
class Lspi(Learner):
    """Solves for the values that fit all recent steps best."""

    kind = "lspi"
    title = "LSPI"

    every: int = setting(1000, "Solve every", "The steps between two solutions.", ge=1)
    keep: float = setting(0.9, "Memory", "The weight that earlier steps keep at each solution.", gt=0, le=1)
    ridge: float = setting(1e-3, "Ridge", "What keeps the equations solvable.", gt=0)
    width: float = setting(0.25, "Width", "Of the bell, as a share of each variable's reach.", gt=0)

    @property
    def values_layout(self):
        return self.kind

    def build_values(self, domain):
        size = len(domain.variables) + 1
        linear = new_linear(domain)
        return Quadratic(
            np.zeros((PLACES, len(linear.actions))),
            linear,
            np.zeros((size, size)),
            np.zeros(1),
            self.width,
            linear.actions,
        )

    def build_rule(self, domain):
        size = len(domain.variables) + 1
        count = size * (size + 1) // 2 + size * len(domain.action_names) + 1
        arrays = np.zeros((count, count)), np.zeros(count), np.zeros((2, count)), np.zeros(1, int)
        return LspiRule(domain.discount, self.every, self.keep, self.ridge, *arrays)


@part
class Quadratic(NamedTuple):
    q: np.ndarray
    """The latest value in each of some coarse cells, which name the candidates and hold their samples."""
    linear: tuple
    shared: np.ndarray
    base: np.ndarray
    width: float
    actions: tuple

    def perceive(self, domain, state):
        return self.linear.perceive(domain, state)

    def feature(self, percept, index):
        return self.linear.packing.share(percept, index) if index < len(self.shared) - 1 else 1.0

    def row_count(self):
        return 1

    def row(self, percept, which):
        cell = 0
        for index in range(len(self.shared) - 1):
            cell = cell * 13 + int((self.feature(percept, index) + 1) * 6)
        return cell % PLACES

    def bell(self, percept):
        squares = 0.0
        for index in range(len(self.shared) - 1):
            squares += self.feature(percept, index) ** 2
        return math.exp(-squares / (2 * self.width**2))

    def level(self, percept):
        total = 0.0
        for first in range(len(self.shared)):
            for second in range(first + 1):
                total += self.shared[first, second] * self.feature(percept, first) * self.feature(percept, second)
        return total

    def value(self, percept, action):
        return self.base[0] + self.bell(percept) * (self.level(percept) + self.linear.value(percept, action))

    def best(self, percept):
        return self.base[0] + self.bell(percept) * (self.level(percept) + self.linear.best(percept))

    def greedy(self, percept, bits):
        return self.linear.greedy(percept, bits)

    def add(self, percept, action, change):
        self.linear.add(percept, action, change * self.bell(percept))
        self.q[self.row(percept, 0), action] = self.value(percept, action)

    def room_for_policies(self):
        return self.linear.room_for_policies()

    def freeze(self, policy):
        pass

    def frozen_greedy(self, policies, offset, percept, bits):
        return self.linear.greedy(percept, bits)


@part
class LspiRule(NamedTuple):
    gamma: float
    every: int
    keep: float
    ridge: float
    matrix: np.ndarray
    targets: np.ndarray
    features: np.ndarray
    steps: np.ndarray

    def learn(self, values, move, alpha, epsilon, key):
        self.fill(values, 0, move.percept, move.action)
        self.fill(values, 1, move.next_percept, values.greedy(move.next_percept, key >> 32))
        add_step(self.matrix, self.targets, self.features, 0.0 if move.terminal else self.gamma, move.reward)
        self.steps[0] += 1
        if self.steps[0] % self.every == 0:
            values.base[0] = solve(self.matrix, self.targets, self.keep, self.ridge, values.linear.q, values.shared)
        q_update(values, move, alpha, self.gamma)
        return 0

    def fill(self, values, which, percept, action):
        self.features[which, :] = 0.0
        self.features[which, -1] = 1.0
        place, bell = values.linear.q.size, values.bell(percept)
        for first in range(len(values.shared)):
            feature = bell * values.feature(percept, first)
            self.features[which, first * len(values.actions) + action] = feature
            for second in range(first + 1):
                self.features[which, place] = feature * values.feature(percept, second)
                place += 1

    def act(self, values, percept, epsilon, bits):
        return epsilon_greedy(values, percept, epsilon, bits)

    def interrupt(self):
        pass


@numba.njit
def add_step(matrix, targets, features, discount, reward):
    for row in range(len(matrix)):
        now = features[0, row]
        if now:
            targets[row] += now * reward
            for column in range(len(matrix)):
                matrix[row, column] += now * (features[0, column] - discount * features[1, column])


@numba.njit(_nrt=True)
def solve(matrix, targets, keep, ridge, linear, shared):
    weights = np.linalg.solve(matrix + ridge * np.eye(len(matrix)), targets)
    for place in range(linear.size):
        linear.flat[place] = weights[place]
    place = linear.size
    for first in range(len(shared)):
        for second in range(first + 1):
            shared[first, second], place = weights[place], place + 1
    matrix *= keep
    targets *= keep
    return weights[-1]

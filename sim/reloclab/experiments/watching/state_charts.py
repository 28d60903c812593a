"""The states of a world that has no picture, laid out on a plane: one by one, or over two variables."""

import math
from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from reloclab.compiling import Array
from reloclab.domains.domain import Domain
from reloclab.engine.probes import action_values
from reloclab.engine.run import Run
from reloclab.learning.learner import TABLE
from reloclab.numbers import format_number

_LONGEST_ROW = 12
_SAMPLES = 64


class Readings(NamedTuple):
    """Each is indexed [row, column] from the top left, and is not a number where nothing is known."""

    values: Array
    actions: Array
    """One best action."""
    visits: Array
    targets: Array
    """How often a relocation has led there."""


class Axis(NamedTuple):
    title: str
    ticks: list[tuple[float, str]]
    """Places run from 0 to 1, rightwards or downwards."""


class Chart(ABC):
    name: str
    across: Axis
    down: Axis
    shape: tuple[int, int] | None = None
    """Its rows and columns, if each cell is one state."""
    states: Array
    """Then the number of each cell's state, or not a number."""

    @abstractmethod
    def read(self, run: Run) -> Readings: ...

    @abstractmethod
    def places(self, snapshots: Array) -> Array:
        """An x and a y from 0 to 1 for each snapshot."""

    @abstractmethod
    def describe(self, x: float, y: float) -> str:
        """What lies at a place, or nothing."""


def charts_of(domain: Domain) -> list[Chart]:
    """The most telling first."""
    count = len(domain.variables)
    if count and domain.snapshots_at(np.zeros((0, count))) is not None:
        pairs = [(x, y) for x in range(count) for y in range(x + 1, count)] or [(0, 0)]
        return [VariableChart(domain, *pair) for pair in pairs]
    digits = _digits(domain)
    return [*([StateChart(domain, digits)] if 2 <= len(digits) <= 4 else []), StateChart(domain, {})]


def _digits(domain: Domain) -> dict[str, int]:
    """The sizes of the columns that explain a state's number, if they are its digits."""
    last = domain.observed_columns(np.array([domain.state_count - 1]))
    sizes = {name: int(column[0]) + 1 for name, column in last.items() if column.dtype.kind in "iu"}
    return sizes if math.prod(sizes.values()) == domain.state_count else {}


def cell_at(array: Array, x: float, y: float) -> float:
    rows, columns = array.shape
    return float(array[min(int(y * rows), rows - 1), min(int(x * columns), columns - 1)])


class StateChart(Chart):
    """A cell for each state: in reading order, or by its first two digits, with a panel for each of the others."""

    shape: tuple[int, int]

    def __init__(self, domain: Domain, digits: dict[str, int]) -> None:
        self._domain, self._dynamics, states = domain, domain.dynamics(), np.arange(domain.state_count)
        if digits:
            names, (rows, columns, across, down) = [*digits], [*digits.values(), 1, 1][:4]
            y, x, panel_x, panel_y = [*domain.observed_columns(states).values(), 0 * states, 0 * states][:4]
            self._y, self._x = y + panel_y * (rows + 1), x + panel_x * (columns + 1)
            self.name = f"By {names[0]} and {names[1]}"
            self.across = _digit_axis(names[1], columns, names[2:3], across)
            self.down = _digit_axis(names[0], rows, names[3:4], down)
        else:
            width = _row_length(len(states))
            self._y, self._x = np.divmod(states, width)
            self.name = "By state"
            rows = int(self._y[-1]) + 1
            self.across = Axis("state" if rows == 1 else "state, past the first of its row", _ticks(width))
            self.down = Axis("first state of the row", _ticks(rows, width)) if rows > 1 else Axis("", [])
        self.shape = int(self._y.max()) + 1, int(self._x.max()) + 1
        self.states = self.spread(states)

    def spread(self, by_state: Array) -> Array:
        cells = np.full(self.shape, np.nan)
        cells[self._y, self._x] = by_state
        return cells

    def read(self, run: Run) -> Readings:
        visits, targets = run.recorder.visits, run.recorder.arrivals
        values, actions = np.full((2, len(visits)), np.nan)
        if run.condition.effective_learner.values_layout == TABLE:
            seen = np.flatnonzero(visits)
            values[seen], actions[seen] = _best(run.q[seen])
        return Readings(*map(self.spread, (values, actions, _counts(visits), _counts(targets))))

    def places(self, snapshots: Array) -> Array:
        states = [int(self._dynamics.observe(self._dynamics.restore(row))) for row in snapshots]
        return np.stack([(self._x[states] + 0.5) / self.shape[1], (self._y[states] + 0.5) / self.shape[0]], axis=1)

    def describe(self, x: float, y: float) -> str:
        if math.isnan(state := cell_at(self.states, x, y)):
            return ""
        columns = self._domain.observed_columns(np.array([int(state)]))
        digits = ", ".join(f"{name} {column[0]}" for name, column in columns.items())
        return f"State {state:.0f}" + (f" ({digits})" if digits else "")


class VariableChart(Chart):
    """Two continuous variables. The values are those with any others at their means over the visits."""

    def __init__(self, domain: Domain, x: int, y: int) -> None:
        self._domain, self._x, self._y, variables = domain, x, y, domain.variables
        self._lows = np.array([variable.low for variable in variables], float)
        self._spans = np.array([variable.high for variable in variables]) - self._lows
        bins = tuple(_digits(domain).values())
        self._bins = bins if len(bins) == len(variables) else None
        self.name = f"By {variables[x].name}" + f" and {variables[y].name}" * (x != y)
        self.across, self.down = self._axis(x, 1), self._axis(y, -1) if x != y else Axis("", [])

    def read(self, run: Run) -> Readings:
        shares, middles = np.full((_SAMPLES, _SAMPLES, len(self._lows)), 0.5), (np.arange(_SAMPLES) + 0.5) / _SAMPLES
        visits = targets = np.full((1, 1), np.nan)
        if self._bins:
            counts = run.recorder.visits.reshape(self._bins)
            visits, targets = self._flatten(counts), self._flatten(run.recorder.arrivals.reshape(self._bins))
            for index, size in enumerate(self._bins):
                totals = np.moveaxis(counts, index, 0).reshape(size, -1).sum(axis=1)
                shares[..., index] = np.average(np.arange(size) + 0.5, weights=totals + 1e-9) / size
        shares[..., self._y], shares[..., self._x] = middles[::-1, None], middles
        snapshots = self._domain.snapshots_at(shares.reshape(_SAMPLES**2, -1) * self._spans + self._lows)
        assert snapshots is not None
        values, actions = (each.reshape(_SAMPLES, _SAMPLES) for each in _best(action_values(run, snapshots)))
        if self._bins:
            unseen = np.isnan(visits[np.ix_(*((middles * size).astype(int) for size in visits.shape))])
            values[unseen] = actions[unseen] = np.nan
        return Readings(values, actions, visits, targets)

    def places(self, snapshots: Array) -> Array:
        shares = np.nan_to_num((self._domain.variable_values(snapshots) - self._lows) / self._spans).clip(0, 1)
        heights = shares[:, self._y] if self._x != self._y else np.full(len(shares), 0.5)
        return np.stack([shares[:, self._x], 1 - heights], axis=1)

    def describe(self, x: float, y: float) -> str:
        shares, variables = {self._x: x}, self._domain.variables
        shares.setdefault(self._y, 1 - y)
        numbers = {variables[at].name: self._lows[at] + share * self._spans[at] for at, share in shares.items()}
        return "At " + ", ".join(f"{name} {format_number(number, 3)}" for name, number in numbers.items())

    def _flatten(self, counts: Array) -> Array:
        summed = counts.sum(axis=tuple(set(range(counts.ndim)) - {self._x, self._y}))
        return _counts(np.atleast_2d(summed.T)[::-1])

    def _axis(self, index: int, direction: int) -> Axis:
        shares = np.linspace(0, 1, 5)
        texts = [format_number(round(share * self._spans[index] + self._lows[index], 12), 3) for share in shares]
        return Axis(self._domain.variables[index].name, list(zip(shares[::direction].tolist(), texts, strict=True)))


def _best(q: Array) -> tuple[Array, Array]:
    return q.max(axis=1), q.argmax(axis=1).astype(float)


def _counts(counts: Array) -> Array:
    return np.where(counts > 0, counts, np.nan)


def _row_length(states: int) -> int:
    """A round number, so that a state's number can be read off the axes."""
    lengths = (digit * 10**power for power in range(1, 5) for digit in (1, 2, 2.5, 5))
    return states if states <= _LONGEST_ROW else int(next(length for length in lengths if length**2 >= states))


def _ticks(cells: int, unit: int = 1) -> list[tuple[float, str]]:
    stride = next(digit * 10**power for power in range(9) for digit in (1, 2, 5) if cells <= 12 * digit * 10**power)
    return [((cell + 0.5) / cells, f"{cell * unit:,}") for cell in range(0, cells, stride)]


def _digit_axis(name: str, size: int, panel_name: list[str], panels: int) -> Axis:
    if not panel_name:
        return Axis(name, _ticks(size))
    length = panels * (size + 1) - 1
    ticks = [((panel * (size + 1) + size / 2) / length, str(panel)) for panel in range(0, panels, 1 + panels // 12)]
    return Axis(f"{panel_name[0]}, and {name} within each panel", ticks)

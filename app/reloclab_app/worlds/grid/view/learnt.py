"""What a watched run knows of a grid world, as new arrays with an entry for each state. NaN is for nothing."""

import numpy as np

from reloclab.compiling import Array
from reloclab.domains.grid.solver import action_bits
from reloclab.domains.grid.world import GridWorld
from reloclab.engine import probes
from reloclab.engine.run import Run
from reloclab.numbers import format_number


class Learnt:
    """Use it before the run moves on. The work grows with the visited states rather than with the map."""

    def __init__(self, run: Run) -> None:
        assert isinstance(run.domain, GridWorld)
        self._run, self.world = run, run.domain
        # A tile may have been painted over since the agent stood on it.
        self._states = np.flatnonzero((run.recorder.visits > 0) & self.world.can_act)
        self._q = np.ascontiguousarray(run.q.take(self._states, axis=0).T)
        self._best = self._q.max(axis=0)

    def values(self) -> Array:
        return self._spread(self._best)

    def action_values(self) -> Array:
        """Indexed [state, action]."""
        return self._spread(self._q.T)

    def best_actions(self) -> Array:
        """Bit a is set where action a is among the best."""
        return self._spread(action_bits((self._q == self._best).T), 0, np.uint8)

    def visits(self) -> Array:
        return self._spread(self._run.recorder.visits[self._states])

    def arrivals(self) -> Array:
        """How often each state has been the target of a relocation."""
        counts = self._run.recorder.arrivals[self._states]
        return self._spread(np.where(counts > 0, counts, np.nan))

    def uncertainties(self) -> Array | None:
        """None for a method that keeps no samples."""
        widths = probes.uncertainties(self._run)
        return None if widths is None else self._spread(widths[self._states])

    def errors(self, optimal_values: Array) -> Array:
        return self._spread(abs(self._best - optimal_values.take(self._states)))

    def candidates(self) -> Array:
        marked = np.zeros(self.world.state_count, bool)
        marked[probes.candidates(self._run)[:, 0] >> self.world.states.hidden_bits] = True
        return marked

    def loops(self) -> Array:
        """States among which the best actions, without slips, go round for ever."""
        from scipy.sparse import csr_array
        from scipy.sparse.csgraph import connected_components

        count = len(self._states)
        marked = np.zeros(count, bool)
        actions, sources = np.nonzero(self._q == self._best)
        # Node `count` stands for every way out: an ending, or a state with no policy yet.
        nodes = np.full(self.world.state_count, count)
        nodes[self._states] = np.arange(count)
        for goal in range(1 << self.world.states.hidden_bits):
            successors, ends = self.world.intended_successors(self._states, goal)
            targets = np.where(ends[sources, actions], count, nodes[successors[sources, actions]])
            graph = csr_array((np.ones(len(sources)), (sources, targets)), shape=(count + 1, count + 1))
            groups = connected_components(graph, connection="strong")[1]
            leaky = groups[sources][groups[sources] != groups[targets]]
            marked |= ~np.isin(groups[:count], leaky)
        return self._spread(marked, False, np.bool_)

    def busiest_situations(self, most: int) -> list[int]:
        """Those in which the agent has acted most, in the order of their numbers."""
        if self.world.situation_count <= most:
            return list(range(self.world.situation_count))
        visits = np.bincount(self.world.locate_states(self._states)[0], self._run.recorder.visits[self._states])
        return sorted(number for number in np.argsort(-visits)[:most].tolist() if visits[number])

    def describe(self, situation: int, x: int, y: int, optimal_values: Array | None) -> str:
        """One tile's numbers, on a line."""
        state, recorder = int(self.world.states_in(situation)[y, x]), self._run.recorder
        parts = [f"({x}, {y})"]
        if state in self._states:
            values = zip("↑→↓←", self._run.q[state], strict=True)
            parts.append("Q " + " ".join(f"{arrow}{format_number(q)}" for arrow, q in values))
            parts.append(f"visits {recorder.visits[state]:,}")
            if (widths := probes.uncertainties(self._run)) is not None and not np.isnan(widths[state]):
                parts.append(f"uncertainty {format_number(widths[state])}")
            if self._run.condition.method.relocates:
                parts.append(f"jumps to here {recorder.arrivals[state]:,}")
        else:
            parts.append(f"{self.world.palette[self.world.tiles[y, x]].label}, where the agent has no values")
        if optimal_values is not None and state >= 0 and not np.isnan(optimal_values[state]):
            parts.append(f"optimal {format_number(optimal_values[state])}")
        return " · ".join(parts)

    def _spread(self, known: Array, blank: float = np.nan, kind: type = np.float32) -> Array:
        everywhere: Array = np.full((self.world.state_count, *known.shape[1:]), blank, kind)
        # The values of a run that has diverged may be too large for single precision.
        with np.errstate(over="ignore"):
            everywhere[self._states] = known
        return everywhere

"""What a watched run knows of a grid world, as new arrays indexed [memory, y, x]. NaN is where it knows nothing."""

import numpy as np

from reloclab.compiling import Array
from reloclab.domains.grid.outcomes import ENDING_MASK, SITUATION_SHIFT
from reloclab.domains.grid.solver import Solution
from reloclab.domains.grid.tiles import Tile
from reloclab.domains.grid.world import GridWorld
from reloclab.engine import probes
from reloclab.engine.run import Run
from reloclab.experiments.watching.narration import number


class GridMaps:
    """Use it before the run moves on. The work grows with the visited states rather than with the map."""

    def __init__(self, run: Run) -> None:
        world = run.condition.domain
        assert isinstance(world, GridWorld)
        self._run, self._world = run, world
        visited = np.flatnonzero(run.recorder.visits > 0)
        # A tile may have been painted over since the agent stood on it.
        tiles = world.tiles.take(visited, mode="wrap")
        ends = [Tile.WALL, Tile.PUNISHMENT]
        ends += [
            goal for goal in (Tile.GOAL_A, Tile.GOAL_B) if world.rules.active_goals in ("both", goal.symbol.lower())
        ]
        self._states = visited[~np.isin(np.arange(len(Tile)), ends)[tiles]]
        self._q = np.ascontiguousarray(run.q.take(self._states, axis=0).T)
        self._best = self._q.max(axis=0)

    def values(self) -> Array:
        return self._spread(self._best)

    def action_values(self) -> Array:
        """Indexed [memory, y, x, action]."""
        return self._spread(self._q.T)

    def best_actions(self) -> Array:
        """Bit a is set where action a is among the best."""
        bits = np.uint8(1) << np.arange(4, dtype=np.uint8)[:, None]
        return self._spread(((self._q == self._best) * bits).sum(axis=0, dtype=np.uint8), 0, np.uint8)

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
        marked = np.zeros(self._world.shape, bool)
        marked[self._world.locate(probes.candidates(self._run))] = True
        return marked

    def loops(self) -> Array:
        """States among which the best actions, without slips, go round for ever."""
        from scipy.sparse import csr_array
        from scipy.sparse.csgraph import connected_components

        outcomes, count = self._world.outcomes, len(self._states)
        marked = np.zeros(count, bool)
        actions, sources = np.nonzero(self._q == self._best)
        # Node `count` stands for every way out: an ending, or a state with no policy yet.
        nodes = np.full(self._world.state_count, count)
        nodes[self._states] = np.arange(count)
        for hidden in range(1 << outcomes.hidden_bits):
            moves = outcomes.table[self._states[sources] << outcomes.hidden_bits | hidden, actions]
            targets = np.where(moves & ENDING_MASK, count, nodes[moves >> SITUATION_SHIFT + outcomes.hidden_bits])
            graph = csr_array((np.ones(len(sources)), (sources, targets)), shape=(count + 1, count + 1))
            groups = connected_components(graph, connection="strong")[1]
            leaky = groups[sources][groups[sources] != groups[targets]]
            marked |= ~np.isin(groups[:count], leaky)
        return self._spread(marked, False, np.bool_)

    def describe(self, memory: int, x: int, y: int, solution: Solution | None) -> str:
        """One tile's numbers, on a line."""
        state, recorder = int(np.ravel_multi_index((memory, y, x), self._world.shape)), self._run.recorder
        parts = [f"({x}, {y})"]
        if state in self._states:
            parts.append(
                "Q " + " ".join(f"{arrow}{number(q)}" for arrow, q in zip("↑→↓←", self._run.q[state], strict=True))
            )
            parts.append(f"visits {recorder.visits[state]:,}")
            if (widths := probes.uncertainties(self._run)) is not None and not np.isnan(widths[state]):
                parts.append(f"uncertainty {number(widths[state])}")
            if self._run.condition.method.relocates:
                parts.append(f"jumps to here {recorder.arrivals[state]:,}")
        else:
            parts.append(f"{Tile(self._world.tiles[y, x]).label}, where the agent has no values")
        if solution and not np.isnan(optimal := solution.values[memory, y, x]):
            parts.append(f"optimal {number(optimal)}")
        return " · ".join(parts)

    def _spread(self, known: Array, blank: float = np.nan, kind: type = np.float32) -> Array:
        everywhere: Array = np.full((self._world.state_count, *known.shape[1:]), blank, kind)
        everywhere[self._states] = known
        return everywhere.reshape(*self._world.shape, *known.shape[1:])

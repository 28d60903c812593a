"""One run of one method, to be stepped, watched, changed and saved."""

import math
import zlib
from collections.abc import Callable, Mapping
from functools import cache
from types import FunctionType

import numpy as np

from reloclab.compiling import Array, kernel
from reloclab.engine import loop
from reloclab.engine.condition import Condition
from reloclab.engine.episode import Trajectory, play_greedily
from reloclab.engine.parts import Parts, build_parts, carry_over, members, state_arrays
from reloclab.engine.progress import charges, new_curve
from reloclab.engine.recorder import NEVER, RECENT_STEPS, Recorder
from reloclab.errors import InputError
from reloclab.relocation.where.target import Destinations
from reloclab.streams import stream_key


class Run:
    """Its numbers depend only on the condition and its number, however it is stepped.

    Making one compiles the loop for its combination of kinds, unless that is in the cache. Stepping releases the GIL.
    A watched run also fills a `recorder`.
    """

    def __init__(self, condition: Condition, number: int = 0, *, watched: bool = False) -> None:
        if not isinstance(condition, Condition):
            raise TypeError(
                f"a run needs a Condition, such as experiment.conditions()[0], not {type(condition).__name__}"
            )
        if number < 0:
            raise InputError(f"runs are numbered from 0, so there is no run {number}")
        self.condition = condition
        self.number = number
        self.parts = build_parts(condition, number, watched)
        self._loop = _loop_for(self.parts)
        self._loop(*self.parts, 0.0, True)

    def advance(self, steps: float = math.inf) -> None:
        """Train for this many charged steps, or to the end of the budget."""
        until = self._clock_after(steps)
        if self.parts.recorder is not None:
            # Earlier steps would drop out of the ring before anyone saw them.
            self.recorder.control[0]["detail_from"] = until - RECENT_STEPS * (1 + self.parts.plan.cost)
            self.recorder.control[0]["pause_at_jump"] = NEVER
            self.recorder.control[0]["pause_at_ending"] = False
        self._loop(*self.parts, until, False)

    def step(self, action: int | None = None) -> None:
        """Take one action: the agent's own, or the one given."""
        if action is not None:
            self.condition.domain.check_action(action)
            self._progress["action"] = action
        self.advance(0.5)

    def advance_to_event(self, steps: float, *, jump: int | None = None, ending: bool = False) -> bool:
        """In a watched run, train until a relocation of at least `jump` steps back, or until an episode ends.

        Returns whether that happened within `steps` charged steps.
        """
        control, actions = self.recorder.control[0], self.actions
        control["detail_from"], control["pause_at_jump"], control["pause_at_ending"] = 0, jump or NEVER, ending
        self._loop(*self.parts, self._clock_after(steps), False)
        last = self.recorder.steps[self.actions % RECENT_STEPS]
        return self.actions > actions and bool(last["steps_back"] >= (jump or NEVER) or (ending and last["ending"]))

    def play(self, episode: int = 0) -> Trajectory:
        """A greedy episode with the present values. Right after a test, it is that test's episode of this number.

        It is cut after a million steps, whatever the test allows.
        """
        key = stream_key(self.parts.tester.key, self._progress["tested_at"], episode)
        return play_greedily(self.condition.domain, self.parts.values, key, self.condition.test.max_steps)

    def change(self, condition: Condition) -> None:
        """Carry on under other settings, an edited world or a longer budget, with the values and the clock so far."""
        if not self.condition.shares_values_with(condition):
            raise InputError("the run cannot carry on with other states; start a new one")
        clock, rows, earlier_trigger = self.clock, self.curve, self.condition.method.when
        curve = new_curve(len(rows) + condition.checkpoint_count)
        curve[: len(rows)] = rows
        fresh = build_parts(condition, self.number, self.parts.recorder is not None)
        edited = condition.domain != self.condition.domain
        self.condition, self.parts = condition, carry_over(self.parts, fresh)._replace(curve=curve)
        self._loop = _loop_for(self.parts)
        progress, plan, target = self._progress, self.parts.plan, self.parts.target
        progress["clock_offset"] += clock - self.clock
        progress["alpha"] = plan.alpha.in_episode(self.episodes - 1)
        progress["epsilon"] = plan.epsilon.in_episode(self.episodes - 1)
        if type(condition.method.when) is not type(earlier_trigger):
            progress["rho"] = self.parts.trigger.fresh()
        if edited and target is not None:
            used = np.flatnonzero(target.snapshots.moments["number"])
            if len(lost := used[~condition.domain.playable(target.snapshots.states[used])]):
                _drop(target, lost)
        self._loop(*self.parts, 0.0, edited and not condition.domain.playable(self.parts.snapshot[None])[0])

    def arrays(self) -> dict[str, Array]:
        """The run's whole state, as live arrays by name."""
        return state_arrays(self.parts) | {"curve": self.curve}

    def restore(self, arrays: Mapping[str, Array]) -> None:
        """Take on the state of a run with the same condition and number.

        Kernels trust the indices in these arrays, so whoever reads them from a file must check that it is undamaged.
        """
        rows = arrays.get("curve", np.zeros(()))
        parts = self.parts._replace(curve=new_curve(rows.size + self.condition.checkpoint_count))
        own = state_arrays(parts) | {"curve": parts.curve[: rows.size]}
        for name, array in own.items():
            if name not in arrays or (arrays[name].shape, arrays[name].dtype) != (array.shape, array.dtype):
                raise InputError(f'the array "{name}" is missing, or does not fit the run\'s settings')
        for name, array in own.items():
            array[...] = arrays[name]
        self.parts = parts

    def _clock_after(self, steps: float) -> float:
        if math.isnan(steps):
            raise InputError("steps: must be a number, not nan")
        return min(self.clock + float(steps), float(self.condition.steps))

    @property
    def _progress(self) -> np.void:
        progress: np.void = self.parts.progress[0]
        return progress

    @property
    def clock(self) -> float:
        """Charged steps so far."""
        return self.actions + charges(self._progress, self.parts.plan.cost)

    @property
    def finished(self) -> bool:
        return bool(self._progress["tested_at"] >= self.condition.steps)

    @property
    def actions(self) -> int:
        return int(self._progress["actions"])

    @property
    def relocations(self) -> int:
        return int(self._progress["relocations"])

    @property
    def episodes(self) -> int:
        """How many have started."""
        return int(self._progress["episodes"])

    @property
    def rho(self) -> float:
        return float(self._progress["rho"])

    @property
    def snapshot(self) -> Array:
        """A copy of the domain's present state."""
        return self.parts.snapshot.copy()

    @property
    def q(self) -> Array:
        """The live Q-table, read-only, indexed [state, action]. With tile coding its rows are tiles."""
        table = self.parts.values.q.view()
        table.flags.writeable = False
        return table

    @property
    def curve(self) -> Array:
        """A record for each test so far."""
        return self.parts.curve[: self._progress["tests"]]

    @property
    def recorder(self) -> Recorder:
        if self.parts.recorder is None:
            raise ValueError("only a run made with watched=True has a recorder")
        return self.parts.recorder


def _loop_for(parts: Parts) -> Callable[..., None]:
    kinds = [type(item) for _, item in members(parts) if hasattr(item, "_fields")]
    return _loop_of_kinds(tuple(f"{kind.__module__}.{kind.__name__}" for kind in kinds))


@cache
def _loop_of_kinds(kinds: tuple[str, ...]) -> Callable[..., None]:
    # Each combination is cached under a name of its own: two programs that add to one of numba's indexes at the same
    # moment can swap their entries.
    advance = FunctionType(loop.advance.__code__, vars(loop))
    advance.__qualname__ += f"_{zlib.crc32(repr(kinds).encode()):08x}"
    # The cache knows only our own sources, so it would miss an edit to a user's trigger.
    ours = all(kind.startswith("reloclab.") for kind in kinds)
    return kernel(advance, cached=ours, allocates=False)


@kernel
def _drop(target: Destinations, slots: Array) -> None:
    for slot in slots:
        target.drop(slot)

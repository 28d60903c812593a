"""One run of one method, to be stepped, watched, changed and saved."""

import math
from collections.abc import Callable, Mapping

import numpy as np

from reloclab.compiling import Array
from reloclab.engine.condition import Condition
from reloclab.engine.driver import Driver
from reloclab.engine.episode import Trajectory, play_greedily
from reloclab.engine.loading import Reader, is_derived, load_parts
from reloclab.engine.parts import build_parts, carry_over, state_arrays
from reloclab.engine.progress import NEVER
from reloclab.engine.recorder import RECENT_STEPS, Recorder
from reloclab.engine.state import RunState
from reloclab.errors import InputError, never
from reloclab.streams import stream_key


class Run(RunState):
    """Its numbers depend only on the condition and its number, however it is stepped.

    Making one compiles the loop for its combination of kinds, unless that is in the cache. Stepping releases the GIL.
    It asks `cancelled` many times a second, even in the middle of a test, and raises `Cancelled` if told to; the run
    can then carry on as if it had not. A watched run also fills a `recorder`.
    """

    def __init__(self, condition: Condition, number: int = 0, *, watched: bool = False) -> None:
        if not isinstance(condition, Condition):
            raise TypeError(
                f"a run needs a Condition, such as experiment.conditions()[0], not {type(condition).__name__}"
            )
        super().__init__(condition, number, build_parts(condition, watched=watched))
        self._driver = Driver([self])

    def advance(self, steps: float = math.inf, cancelled: Callable[[], bool] = never) -> None:
        """Train for this many charged steps, or to the end of the budget."""
        self._keep_details_before(self.clock + steps)
        self._driver.advance(steps, cancelled)

    def advance_to(self, spent: float, cancelled: Callable[[], bool] = never) -> None:
        """Train until this much of the budget is spent, in charged steps or in episodes."""
        self._keep_details_before(spent)
        self._driver.advance_to(spent, cancelled)

    def step(self, action: int | None = None, cancelled: Callable[[], bool] = never) -> None:
        """Take one action: the agent's own, or the one given."""
        if action is not None:
            self.domain.check_action(action)
            self.progress["action"] = action
        self.advance(0.5, cancelled)

    def advance_to_event(
        self, steps: float, *, jump: int | None = None, ending: bool = False, cancelled: Callable[[], bool] = never
    ) -> bool:
        """In a watched run, train until a relocation of at least `jump` steps back, or until an episode ends.

        Returns whether that happened within `steps` charged steps.
        """
        control, actions = self.recorder.control[0], self.actions
        control["detail_from"], control["pause_at_jump"], control["pause_at_ending"] = 0, jump or NEVER, ending
        self._driver.advance(steps, cancelled)
        last = self.recorder.steps[self.actions % RECENT_STEPS]
        return self.actions > actions and bool(last["steps_back"] >= (jump or NEVER) or (ending and last["ending"]))

    def play(self, episode: int = 0, at_least: int = 0) -> Trajectory:
        """A greedy episode with the present values. Right after a test, it is that test's episode of this number.

        It may last as long as a test's, or `at_least` steps if that is longer, but never more than a million.
        """
        key = stream_key(self.progress["testing_key"], self.progress["tested_at"], episode)
        return play_greedily(self.domain, self.parts.values, key, max(self.condition.test.max_steps, at_least))

    def change(self, condition: Condition) -> None:
        """Carry on under other settings, an edited world or a longer budget, with the values and the clock so far."""
        if not self.condition.shares_values_with(condition):
            raise InputError("the run cannot carry on with other states; start a new one")
        clock, world, trigger = self.clock, self.domain, self.condition.method.when
        version = sum(change.at <= clock for change in condition.changes)
        fresh = build_parts(condition, watched=self.parts.recorder is not None, version=version)
        # There is room for all that the new condition can add to the rows so far.
        curve, log = (
            np.concatenate([rows, getattr(fresh, name)], dtype=rows.dtype) for name, rows in self._so_far().items()
        )
        self.condition, self.parts = condition, carry_over(self.parts, fresh)._replace(curve=curve, episode_log=log)
        progress, plan = self.progress, self.parts.plan
        progress["changes"] = version
        progress["clock_offset"] += clock - self.clock
        progress["alpha"] = plan.alpha.in_episode(self.episodes - 1)
        progress["epsilon"] = plan.epsilon.in_episode(self.episodes - 1)
        if type(condition.method.when) is not type(trigger):
            progress["rho"] = self.parts.trigger.fresh()
        self._driver.take_up_parts(edited=self.domain != world)

    def arrays(self) -> dict[str, Array]:
        """The run's whole state, as live arrays by name."""
        arrays = state_arrays(self.parts) | self._so_far()
        if not self.progress["waiting"]:
            del arrays["frozen.policies"]
        return {name: array for name, array in arrays.items() if array.size or name == "curve"}

    def saved_arrays(self) -> dict[str, Array]:
        """Those that `load` needs."""
        return {name: array for name, array in self.arrays().items() if not is_derived(self.parts, name)}

    def load(self, read: Reader) -> list[str]:
        """Take on the state of a saved run with the same condition and number, checking all that kernels trust.

        Returns the names of the parts whose arrays did not fit, and which start afresh.
        """
        self.parts, lost = load_parts(self.condition, self.parts.recorder is not None, read)
        self._driver.take_up_parts()
        return lost

    def restore(self, arrays: Mapping[str, Array]) -> None:
        """Like `load`, where every part must fit."""
        parts, lost = load_parts(self.condition, self.parts.recorder is not None, lambda name, _: arrays.get(name))
        if lost:
            raise InputError(f'an array of "{lost[0]}" is missing, or does not fit the run\'s settings')
        self.parts = parts
        self._driver.take_up_parts()

    @property
    def recorder(self) -> Recorder:
        if self.parts.recorder is None:
            raise ValueError("only a run made with watched=True has a recorder")
        return self.parts.recorder

    def _keep_details_before(self, clock: float) -> None:
        if self.parts.recorder is not None:
            # Earlier steps would drop out of the ring before anyone saw them.
            end = min(clock, self.condition.steps or 0)
            control = self.recorder.control[0]
            control["detail_from"] = end - RECENT_STEPS * (1 + self.parts.plan.cost)
            control["pause_at_jump"], control["pause_at_ending"] = NEVER, False

    def _so_far(self) -> dict[str, Array]:
        return {"curve": self.parts.curve[: self.progress["tests"]], "episode_log": self.episode_log}

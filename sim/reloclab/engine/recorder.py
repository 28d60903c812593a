"""What a watched run keeps for display, in bounded memory. It never changes the run's numbers."""

from typing import NamedTuple

import numpy as np

from reloclab.compiling import Array, part, records, uint32
from reloclab.domains.domain import Domain, Dynamics, State
from reloclab.learning.values import within
from reloclab.relocation.snapshots import write_state
from reloclab.relocation.step import Step

RECENT_STEPS = 4096
ENVELOPE_BINS = 2048


class Decision(NamedTuple):
    """What followed a step."""

    landed: State
    """The state s′ that the action led to."""
    ending: int
    alpha: float
    rho: float
    """ρ as it stood for this decision."""
    next_rho: float
    on_offer: int
    steps_back: int
    """How many actions ago the agent was at the place that it relocated to, or 0 if it did not."""
    score: float
    state: State
    """Where the agent is now: s′, a target or a start."""
    clock: float


@part
class Recorder(NamedTuple):
    steps: Array
    """A ring of the latest steps, by their number."""
    states: Array
    """For each of those: s, s′, and where the next step starts."""
    envelope: Array
    """The whole run in bins of 2^shift steps."""
    visits: Array
    arrivals: Array
    """For each state, how often it has been a relocation's target."""
    control: Array

    def record(self, domain: Dynamics, step: Step, decision: Decision) -> bool:
        """Returns whether the run should pause here."""
        control = self.control[0]
        self.visits[domain.observe(step.state)] += 1
        if decision.steps_back:
            self.arrivals[domain.observe(decision.state)] += 1
        self.widen_envelope(step, decision)
        if decision.clock >= control["detail_from"]:
            self.keep_details(domain, step, decision)
        return bool((decision.steps_back >= control["pause_at_jump"]) | (step.ended & control["pause_at_ending"]))

    def widen_envelope(self, step: Step, decision: Decision) -> None:
        control = self.control[0]
        if (step.number - 1) >> control["shift"] == ENVELOPE_BINS:
            self.halve_envelope()
        span = self.envelope[uint32((step.number - 1) >> control["shift"])]
        span["clock"] = decision.clock
        span["lowest"], span["highest"] = min(span["lowest"], decision.rho), max(span["highest"], decision.rho)
        span["rho_sum"] += decision.rho
        span["steps"] += 1
        span["relocations"] += decision.steps_back > 0
        span["without_candidate"] += decision.on_offer == 0

    def halve_envelope(self) -> None:
        self.control[0]["shift"] += 1
        for index in range(ENVELOPE_BINS // 2):
            span, left, right = self.envelope[index], self.envelope[2 * index], self.envelope[2 * index + 1]
            span["clock"] = right["clock"]
            span["lowest"], span["highest"] = (
                min(left["lowest"], right["lowest"]),
                max(left["highest"], right["highest"]),
            )
            span["rho_sum"], span["steps"] = left["rho_sum"] + right["rho_sum"], left["steps"] + right["steps"]
            span["relocations"] = left["relocations"] + right["relocations"]
            span["without_candidate"] = left["without_candidate"] + right["without_candidate"]
        for index in range(ENVELOPE_BINS // 2, ENVELOPE_BINS):
            self.envelope[index] = self.envelope[ENVELOPE_BINS]

    def keep_details(self, domain: Dynamics, step: Step, decision: Decision) -> None:
        slot = uint32(step.number & RECENT_STEPS - 1)
        row, move = self.steps[slot], step.move
        row["number"], row["clock"], row["alpha"] = step.number, decision.clock, decision.alpha
        row["observed"], row["next_observed"] = domain.observe(step.state), domain.observe(decision.landed)
        row["action"], row["reward"], row["ending"] = move.action, move.reward, decision.ending
        row["before"], row["after"], row["next_best"] = step.before, step.after, step.next_best
        row["rho"], row["next_rho"], row["on_offer"] = decision.rho, decision.next_rho, decision.on_offer
        row["steps_back"], row["score"], row["return_so_far"] = decision.steps_back, decision.score, step.return_so_far
        write_state(self.states[slot, 0], step.state)
        write_state(self.states[slot, 1], decision.landed)
        write_state(self.states[slot, 2], decision.state)

    def recent(self) -> tuple[Array, Array]:
        """Copies of the latest unbroken stretch of steps and of their states, oldest first."""
        latest = self.steps["number"].max()
        numbers = np.arange(max(1, latest - RECENT_STEPS + 1), latest + 1)
        gaps = np.flatnonzero(self.steps["number"][numbers % RECENT_STEPS] != numbers)
        slots = numbers[gaps[-1] + 1 if len(gaps) else 0 :] % RECENT_STEPS
        return self.steps.take(slots), self.states.take(slots, axis=0)

    def begin_after(self, actions: int) -> None:
        """For a new recorder in a run that is under way."""
        self.control["shift"] = _shift_after(actions)

    def fits_run(self, domain: Domain, actions: int) -> bool:
        return (
            bool(self.control["shift"][0] == _shift_after(actions))
            and within(self.steps["number"], actions + 1)
            and within(self.steps["action"], len(domain.action_names))
            and all(within(self.steps[name], domain.state_count) for name in ("observed", "next_observed"))
            and domain.are_states(self.states.reshape(-1, self.states.shape[-1]))
        )

    def whole_run(self) -> Array:
        """A copy of the envelope's bins so far."""
        return self.envelope.compress(self.envelope["steps"] > 0)


def _shift_after(actions: int) -> int:
    return (max(actions - 1, 0) // ENVELOPE_BINS).bit_length()


def new_recorder(domain: Domain) -> Recorder:
    whole = dict.fromkeys(["number", "observed", "next_observed", "action", "ending", "on_offer", "steps_back"], int)
    real = ["clock", "reward", "return_so_far", "alpha", "before", "after", "next_best", "rho", "next_rho", "score"]
    # The extra bin stays empty, to be copied from.
    envelope = records(
        ENVELOPE_BINS + 1,
        **dict.fromkeys(["clock", "lowest", "highest", "rho_sum"], float),
        **dict.fromkeys(["steps", "relocations", "without_candidate"], int),
    )
    envelope["lowest"], envelope["highest"] = np.inf, -np.inf
    return Recorder(
        steps=records(RECENT_STEPS, **whole, **dict.fromkeys(real, float)),
        states=domain.new_snapshots(3 * RECENT_STEPS).reshape(RECENT_STEPS, 3, -1),
        envelope=envelope,
        visits=np.zeros(domain.state_count, np.int64),
        arrivals=np.zeros(domain.state_count, np.int64),
        control=records(1, shift=int, detail_from=float, pause_at_jump=int, pause_at_ending=bool),
    )

"""The runs that the loop has in hand, each in a seat. They step in turns, which count from 1 after each stop."""

from typing import Any, NamedTuple

import numpy as np

from reloclab.compiling import Array, inlined, int64, part, uint32, uint64
from reloclab.compiling.hints import seldom
from reloclab.domains.domain import CONTINUES, Dynamics, State
from reloclab.engine.addresses import of_run
from reloclab.engine.company import Company
from reloclab.engine.progress import Plan, stopping_point
from reloclab.engine.seats import read, write
from reloclab.learning.learner import Transition
from reloclab.learning.values import Values
from reloclab.relocation.snapshots import write_state
from reloclab.relocation.step import Step
from reloclab.streams import draw, halves, uniform

# Each step has its own key, and these name the streams under it.
FINAL_REWARD, LEARNING, RELOCATION, RESTART = range(4)
# What they count for against an order's work, in which a test step is 1.
STEP_WORK, UPDATE_WORK = 8, 4


class Agent(NamedTuple):
    """A run between two steps."""

    offset: int
    """Of its arrays, from those of the first run."""
    run_key: int
    actions: int
    """Before the first turn."""
    state: State
    percept: int
    action: int
    """Chosen, but not yet taken."""
    value: float
    """That action's, for excerpts."""
    earned: float
    rho: float
    alpha: float
    epsilon: float
    high_rho_steps: int
    cut_turn: int


class Notes(NamedTuple):
    """What one line of a step leaves for the next."""

    landed: State
    next_percept: int
    reward: float
    outcome: int
    ended: int
    before: float
    after: float
    next_best: float
    fetched_row: tuple[float, ...]
    next_row: tuple[float, ...]
    on_offer: int
    relocates: int
    steps_back: int
    score: float


class Dice(NamedTuple):
    """A step's random numbers."""

    key: int
    chance: float
    """The agent relocates if this is below ρ."""


class Turns(NamedTuple):
    running: int
    now: int
    last: int
    """After it, some run must stop."""


@part
class Team(NamedTuple):
    company: Company
    agents: Any
    """Seats of `Agent`."""
    notes: Any
    """Seats of `Notes`."""
    dice: Any
    """Seats of `Dice`."""
    turns: Any
    """One seat of `Turns`."""
    idle: State
    """Empty seats go through the motions in vector instructions, so they need a real state too."""
    plan: Plan
    progress: Array
    order: np.void

    def occupied(self) -> int:
        return self.company.occupied(self.turns.running[0])

    def padded(self) -> int:
        return self.company.padded(self.turns.running[0])

    def those(self, flags: Any) -> int:
        """A bit mask of the runs whose flag is set."""
        return self.company.those(flags, self.turns.running[0])

    def run(self, seat: int) -> np.void:
        run: np.void = of_run(self.progress, self.agents.offset[seat])[0]
        return run

    def actions(self, seat: int) -> int:
        """This turn's included."""
        return int64(self.agents.actions[seat] + self.turns.now[0])

    def begin_turn(self) -> None:
        ahead = self.company.turns_ahead()
        if seldom(self.turns.now[0] % ahead == 0):
            for throw in range(self.padded() * ahead):
                seat = self.company.seat(throw // ahead)
                key = draw(self.agents.run_key[seat], self.actions(seat) + throw % ahead)
                write(self.dice, throw, Dice(key, uniform(halves(draw(key, RELOCATION))[0]) * (1 + self.plan.cost)))
        self.turns.now[0] += 1

    def thrown(self, seat: int) -> Dice:
        """For this turn's step."""
        ahead = self.company.turns_ahead()
        dice: Dice = read(self.dice, seat * ahead + (self.turns.now[0] - 1) % ahead)
        return dice

    def step(self, seat: int) -> Step:
        agent, noted = read(self.agents, seat), read(self.notes, seat)
        move = Transition(agent.percept, agent.action, noted.reward, noted.next_percept, noted.outcome != CONTINUES)
        number, ended = self.actions(seat), noted.ended != 0
        return Step(number, agent.state, agent.earned, move, ended, noted.before, noted.after, noted.next_best)

    def stop(self) -> None:
        self.turns.last[0] = self.turns.now[0]

    def count_charge(self, seat: int) -> None:
        turns = stopping_point(self.run(seat), self.plan.cost, self.order) - self.agents.actions[seat]
        self.turns.last[0] = min(self.turns.last[0], turns)

    def count_updates(self, seat: int, updates: int) -> None:
        if updates:
            self.run(seat)["planning_updates"] += updates
            self.order["work"] -= UPDATE_WORK * updates
            if self.order["work"] <= 0:
                self.stop()

    def sit_down(self, domain: Dynamics, values: Values, snapshot: Array) -> None:
        """Seat each run that has steps to take."""
        company, plan = self.company, self.plan
        running, last = 0, 1 + self.order["work"] // (STEP_WORK * company.size())
        for number in range(company.size()):
            offset = company.offset(number)
            run, state = of_run(self.progress, offset)[0], domain.restore(of_run(snapshot, offset))
            turns = stopping_point(run, plan.cost, self.order) - run["actions"]
            if turns > 0:
                q = of_run(values, offset)
                percept = int64(q.perceive(domain, state))
                agent = Agent(
                    offset, run["training_key"], run["actions"], state,
                    percept, run["action"], q.value(percept, run["action"]), run["episode_return"],
                    run["rho"], run["alpha"], run["epsilon"], run["high_rho_steps"],
                    run["episode_began"] + plan.episode_limit - run["actions"],
                )  # fmt: skip
                write(self.agents, company.seat(running), agent)
                running, last = running + 1, min(last, turns)
        for seat in range(running, company.padded(running)):
            write(self.agents, company.seat(seat), nobody(self.idle))
        write(self.turns, 0, Turns(running, 0, last))

    def stand_up(self, snapshot: Array) -> None:
        self.order["work"] -= STEP_WORK * self.occupied() * self.turns.now[0]
        for seat in range(self.occupied()):
            agent, run = read(self.agents, seat), self.run(seat)
            run["actions"], run["action"], run["episode_return"] = self.actions(seat), agent.action, agent.earned
            run["rho"], run["high_rho_steps"] = agent.rho, agent.high_rho_steps
            write_state(of_run(snapshot, agent.offset), agent.state)


@inlined
def nobody(idle: State) -> Agent:
    return Agent(0, uint64(0), 0, idle, 0, 0, 0.0, 0.0, 0.0, 0.0, 0.0, 0, 0)


@inlined
def no_notes(idle: State) -> Notes:
    row = 0.0, 0.0, 0.0, 0.0
    return Notes(idle, 0, 0.0, uint32(0), uint32(0), 0.0, 0.0, 0.0, row, row, 0, uint32(0), 0, 0.0)

"""A target built on the paper's "best-only" remark: values need not be right, as long as the best action is on top."""

import math
from typing import NamedTuple

import numpy as np

from reloclab.compiling import Array, int64, part, records
from reloclab.learning.experience import Model, new_model
from reloclab.learning.heap import IndexedHeap, new_heap
from reloclab.learning.values import Table, Values, new_table
from reloclab.relocation.snapshots import Snapshots, new_snapshots
from reloclab.relocation.step import Context, Step
from reloclab.relocation.where.planner import Planner, new_planner
from reloclab.relocation.where.target import Destinations, Jump, Target
from reloclab.settings import setting

# A new plan is made each time the run has grown by a tenth, so planning takes a falling share of its time.
REPLAN_GROWTH = 1.1
LOOK_AHEAD, LOOK_AHEAD_WEIGHT = 8, 0.5


class Misranked(Target):
    """Plans on a model of its experience, and practises where the learner's best action is not the plan's."""

    kind = "misranked"
    title = "Misranked action"
    needs_table = True

    tries: int = setting(2, "Tries", "Every action of a visited state is first tried this often.", ge=1, le=1000)

    def build(self, context: Context) -> Destinations:
        domain = context.domain
        return Coach(
            snapshots=new_snapshots(domain, domain.state_count),
            model=new_model(domain),
            plan=new_table(domain),
            planner=new_planner(domain.state_count),
            heap=new_heap(domain.state_count),
            status=records(1, on_offer=int, plan_due=int),
            tries=self.tries,
            cost=context.cost,
        )


@part
class Coach(NamedTuple):
    snapshots: Snapshots
    model: Model
    plan: Table
    """Values worked out from the model. They choose where to go, and never reach the learner's own."""
    planner: Planner
    heap: IndexedHeap
    status: Array
    tries: int
    cost: float

    def visit(self, values: Values, step: Step) -> int:
        move, status, updates = step.move, self.status[0], 1
        self.snapshots.store(move.percept, step)
        self.planner.back_up(self.model, self.plan, self.model.note(move))
        self.rank(values, move.percept, step.number)
        if step.number >= status["plan_due"] and self.heap.top_priority() < math.inf and not self.planner.is_busy():
            updates += self.planner.begin(self.model, self.plan, step.number)
            status["plan_due"] = step.number * REPLAN_GROWTH
        if self.planner.is_busy():
            updates += self.planner.carry_on(self.model, self.plan)
            if not self.planner.is_busy():
                self.rank_all(values, step.number)

        # A new state has no snapshot until the agent acts there, and a jump must be worth its 1 + c steps.
        is_new = not self.snapshots.moments[move.next_percept]["number"]
        here = self.heap.priority(move.next_percept)
        stays = is_new or (self.cost > 0 and here * (1 + self.cost) >= self.heap.top_priority())
        status["on_offer"] = 0 if stays else self.heap.size()
        return updates

    def rank_all(self, values: Values, now: int) -> None:
        for index in range(self.model.counts[0]["tried"]):
            state, action = self.model.split(self.model.tried[index])
            if action == 0 and self.snapshots.moments[state]["number"]:
                self.rank(values, state, now)

    def rank(self, values: Values, state: int, now: int) -> None:
        """Queue a state by what its misranking loses according to the plan; first of all if it is unexplored."""
        regret = self.plan.best(state) - self.plan.value(state, self.worst_favourite(values, state))
        if self.tries_of(state, self.least_tried(state)) < self.tries:
            self.heap.put(state, math.inf, now)
        elif regret > 0:
            self.heap.put(state, regret, now)
        else:
            self.heap.remove(state)

    def tries_of(self, state: int, action: int) -> int:
        return int64(self.model.pairs[state * self.model.action_count + action]["tries"])

    def least_tried(self, state: int) -> int:
        least = 0
        for action in range(self.model.action_count):
            least = action if self.tries_of(state, action) < self.tries_of(state, least) else least
        return least

    def worst_favourite(self, values: Values, state: int) -> int:
        """Of the learner's best actions, the one that the plan likes least."""
        worst, lowest = 0, math.inf
        for action in range(len(values.actions)):
            if values.value(state, action) == values.best(state) and self.plan.value(state, action) < lowest:
                worst, lowest = action, self.plan.value(state, action)
        return worst

    def on_offer(self) -> int:
        return int(self.status[0]["on_offer"])

    def choose(self, values: Values, bits: int) -> Jump:
        state, regret = int64(self.heap.item(0)), self.heap.top_priority()
        if regret == math.inf:
            return Jump(state, self.least_tried(state), regret)
        # Either bring the wrong action down or the right one up, whichever one update does more for.
        fall, lowering = self.best_lever(values, values, state, self.worst_favourite(values, state), -1.0)
        rise, raising = self.best_lever(values, self.plan, state, int64(self.plan.greedy(state, bits)), 1.0)
        state, action = self.model.split(lowering if fall >= rise else raising)
        return Jump(state, action, regret)

    def best_lever(
        self, values: Values, policy: Values, state: int, action: int, direction: float
    ) -> tuple[float, int]:
        """The pair, on the policy's likeliest path from this one, whose update moves this one's value most."""
        lever = pair = state * self.model.action_count + action
        gain, weight = -math.inf, direction
        for _ in range(LOOK_AHEAD):
            if weight * self.model.expected_error(values, pair) > gain:
                gain, lever = weight * self.model.expected_error(values, pair), pair
            state = self.model.likeliest_successor(pair)
            if state < 0 or not self.snapshots.moments[state]["number"]:
                break
            pair, weight = state * self.model.action_count + policy.greedy(state, 0), weight * LOOK_AHEAD_WEIGHT
        return gain, lever

    def end_episode(self) -> None:
        pass

    def drop(self, slot: int) -> None:
        self.snapshots.moments[slot]["number"] = 0
        self.heap.remove(slot)

    def offered(self) -> Array:
        return np.flatnonzero(self.heap.places)

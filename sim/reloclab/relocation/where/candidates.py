"""The paper's candidates: states of this episode whose last action is now worse than their best."""

import math
from typing import NamedTuple, Protocol

import numpy as np

from reloclab.compiling import Array, int64, part, records, uint32
from reloclab.compiling.hints import either, prefetch
from reloclab.learning.heap import IndexedHeap, new_heap
from reloclab.learning.hooks import expect
from reloclab.learning.values import Values, within
from reloclab.relocation.snapshots import Snapshots, new_snapshots
from reloclab.relocation.step import Context, Step
from reloclab.relocation.where.target import GREEDY, Jump
from reloclab.streams import below


class Ranking(Protocol):
    def note(self, values: Values, step: Step) -> None: ...

    def score(self, values: Values, percept: int) -> float: ...


@part
class Unranked(NamedTuple):
    level: float = 0.0

    def note(self, values: Values, step: Step) -> None:
        pass

    def score(self, values: Values, percept: int) -> float:
        return self.level


@part
class Candidates(NamedTuple):
    """Chooses the candidate with the highest score, the latest visited among equals.

    A visit only notes that the state has changed. Scores and the heap catch up when the agent relocates, which is
    far rarer.
    """

    ranking: Ranking
    snapshots: Snapshots
    heap: IndexedHeap
    flags: Array
    changed: Array
    counts: Array
    working: Array
    clear_on_relocation: bool
    at_random: bool

    def visit(self, values: Values, step: Step) -> int:
        self.ranking.note(values, step)
        slot = values.row(step.move.percept, 0)
        self.snapshots.store(slot, step)
        self.mark(slot, step.after < values.best(step.move.percept))
        return 0

    def mark(self, slot: int, is_candidate: bool) -> None:
        # No branches: whether a state is a candidate is too random to predict.
        flags, counts = self.flags[slot], self.counts[0]
        was_candidate, was_changed = flags["candidate"], flags["changed"]
        is_changed = was_changed | was_candidate | is_candidate
        self.changed[counts["changed"]] = slot
        counts["changed"] += is_changed - was_changed
        counts["candidates"] = counts["candidates"] + is_candidate - was_candidate
        flags["candidate"], flags["changed"] = is_candidate, is_changed

    def on_offer(self) -> int:
        return int(self.counts[0]["candidates"])

    def prefetch(self, values: Values, percept: int, action: int) -> None:
        expect(self.ranking, values, percept, action)
        prefetch(self.snapshots.moments, values.row(percept, 0))

    def choose(self, values: Values, bits: int) -> Jump:
        fresh = self.list_fresh()
        # The heap is needed only to draw from, or to remember scores.
        if not self.at_random and fresh == self.counts[0]["candidates"] and (fresh == 1 or self.clear_on_relocation):
            slot, score = self.best_fresh(values, fresh)
            self.end_episode()
            self.mark(uint32(slot), not self.clear_on_relocation)
            return Jump(slot, GREEDY, score)

        # Scores are worked out first, so that the heap's wrong guesses do not hold each of them up.
        for index in range(fresh):
            entry = self.working[index]
            entry["score"] = self.ranking.score(values, self.snapshots.moments[entry["slot"]]["percept"])
        scored = uint32(0)
        for index in range(uint32(self.counts[0]["changed"])):
            slot = self.changed[index]
            self.flags[slot]["changed"] = False
            if self.flags[slot]["candidate"]:
                self.heap.put(slot, self.working[scored]["score"], self.snapshots.moments[slot]["number"])
                scored = uint32(scored + 1)
            else:
                self.heap.remove(slot)
        self.counts[0]["changed"] = 0
        slot = self.heap.item(below(bits, self.heap.size()) if self.at_random else uint32(0))
        jump = Jump(int64(slot), GREEDY, self.heap.priority(slot))
        if self.clear_on_relocation:
            self.end_episode()
        return jump

    def list_fresh(self) -> int:
        """List in `working` the candidates whose score is not known, and return how many they are."""
        fresh = uint32(0)
        for index in range(uint32(self.counts[0]["changed"])):
            self.working[fresh]["slot"] = slot = self.changed[index]
            fresh = uint32(fresh + self.flags[slot]["candidate"])
        return fresh

    def best_fresh(self, values: Values, fresh: int) -> tuple[int, float]:
        best, highest, latest = int64(self.working[0]["slot"]), -math.inf, 0
        if fresh == 1:
            # Only a watched run uses this score, so in any other it is compiled away.
            return best, float(self.ranking.score(values, self.snapshots.moments[uint32(best)]["percept"]))
        for index in range(fresh):
            slot = self.working[index]["slot"]
            moment = self.snapshots.moments[slot]
            score = float(self.ranking.score(values, moment["percept"]))
            wins = (score > highest) | ((score == highest) & (moment["number"] > latest))
            best, latest = either(wins, int64(slot), best), either(wins, moment["number"], latest)
            highest = score if score > highest else highest
        return best, highest

    def end_episode(self) -> None:
        for index in range(uint32(self.counts[0]["changed"])):
            flags = self.flags[self.changed[index]]
            flags["candidate"] = flags["changed"] = False
        for place in range(self.heap.size()):
            self.flags[self.heap.item(place)]["candidate"] = False
        self.heap.clear()
        self.counts[0]["changed"] = self.counts[0]["candidates"] = 0

    def drop(self, slot: int) -> None:
        self.mark(slot, False)

    def offered(self) -> Array:
        return np.flatnonzero(self.flags["candidate"])

    def is_sound(self, values: Values) -> bool:
        candidate, changed, counts = self.flags["candidate"], self.flags["changed"], self.counts[0]
        return (
            within(candidate, 2)
            and within(changed, 2)
            and counts["candidates"] == np.count_nonzero(candidate)
            and counts["changed"] == np.count_nonzero(changed)
            and np.array_equal(np.sort(self.changed[: counts["changed"]]), np.flatnonzero(changed))
            and bool((changed | (candidate == (self.heap.places > 0))).all())
        )


def new_candidates(context: Context, ranking: Ranking, *, at_random: bool = False) -> Candidates:
    slots = len(context.values.q)
    return Candidates(
        ranking=ranking,
        snapshots=new_snapshots(context.domain, slots),
        heap=new_heap(slots),
        flags=records(slots, candidate=np.uint8, changed=np.uint8),
        changed=np.zeros(slots + 1, np.uint32),
        counts=records(1, candidates=np.uint32, changed=np.uint32),
        working=records(slots + 1, score=float, slot=np.uint32),
        clear_on_relocation=context.switches.clear_on_relocation,
        at_random=at_random,
    )

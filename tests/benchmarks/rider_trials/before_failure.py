"""Relocation for policy search: most rounds start shortly before an earlier round's best policy failed."""

from typing import NamedTuple

import numpy as np

from reloclab import LEARNERS, TARGETS, Target, part, records, setting
from reloclab.learning.cross_entropy import CrossEntropy
from reloclab.relocation.snapshots import new_snapshots, write_state
from reloclab.relocation.where.target import GREEDY, Jump

POLICIES = CrossEntropy().policies


@LEARNERS.register
class RelocatingSearch(CrossEntropy):
    """After a jump, a policy is scored from there."""

    kind = "relocating_search"
    why_no_relocation = ""


@TARGETS.register
class BeforeFailure(Target):
    """A moment shortly before the end of the longest episode that failed."""

    kind = "before_failure"
    title = "Before the failure"

    lead: int = setting(250, "Lead", "How many steps before the failure.", ge=1)
    replays: int = setting(1, "Replays", "How many rounds start there, after each that starts as usual.", ge=1)

    def build(self, context):
        counts = records(1, episodes=int, steps=int, longest=int)
        recent = context.domain.new_snapshots(self.lead)
        return LastChance(new_snapshots(context.domain, 1), recent, counts, (1 + self.replays) * POLICIES)


@part
class LastChance(NamedTuple):
    snapshots: tuple
    recent: np.ndarray
    counts: np.ndarray
    cycle: int
    """In episodes."""

    def replaying(self):
        return self.counts[0]["episodes"] % self.cycle >= POLICIES

    def visit(self, values, step):
        counts, lead = self.counts[0], len(self.recent)
        counts["steps"] += 1
        if step.move.terminal and not self.replaying() and counts["steps"] > max(counts["longest"], lead):
            counts["longest"] = counts["steps"]
            self.snapshots.store(0, step)
            for field in range(self.recent.shape[1]):
                self.snapshots.states[0, field] = self.recent[counts["steps"] % lead, field]
        write_state(self.recent[counts["steps"] % lead], step.state)
        if step.ended:
            counts["episodes"], counts["steps"] = counts["episodes"] + 1, 0
            if counts["episodes"] % self.cycle == 0:
                counts["longest"] = 0
        return 0

    def on_offer(self):
        return int(self.replaying() and self.counts[0]["steps"] == 1 and self.counts[0]["longest"] > 0)

    def choose(self, values, bits):
        return Jump(0, GREEDY, 0.0)

    def end_episode(self):
        pass

    def drop(self, slot):
        self.counts[0]["longest"] = 0

    def offered(self):
        return np.arange(self.on_offer())

"""A control for the paper's target."""

from typing import NamedTuple

import numpy as np

from reloclab.compiling import Array, part, records
from reloclab.learning.values import Values
from reloclab.relocation.snapshots import Snapshots, new_snapshots
from reloclab.relocation.step import Context, Step
from reloclab.relocation.where.target import GREEDY, Destinations, Jump, Target


class Start(Target):
    """The state in which this episode began."""

    kind = "start"
    title = "The start"

    def build(self, context: Context) -> Destinations:
        return EpisodeStart(new_snapshots(context.domain, 1), records(1, awaited=bool, known=bool))


@part
class EpisodeStart(NamedTuple):
    snapshots: Snapshots
    flags: Array

    def visit(self, values: Values, step: Step) -> int:
        if self.flags[0]["awaited"]:
            self.snapshots.store(0, step)
            self.flags[0]["awaited"], self.flags[0]["known"] = False, True
        return 0

    def on_offer(self) -> int:
        return int(self.flags[0]["known"])

    def choose(self, values: Values, bits: int) -> Jump:
        return Jump(0, GREEDY, 0.0)

    def end_episode(self) -> None:
        self.flags[0]["awaited"], self.flags[0]["known"] = True, False

    def drop(self, slot: int) -> None:
        self.flags[0]["known"] = False

    def offered(self) -> Array:
        return np.flatnonzero(self.flags["known"])

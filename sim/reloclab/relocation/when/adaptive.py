"""A trigger that picks between the paper's two, as its last paragraph proposes."""

from typing import NamedTuple

from reloclab.compiling import Array, part, records
from reloclab.relocation.step import Context, Step
from reloclab.relocation.when.bored import Bored, BoredRho
from reloclab.relocation.when.in_trouble import InTrouble, InTroubleRho
from reloclab.relocation.when.trigger import Rho

MEMORY = 0.1
"""The weight of the latest ending in the share of endings that were failures."""


class Adaptive(InTrouble, Bored):
    """In Trouble while most episodes end in a failure to be avoided; Bored while they end at a goal, or not at all."""

    kind = "adaptive"
    title = "Adaptive"
    default_reading = "literal"

    def build(self, context: Context) -> Rho:
        tally = records(1, failures=float, ordinary_steps=float, ordinary_rewards=float)
        return AdaptiveRho(self.in_trouble(context), self.bored(), tally)


@part
class AdaptiveRho(NamedTuple):
    in_trouble: InTroubleRho
    bored: BoredRho
    tally: Array

    def fresh(self) -> float:
        return self.in_trouble.fresh() if self.tally[0]["failures"] > 0.5 else self.bored.fresh()

    def update(self, rho: float, step: Step, relocated: bool) -> float:
        tally = self.tally[0]
        if step.move.terminal:
            # A failure is an ending that pays less than an ordinary step.
            failed = step.move.reward * tally["ordinary_steps"] < tally["ordinary_rewards"]
            tally["failures"] += MEMORY * (failed - tally["failures"])
        else:
            tally["ordinary_steps"] += 1
            tally["ordinary_rewards"] += step.move.reward
        bored_rho = self.bored.update(rho, step, relocated)
        return self.in_trouble.update(rho, step, relocated) if tally["failures"] > 0.5 else bored_rho

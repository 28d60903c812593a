"""Triggers: rules for when to relocate."""

from reloclab.relocation.when.adaptive import Adaptive
from reloclab.relocation.when.always import Always
from reloclab.relocation.when.bored import Bored
from reloclab.relocation.when.fixed_rate import FixedRate
from reloclab.relocation.when.in_trouble import InTrouble
from reloclab.relocation.when.never import Never
from reloclab.relocation.when.trigger import Trigger
from reloclab.settings import Registry

TRIGGERS = Registry[Trigger](Never, InTrouble, Bored, Adaptive, FixedRate, Always)

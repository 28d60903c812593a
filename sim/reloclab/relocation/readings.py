"""The two readings of the paper, each a set of three switches."""

from typing import Literal, NamedTuple

Reading = Literal["literal", "fitted"]


class Switches(NamedTuple):
    clear_on_relocation: bool
    value_before_update: bool
    clip_rho: bool


READINGS: dict[Reading, Switches] = {"literal": Switches(False, False, False), "fitted": Switches(True, True, True)}

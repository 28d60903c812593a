"""What the stage copies from a run, in the training thread."""

import math
from typing import NamedTuple

import numpy as np

from reloclab.compiling import Array
from reloclab.domains.bicycle.physics import STRIDE
from reloclab.domains.bicycle.world import Bicycle
from reloclab.domains.domain import Domain
from reloclab.engine.episode import play_greedily
from reloclab.engine.probes import action_values
from reloclab.engine.run import Run
from reloclab.experiments.watching.search_report import SearchReport, search_report
from reloclab_app.worlds.bicycle.view.ride import Ride
from reloclab_app.worlds.bicycle.view.slicing import Slice

SHORTEST_SHOWN, LONGEST_SHOWN = 55.0, 400.0
"""In metres, for a rider who does not fall."""


class Probed(NamedTuple):
    report: SearchReport | None = None
    best_ride: Ride | None = None
    """A search's own episodes are of policies on trial, many of which are meant to fail."""
    clock: float = 0.0
    sliced: tuple[Slice, Array] | None = None
    """With its Q-values, indexed [up, across, action]."""


def probe(wanted: Slice | None, run: Run) -> Probed:
    world = run.domain
    assert isinstance(world, Bicycle)
    if report := search_report(run):
        episode = play_greedily(world, run.parts.values, np.uint64(run.episodes), whole_ride(world))
        return Probed(report, Ride.of(world, episode), run.clock)
    # Until the stage has heard of a change of lane, it asks about the old one.
    if wanted is None or wanted.world != world:
        return Probed()
    q = action_values(run, wanted.snapshots())
    return Probed(sliced=(wanted, q.reshape(len(wanted.up.samples), len(wanted.across.samples), -1)))


def whole_ride(world: Domain) -> int:
    """The steps in a little more than a lap, or than an open track."""
    assert isinstance(world, Bicycle)
    round_the_outside = 1.05 * world.centre_line.length + math.pi * min(world.lane_width, 10)
    return math.ceil(min(max(round_the_outside, SHORTEST_SHOWN), LONGEST_SHOWN) / STRIDE)

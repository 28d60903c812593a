"""Targets: rules for where to relocate."""

from reloclab.relocation.where.largest_gain import LargestGain
from reloclab.relocation.where.largest_update import LargestUpdate
from reloclab.relocation.where.latest import Latest
from reloclab.relocation.where.least_visited import LeastVisited
from reloclab.relocation.where.misranked import Misranked
from reloclab.relocation.where.random import RandomCandidate
from reloclab.relocation.where.start import Start
from reloclab.relocation.where.target import Target
from reloclab.relocation.where.uncertain import Uncertain
from reloclab.relocation.where.uncertain_update import UncertainUpdate
from reloclab.settings import Registry

TARGETS = Registry[Target](
    Uncertain, UncertainUpdate, RandomCandidate, Latest, Start, LeastVisited, LargestUpdate, LargestGain, Misranked
)

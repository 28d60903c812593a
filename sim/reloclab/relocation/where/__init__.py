"""Targets: rules for where to relocate."""

from reloclab.relocation.where.target import Target
from reloclab.relocation.where.uncertain import Uncertain
from reloclab.settings import Registry

TARGETS = Registry[Target](Uncertain)

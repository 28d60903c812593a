"""Learners: how values are held, updated and acted on."""

from collections.abc import Mapping

from reloclab.files import fold_keys, naming
from reloclab.learning.count_based import CountBased
from reloclab.learning.dyna_q import DynaQ
from reloclab.learning.learner import Learner
from reloclab.learning.prioritized_sweeping import PrioritizedSweeping
from reloclab.learning.q_learning import QLearning
from reloclab.learning.sarsa_lambda import SarsaLambda
from reloclab.learning.tile_coding import TileCoding
from reloclab.settings import Registry

LEARNERS = Registry[Learner](QLearning, SarsaLambda, DynaQ, PrioritizedSweeping, CountBased, TileCoding)


def override_learner(base: Learner, table: Mapping[str, object]) -> Learner:
    """`base` with the settings of a `[learner]` table. Another kind keeps those that all learners have.

    What neither sets stays unset, for the world to suggest.
    """
    changes = fold_keys(dict(table))
    with naming("kind"):
        kind = LEARNERS.find(changes.pop("kind")) if "kind" in changes else type(base)
    shared = kind.model_fields if kind.kind == base.kind else Learner.model_fields
    kept = {name: getattr(base, name) for name in base.model_fields_set if name in shared}
    return kind.parse(kept | changes)

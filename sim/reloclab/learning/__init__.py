"""Learners: how values are held, updated and acted on."""

from collections.abc import Mapping

from reloclab.files import fold_keys, naming
from reloclab.learning.count_based import CountBased
from reloclab.learning.cross_entropy import CrossEntropy
from reloclab.learning.double_q import DoubleQ
from reloclab.learning.dyna_q import DynaQ
from reloclab.learning.dyna_q_plus import DynaQPlus
from reloclab.learning.expected_sarsa import ExpectedSarsa
from reloclab.learning.exploration import Exploring
from reloclab.learning.learner import Learner
from reloclab.learning.monte_carlo import MonteCarlo
from reloclab.learning.prioritized_sweeping import PrioritizedSweeping
from reloclab.learning.q_learning import QLearning
from reloclab.learning.sarsa import Sarsa
from reloclab.learning.sarsa_lambda import SarsaLambda
from reloclab.learning.tile_coding import TileCoding
from reloclab.settings import Registry

LEARNERS = Registry[Learner](
    QLearning,
    Sarsa,
    ExpectedSarsa,
    DoubleQ,
    MonteCarlo,
    SarsaLambda,
    DynaQ,
    DynaQPlus,
    PrioritizedSweeping,
    CountBased,
    TileCoding,
    CrossEntropy,
)


def override_learner(base: Learner, table: Mapping[str, object]) -> Learner:
    """`base` with the settings of a `[learner]` table. Another kind keeps only α, ε, Q₀ and τ.

    What neither sets stays unset, for the world to suggest.
    """
    changes = fold_keys(dict(table))
    with naming("kind"):
        kind = LEARNERS.find(changes.pop("kind")) if "kind" in changes else type(base)
    shared = kind.model_fields.keys() & (kind if kind.kind == base.kind else Exploring).model_fields
    kept = {name: getattr(base, name) for name in base.model_fields_set if name in shared}
    return kind.parse(kept | changes)

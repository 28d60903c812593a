"""One-step tabular Q-learning (Watkins 1989)."""

from reloclab.learning.learner import Learner


class QLearning(Learner):
    """The paper's learner: one update of one value for each step."""

    kind = "q_learning"
    title = "Q-learning"

"""What every learner has."""

from reloclab.learning.schedules import Rate
from reloclab.settings import Choice, setting


class Learner(Choice):
    alpha: Rate = setting(0.7, "Learning rate", "How far each update moves a value towards its target.", "α")
    epsilon: Rate = setting(0.1, "Exploration", "How often the agent acts at random in training.", "ε")

    def to_table(self) -> dict[str, object]:
        return {"kind": self.kind, **self.model_dump()}

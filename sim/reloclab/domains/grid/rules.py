"""The rules of a grid world. The defaults are the paper's Maze."""

from typing import Any, Literal

from reloclab.domains.domain import discount_setting
from reloclab.settings import LARGEST_NUMBER, Settings, setting


def _reward(default: float | None, title: str, description: str) -> Any:
    return setting(default, title, description, ge=-LARGEST_NUMBER, le=LARGEST_NUMBER)


def _spread(goal: str) -> Any:
    description = f"The standard deviation of goal {goal}'s reward, which is normally distributed."
    return setting(0.0, f"Goal {goal} noise", description, "σ", ge=0, le=LARGEST_NUMBER)


class Rules(Settings):
    gamma: float = discount_setting(1.0)
    step_reward: float = _reward(-1.0, "Step reward", "Paid on every step, the last one included.")
    collision_reward: float = _reward(0.0, "Collision reward", "Added when a wall or the edge blocks a move or slide.")
    punishment_reward: float = _reward(
        -1000.0, "Punishment reward", "Added on a punishment tile, which ends the episode."
    )
    goal_a_reward: float = _reward(
        1.0, "Goal A reward", "Added to the step reward on reaching goal A while it is active."
    )
    goal_a_sd: float = _spread("A")
    goal_b_reward: float = _reward(
        1.0, "Goal B reward", "Added to the step reward on reaching goal B while it is active."
    )
    goal_b_sd: float = _spread("B")
    active_goals: Literal["a", "b", "both", "random"] = setting(
        "both", "Active goals", "Which goals pay and end an episode. Random picks A or B each episode and hides it."
    )
    memory: bool = setting(True, "Memory", "With random goals, the agent remembers which inactive goal it has visited.")
    slip: Literal["random", "sideways", "diagonal"] = setting(
        "random", "Slip", "A slip makes any of the four moves, makes a perpendicular move, or slides after the move."
    )
    slip_probability: float = setting(0.1, "Slip probability", "How often a move slips.", "p", ge=0, le=1)
    reward_floor: float | None = _reward(None, "Reward floor", "An episode is cut when its return falls below this.")

    @property
    def hides_goal(self) -> bool:
        return self.active_goals == "random"

    @property
    def memories(self) -> tuple[str, ...]:
        """What the agent can remember: which inactive goal it has visited."""
        return ("none", "a", "b") if self.hides_goal and self.memory else ("none",)

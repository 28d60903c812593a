"""The rules of a grid world. The defaults are the paper's Maze."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from reloclab.domains.domain import discount_setting
from reloclab.settings import LARGEST_NUMBER, Settings, setting

MOVES = ((0, -1), (1, 0), (0, 1), (-1, 0))
MOVE_NAMES = ("up", "right", "down", "left")

# A slip adds one of these equally likely offsets to the action's column in the outcome table.
SLIP_OFFSETS = {
    "random": (0, 1, 2, 3),
    "sideways": (1, 3, 1, 3),
    "diagonal": (4, 8, 4, 8),
    "stay": (4, 4, 4, 4),
    "others": (1, 2, 3),
}


def move_columns(slip: str) -> NDArray[np.int64]:
    """The dx and dy of each column's move and of its slide. The first four are the plain moves."""
    columns = [(*move, 0, 0) for move in MOVES]
    if slip == "diagonal":
        columns += [(*MOVES[action], *MOVES[(action + turn) % 4]) for turn in (1, 3) for action in range(4)]
    return np.array(columns + [(0, 0, 0, 0)] * 4 * (slip == "stay"), np.int64)


def slip_chances(offsets: tuple[int, ...], columns: int, probability: float) -> NDArray[np.float64]:
    """The chance that an action has a column's outcome, indexed [column, action]."""
    chances = np.eye(columns, len(MOVES)) * (1 - probability)
    for action in range(len(MOVES)):
        for offset in offsets:
            chances[(action + offset) % columns, action] += probability / len(offsets)
    return chances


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
    slip: Literal["random", "sideways", "diagonal", "stay", "others"] = setting(
        "random",
        "Slip",
        "A slip makes any of the four moves, makes a perpendicular move, slides after the move, stays put, or makes "
        "one of the other three moves.",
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

    def chances_of_move(self) -> dict[tuple[int, int], float]:
        """How likely a move up is to shift the agent by each (dx, dy), on open floor."""
        columns, chances = move_columns(self.slip), dict[tuple[int, int], float]()
        by_column = slip_chances(SLIP_OFFSETS[self.slip], len(columns), self.slip_probability)[:, 0]
        for (dx, dy), chance in zip((columns[:, :2] + columns[:, 2:]).tolist(), by_column.tolist(), strict=True):
            if chance:
                chances[dx, dy] = chances.get((dx, dy), 0) + chance
        return chances

"""The rules that other tools play their maps by."""

import re
from typing import NamedTuple

from reloclab.domains.grid.rules import Rules
from reloclab.errors import InputError, suggest

DEFAULT = "default"


class RuleSet(NamedTuple):
    title: str
    description: str
    rules: Rules

    @property
    def sentence(self) -> str:
        return f"It has {self.title}: {self.description}."


RULE_SETS = {
    DEFAULT: RuleSet(
        "the lab's default rules", "each step costs 1, a punishment costs 1,000, and one move in ten slips", Rules()
    ),
    "frozenlake": RuleSet(
        "FrozenLake's rules",
        "only the goal pays, 1, two moves in three slip sideways, and γ = 0.99",
        Rules(gamma=0.99, step_reward=0, punishment_reward=0, slip="sideways", slip_probability=2 / 3),
    ),
    "simple_rl": RuleSet(
        "simple_rl's rules",
        "the goal pays 1, lava costs 1 without ending the episode, nothing slips, and γ = 0.99",
        Rules(gamma=0.99, step_reward=0, punishment_reward=-1, slip="sideways", slip_probability=0),
    ),
    "rlpy": RuleSet(
        "RLPy's rules",
        "a step costs 0.001, the goal pays 1 and a pit −1 instead, one move in ten slips, and γ = 0.9. "
        "Here, unlike there, a slip can run into a wall",
        Rules(gamma=0.9, step_reward=-0.001, punishment_reward=-0.999, goal_a_reward=1.001, goal_b_reward=1.001),
    ),
    "cs188": RuleSet(
        "CS188's rules",
        "a number is paid by one more action, which ends the episode, one move in five slips sideways, and γ = 0.9",
        Rules(gamma=0.9, step_reward=0, punishment_reward=-1, slip="sideways", slip_probability=0.2),
    ),
    "sokoban": RuleSet(
        "Sokoban's rules", "nothing slips, and each move but the last costs 1", Rules(slip_probability=0)
    ),
}


def find_rules(name: str) -> RuleSet:
    for key, rule_set in RULE_SETS.items():
        if bare_name(name) == bare_name(key):
            return rule_set
    raise InputError(f'unknown rules "{name}". {suggest(name, RULE_SETS)}')


def bare_name(name: str) -> str:
    """So that Frozen-Lake and frozenlake are the same tool."""
    return re.sub(r"[\W_]", "", name.lower())

"""A step's update with its working shown, as a teacher would want it."""

from typing import NamedTuple

import numpy as np

from reloclab.compiling import Array, inlined, records
from reloclab.numbers import format_number


class Update(NamedTuple):
    """What was recorded of a watched run's last step."""

    reward: float
    terminal: bool
    ended: bool
    alpha: float
    gamma: float
    before: float
    after: float
    """Q(s, a) before the step's learning, and after all of it."""
    next_best: float
    """max Q(s′, ·) before the step, if that changed no value but Q(s, a)."""
    action_names: tuple[str, ...]


def new_working() -> Array:
    """For a rule's field `working`: numbers that only the rule sees. No run's numbers depend on them."""
    return records(1, known=bool, value=float, future=float, result=float, choice=int, count=int)


@inlined
def keep_working(working: Array, value: float, future: float, result: float) -> None:
    """The value before and after the update, and the undiscounted value of what followed."""
    kept = working[0]
    kept["known"], kept["value"], kept["future"], kept["result"] = True, value, future, result


def term(value: float) -> str:
    return f"({format_number(value)})" if value < 0 else format_number(value)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def written_out(update: Update, working: np.void | None, future: str, name: str = "Q") -> str:
    """Q + α(r + γ `future` − Q), with the rule's working or, without any, the recorded numbers."""
    numbers = update.before, update.next_best, update.after
    before, ahead, after = numbers if working is None else working[["value", "future", "result"]].item()
    target, worked = "r", format_number(update.reward)
    if not update.terminal:
        target, worked = f"r + γ {future}", f"{worked} + {format_number(update.gamma)} × {term(ahead)}"
    return moved_towards(target, worked, update.alpha, before, after, name)


def moved_towards(target: str, in_numbers: str, alpha: float, before: float, after: float, name: str = "Q") -> str:
    """Q + α(`target` − Q), in symbols and then in numbers."""
    worked = f"{format_number(before)} + {format_number(alpha)} × ({in_numbers} − {term(before)})"
    return f"{name} + α({target} − {name}) = {worked} = {format_number(after)}"


def after_planning(update: Update, working: np.void, planning: str) -> str:
    """A sentence on the further updates, which may have changed Q(s, a) again."""
    moved = "" if update.after == working["result"] else f", which took Q to {format_number(update.after)}"
    return f". Then {planning}{moved}." if working["count"] else ""

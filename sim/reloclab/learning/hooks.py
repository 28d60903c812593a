"""The methods that a part may leave out. Whether it has one is settled when the loop is compiled."""

from typing import Any

from numba.extending import overload

from reloclab.compiling.inlining import INLINED
from reloclab.learning.values import Values


def finish(rule: Any, values: Values) -> int:
    """Let a rule learn from the episode that has just ended. Returns how many updates that took."""
    return int(rule.finish(values)) if hasattr(rule, "finish") else 0


def expect(part: Any, values: Values, percept: int, action: int) -> None:
    """Let a part start to fetch from memory what it will need for a step that is about to be taken."""


def _finish(rule: Any, values: Any) -> Any:
    if hasattr(rule.instance_class, "finish"):
        return lambda rule, values: rule.finish(values)
    return lambda rule, values: 0


def _expect(part: Any, values: Any, percept: Any, action: Any) -> Any:
    if hasattr(part.instance_class, "prefetch"):
        return lambda part, values, percept, action: part.prefetch(values, percept, action)
    return lambda part, values, percept, action: None


overload(finish, jit_options=INLINED, strict=False)(_finish)
overload(expect, jit_options=INLINED, strict=False)(_expect)

"""How a view is set up, as plain data that a lesson can hold."""

import math
from typing import Any, TypeVar

ViewState = dict[str, Any]
"""Text, numbers, booleans, lists and further states, by name. TOML has no None."""

Value = TypeVar("Value")


def taken(state: ViewState, key: str, default: Value) -> Value:
    """The entry if it has the default's type, or else the default: states come from files, which may hold anything."""
    value: Any = state.get(key)
    if type(default) is float and type(value) is int and abs(value) < 2**63:
        value = float(value)
    finite = not isinstance(value, float) or math.isfinite(value)
    return value if finite and type(value) is type(default) else default

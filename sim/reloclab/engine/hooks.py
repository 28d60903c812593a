"""The methods that a part may leave out."""

from typing import Any

from numba.extending import overload

from reloclab.learning.values import Values


def finish(rule: Any, values: Values) -> int:
    """Let a rule learn from the episode that has just ended. Returns how many updates that took."""
    return int(rule.finish(values)) if hasattr(rule, "finish") else 0


@overload(finish, jit_options={"_nrt": False, "forceinline": True, "no_cpython_wrapper": True}, strict=False)  # type: ignore[untyped-decorator]
def _finish(rule: Any, values: Any) -> Any:
    if hasattr(rule.instance_class, "finish"):
        return lambda rule, values: int(rule.finish(values))
    return lambda rule, values: 0

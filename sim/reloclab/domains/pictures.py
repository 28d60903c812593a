"""Pictures for notebooks. matplotlib is imported only when one is drawn."""

import io
from collections.abc import Callable
from typing import Any

Axes = Any


def as_png(draw: Callable[[Axes], bool]) -> bytes | None:
    """What `draw` puts on fresh axes, or None if it returns False, at which a notebook shows text instead."""
    from matplotlib.figure import Figure

    figure, content = Figure((6, 4.5), dpi=100, layout="constrained"), io.BytesIO()
    if not draw(figure.add_subplot()):
        return None
    figure.savefig(content, format="png", bbox_inches="tight")
    return content.getvalue()

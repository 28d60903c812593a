"""Numbers on an axis, written as in the rest of the window."""

import pyqtgraph as pg

from reloclab.numbers import format_number


def write_ticks_in_full(axis: pg.AxisItem) -> None:
    """With thousands separators and true minus signs. A log axis keeps its powers of ten."""
    powers = axis.tickStrings
    axis.tickStrings = lambda values, *scales: (
        powers(values, *scales) if axis.logMode else [format_number(value, 10) for value in values]
    )

"""How curves and exported figures look."""

from typing import Any, Self

from pydantic import model_validator

from reloclab.errors import InputError
from reloclab.settings import Settings, setting

# Okabe and Ito's colours, which people with any common colour blindness can tell apart, and a violet. Grey and black
# are kept for the optimal line.
METHOD_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#8f5fd7", "#b8a800")
GREYS = ("#000000", "#555555", "#888888")
DASHES = ((), (4, 2), (1, 1.5), (5, 1.5, 1, 1.5), (2.2, 1.2))
"""Lengths on and off, in line widths."""
MARKERS = "os^vDPX"
NARROW_CM = 12


class FigureStyle(Settings):
    width: float = setting(18.0, "Width", "The figure's width in centimetres.", ge=5, le=60)
    height: float = setting(11.0, "Height", "The figure's height in centimetres.", ge=4, le=60)
    font_size: float = setting(10.0, "Font size", "The size of the text in points.", ge=4, le=36)
    dpi: int = setting(150, "Resolution", "The dots per inch of a PNG.", ge=50, le=600)
    greyscale: bool = setting(False, "Greyscale", "Tell the methods apart by dashes and shades of grey, for print.")
    title: str = setting("", "Title", "A title above the plot.", max_length=300)
    x_label: str = setting("", "Horizontal label", "In place of the axis's own label.", max_length=300)
    y_label: str = setting("", "Vertical label", "In place of the axis's own label.", max_length=300)
    x_min: float | None = setting(None, "Left limit", "Where the horizontal axis begins.", ge=-1e18, le=1e18)
    x_max: float | None = setting(None, "Right limit", "Where the horizontal axis ends.", ge=-1e18, le=1e18)
    y_min: float | None = setting(None, "Lower limit", "Where the vertical axis begins.", ge=-1e30, le=1e30)
    y_max: float | None = setting(None, "Upper limit", "Where the vertical axis ends.", ge=-1e30, le=1e30)
    caption: bool = setting(True, "Caption", "Say how many runs the curves rest on, and how they are smoothed.")
    dots: bool = setting(False, "Pointwise dots", "Mark the checkpoints where a method is ahead, as the paper does.")

    @classmethod
    def arrange(cls, table: dict[str, Any]) -> dict[str, Any]:
        """A figure for one column of a page gets a height and text to suit, unless they are given."""
        if isinstance(width := table.get("width"), int | float) and 5 <= width < NARROW_CM:
            return {"height": max(4, 0.75 * width), "font_size": 8} | table
        return table

    @model_validator(mode="after")
    def _check_limits(self) -> Self:
        for axis, low, high in (("x", self.x_min, self.x_max), ("y", self.y_min, self.y_max)):
            if low is not None and high is not None and low >= high:
                raise InputError(f"{axis}_min must be below {axis}_max")
        return self

    def line(self, index: int) -> tuple[str, tuple[float, ...]]:
        """The colour and the dashes of a curve. With its `marker`, none of the first hundred look alike."""
        if self.greyscale:
            return GREYS[index % len(GREYS)], DASHES[index % len(DASHES)]
        return METHOD_COLOURS[index % len(METHOD_COLOURS)], DASHES[index // len(METHOD_COLOURS) % len(DASHES)]

    def marker(self, index: int) -> str:
        """As matplotlib names it. The first few curves need none."""
        series = index // len(DASHES if self.greyscale else METHOD_COLOURS)
        return MARKERS[(series - 1) % len(MARKERS)] if series else ""

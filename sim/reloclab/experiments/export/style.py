"""How exported figures look."""

from reloclab.settings import Settings, setting

# Okabe and Ito's colours, which people with any common colour blindness can tell apart.
METHOD_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#8a8a8a", "#b8a800")
GREYS = ("#000000", "#555555", "#888888")
DASHES = ("-", "--", ":", "-.")


class FigureStyle(Settings):
    width: float = setting(18.0, "Width", "The figure's width in centimetres.", ge=5, le=60)
    height: float = setting(11.0, "Height", "The figure's height in centimetres.", ge=4, le=60)
    font_size: float = setting(10.0, "Font size", "The size of the text in points.", ge=4, le=36)
    dpi: int = setting(150, "Resolution", "The dots per inch of a PNG.", ge=50, le=600)
    greyscale: bool = setting(False, "Greyscale", "Tell the methods apart by dashes and shades of grey, for print.")

    def line(self, index: int) -> tuple[str, str]:
        """The colour and the dashes of a curve."""
        if self.greyscale:
            return GREYS[index % len(GREYS)], DASHES[index % len(DASHES)]
        return METHOD_COLOURS[index % len(METHOD_COLOURS)], DASHES[index // len(METHOD_COLOURS) % len(DASHES)]

"""Finding installed fonts for names in scripts that matplotlib's own font lacks."""

import warnings
from contextlib import suppress
from functools import cache
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, findSystemFonts, fontManager, get_font
from matplotlib.text import Text

FONT = "DejaVu Sans"


def fit_fonts(figure: Figure) -> None:
    """Give each text the fonts that it needs."""
    own = get_font(findfont(FontProperties(family=[FONT])))
    for text in figure.findobj(Text):
        if lacking := {mark for mark in text.get_text() if not (mark.isspace() or own.get_char_index(ord(mark)))}:
            text.set_fontfamily([FONT, *_families(frozenset(lacking))])


@cache
def _families(lacking: frozenset[str]) -> list[str]:
    """The system is asked, since matplotlib's list misses fonts that were installed after it first ran."""
    families, left = [], set(lacking)
    for path in _font_files():
        with suppress(OSError, RuntimeError, ValueError):  # Not every font file can be read, or drawn at any size.
            font = get_font(path)
            if found := {mark for mark in left if font.get_char_index(ord(mark))}:
                fontManager.addfont(path)
                families.append(font.family_name)
                left -= found
        if not left:
            return families
    examples = "".join(sorted(left)[:5])
    warnings.warn(f'no installed font has "{examples}". Install one, such as Noto Sans CJK, or use SVG', stacklevel=1)
    return families


@cache
def _font_files() -> list[str]:
    def plainness(path: str) -> tuple[bool, bool, str]:
        name = Path(path).name.lower()
        styled = any(word in name for word in ("bold", "italic", "oblique", "light", "thin", "black", "mono"))
        return styled, "serif" in name, name

    return sorted((path for path in findSystemFonts() if "lastresort" not in path.lower()), key=plainness)

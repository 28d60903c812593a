"""Other tools' maps. A format is one module with a `Format`, listed here. A file's content decides which reads it."""

import re
from dataclasses import replace
from pathlib import Path

from reloclab.domains.grid.layout import Layout
from reloclab.domains.grid.tiles import Tile
from reloclab.domains.world_files import FORMAT
from reloclab.files import naming, parse_toml
from reloclab.formats import movingai, png, sokoban, text, tiled
from reloclab.formats.dialects import DIALECTS
from reloclab.formats.source_rules import DEFAULT, RULE_SETS, RuleSet
from reloclab.formats.symbol_grid import Draft, Meaning, Source

__all__ = ["DIALECTS", "RULE_SETS", "SUFFIXES", "Draft", "Meaning", "read_map", "read_pasted"]

FORMATS = (png.FORMAT, tiled.FORMAT, movingai.FORMAT, sokoban.FORMAT, text.FORMAT)
SUFFIXES = tuple(suffix for format_ in FORMATS for suffix in format_.suffixes)
_OUR_FILE = re.compile(r"\s*format\s*=\s*\d")


def read_map(
    path: str | Path, *, dialect: str | None = None, layer: str | None = None, problem: int = 1, level: int | str = 1
) -> Draft:
    """Read a file. The options choose a text dialect, a Tiled layer, a Moving AI problem and a Sokoban level."""
    source = Source(Path(path), dialect, layer, problem, level)
    if source.path.suffix.lower() == ".toml":
        return _our_own(Layout.load(source.path))
    with naming(path):
        return next(format_ for format_ in FORMATS if format_.recognises(source)).read(source)


def read_pasted(pasted: str) -> Draft:
    """Read text from the clipboard. Where it fits our own symbols, they win."""
    lines = "\n".join(pasted.removeprefix("\ufeff").splitlines())
    if _OUR_FILE.match(lines):
        return _our_own(Layout.from_document(parse_toml(lines, FORMAT)))
    if sokoban.looks_like_levels(lines):
        return sokoban.parse(lines)
    draft = movingai.parse_map(lines) if movingai.HEADER.match(lines) else text.parse(lines)
    ours = DIALECTS["reloclab"]
    if ours.title in draft.presets:
        return replace(draft, dialect=ours.title, settled=draft.presets[ours.title], rule_set=RULE_SETS[DEFAULT])
    return draft


def _our_own(layout: Layout) -> Draft:
    meanings: dict[str, Meaning] = dict(zip(layout.symbols, [*Tile, *layout.kinds], strict=True))
    rule_set = RuleSet("its own rules", "they are those in its file", layout.rules)
    return Draft(DIALECTS["reloclab"].title, tuple(meanings), layout.tiles.astype(int), meanings, rule_set=rule_set)

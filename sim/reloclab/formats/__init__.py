"""Other tools' maps. A format is one module with a `Format`, listed here. A file's content decides which reads it."""

from dataclasses import replace
from pathlib import Path

from reloclab.domains.grid.mapfile import load_map
from reloclab.domains.grid.tiles import SYMBOLS
from reloclab.files import naming
from reloclab.formats import movingai, png, text, tiled
from reloclab.formats.dialects import DIALECTS
from reloclab.formats.symbol_grid import Draft, Source

__all__ = ["DIALECTS", "SUFFIXES", "Draft", "read_map", "read_pasted"]

FORMATS = (png.FORMAT, tiled.FORMAT, movingai.FORMAT, text.FORMAT)
SUFFIXES = tuple(suffix for format_ in FORMATS for suffix in format_.suffixes)


def read_map(path: str | Path, *, dialect: str | None = None, layer: str | None = None, problem: int = 1) -> Draft:
    """Read a file, optionally in a named text dialect, from one Tiled layer, or for one Moving AI problem."""
    source = Source(Path(path), dialect, layer, problem)
    if source.path.suffix.lower() == ".toml":
        world, ours = load_map(source.path), DIALECTS["reloclab"]
        return Draft(ours.title, tuple(SYMBOLS), world.tiles.astype(int), ours.meanings, rules=world.rules)
    with naming(path):
        return next(format_ for format_ in FORMATS if format_.recognises(source)).read(source)


def read_pasted(pasted: str) -> Draft:
    """Read text from the clipboard. Where it fits our own symbols, they win."""
    lines = "\n".join(pasted.removeprefix("\ufeff").splitlines())
    draft = movingai.parse_map(lines) if movingai.HEADER.match(lines) else text.parse(lines)
    ours = DIALECTS["reloclab"]
    if ours.title in draft.presets:
        return replace(draft, dialect=ours.title, settled=draft.presets[ours.title])
    return draft

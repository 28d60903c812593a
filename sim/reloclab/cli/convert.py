"""`reloclab convert`."""

from __future__ import annotations

import os
import re
import sys
from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from reloclab.errors import InputError, suggest

if TYPE_CHECKING:
    from reloclab.domains.grid.tiles import Tile
    from reloclab.formats import Draft

TILE_NAMES = ("floor", "wall", "start", "goal_a", "goal_b", "punishment")
_OTHER_NAMES = {"goal": "goal_a", "pit": "punishment"} | dict(zip(".#sabx", TILE_NAMES, strict=True))
_MOST_SHOWN = 12


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "source", metavar="IN", type=Path, help="text, CSV, a Moving AI, Tiled or Sokoban file, or a PNG"
    )
    parser.add_argument("out", metavar="OUT.toml", type=Path, help="the map file to write")
    parser.add_argument(
        "--dialect", help="a text map's symbols: reloclab, rlpy, simple_rl, mushroom, frozenlake, cs188, movingai"
    )
    parser.add_argument(
        "--rules",
        metavar="NAME",
        help="in place of the source's own: frozenlake, simple_rl, rlpy, cs188, sokoban, or default for the lab's "
        "rules and only its six built-in tiles",
    )
    parser.add_argument(
        "--symbols",
        action="append",
        default=[],
        metavar="MEANINGS",
        help=f'what symbols mean, such as "0=floor,1-9=wall,E=goal". The tiles are {", ".join(TILE_NAMES)}',
    )
    parser.add_argument("--others", metavar="TILE", help="what all the remaining unknown symbols mean")
    parser.add_argument("--layer", metavar="NAME", help="read only this layer of a Tiled map")
    parser.add_argument("--problem", metavar="N", type=int, default=1, help="the problem of a .scen file (default: 1)")
    parser.add_argument("--level", metavar="N", default=1, help="the number or title of a Sokoban level (default: 1)")
    parser.add_argument("--force", action="store_true", help="replace OUT.toml even if it holds something else")


def run(arguments: Namespace) -> None:
    from reloclab.domains.grid.mapfile import save_map
    from reloclab.domains.registry import format_world
    from reloclab.files import naming, read_bytes
    from reloclab.formats import RULE_SETS, read_map
    from reloclab.formats.source_rules import find_rules

    source, out = arguments.source, arguments.out
    if out.suffix.lower() != ".toml" or os.path.realpath(out) == os.path.realpath(source):
        raise InputError(f"{out}: the map to write must be another file, whose name ends in .toml")
    with naming("--rules"):
        rules = arguments.rules and find_rules(arguments.rules)
    read = partial(read_map, source, layer=arguments.layer, problem=arguments.problem, level=arguments.level)
    draft = read(dialect=arguments.dialect)
    if rules is RULE_SETS["cs188"] and draft.questions and not arguments.dialect:
        draft = read(dialect="cs188")
    with naming("--others"):
        meanings = dict.fromkeys(draft.questions, _tile(arguments.others)) if arguments.others else {}
    with naming("--symbols"):
        meanings |= _parse_meanings(",".join(arguments.symbols), draft)
    try:
        world = draft.world(meanings, arguments.rules)
    except InputError as error:
        advice = f". {_advice(draft, meanings)}" if set(draft.questions) - meanings.keys() else ""
        raise InputError(f"{source}: {error}{advice}") from None
    with naming(out):
        if not arguments.force and out.is_file() and read_bytes(out) not in (b"", format_world(world).encode()):
            raise InputError("this file exists and holds something else. Give another name, or --force to replace it")
    save_map(world, out)

    print(f"Wrote {out}: {world.width:,} × {world.height:,} tiles ({draft.dialect}).", file=sys.stderr)
    for note in [*draft.notes, draft.rules_sentence(arguments.rules)]:
        print(note, file=sys.stderr)
    for problem in world.problems():
        print(f"Warning: {problem.message}", file=sys.stderr)


def _parse_meanings(text: str, draft: Draft) -> dict[str, Tile]:
    """A symbol may itself be a comma or an equals sign."""
    from reloclab.formats.dialects import symbol_of

    pair = re.compile(r"(.[^=,]*)=([^=,]+)(?:,|$)")
    if rest := pair.sub("", text).strip():
        raise InputError(f'expected pairs such as "1=wall", not "{rest}"')
    meanings: dict[str, Tile] = {}
    for given, name in pair.findall(text):
        if span := re.fullmatch(r"\s*(\d{1,10})-(\d{1,10})\s*", given):
            numbers = range(int(span[1]), int(span[2]) + 1)
            symbols = [
                symbol for symbol in draft.symbols if re.fullmatch(r"\d{1,10}", symbol) and int(symbol) in numbers
            ]
        else:
            spelt = "space" if given.isspace() else symbol_of(given)
            symbols = [symbol for symbol in draft.symbols if symbol.lower() == spelt.lower()]
        if not symbols:
            print(f'The map has no symbol "{given.strip()}".', file=sys.stderr)
        meanings |= dict.fromkeys(symbols, _tile(name))
    return meanings


def _tile(name: str) -> Tile:
    from reloclab.domains.grid.tiles import Tile

    key = re.sub(r"[ -]", "_", name.strip().lower())
    if _OTHER_NAMES.get(key, key) not in TILE_NAMES:
        raise InputError(f'unknown tile "{name}". {suggest(key, TILE_NAMES)}')
    return Tile[_OTHER_NAMES.get(key, key).upper()]


def _advice(draft: Draft, meanings: dict[str, Tile]) -> str:
    from reloclab.formats import DIALECTS
    from reloclab.formats.symbol_grid import nearest_built_in

    unknown, guesses = [symbol for symbol in draft.questions if symbol not in meanings], draft.guesses
    pairs = ",".join(
        f"{symbol:.20}={TILE_NAMES[nearest_built_in(guesses[symbol])]}" for symbol in unknown[:_MOST_SHOWN]
    )
    advice = f"Say what each symbol means, for example with --symbols={pairs!r}"
    if len(unknown) > _MOST_SHOWN:
        advice += " --others floor"
    dialects = [f"--dialect {key}" for key, dialect in DIALECTS.items() if dialect.title in draft.presets]
    return f"{advice}, or give {' or '.join(dialects)}" if dialects else advice

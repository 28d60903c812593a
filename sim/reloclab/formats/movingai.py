"""The Moving AI path-finding benchmarks: a .map file of terrain, and a .scen file of starts and goals on it."""

import re
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from reloclab.domains.grid.tiles import Tile, check_size
from reloclab.errors import InputError
from reloclab.files import naming, read_text
from reloclab.formats import text
from reloclab.formats.dialects import interpret
from reloclab.formats.symbol_grid import Draft, Format, Source

_TITLE = r"(?:[^\n]{0,200}\n){0,8}?[ \t]*"
HEADER = re.compile(_TITLE + r"type[ \t,;:]+\w+[ \t,;]*\n", re.IGNORECASE)
_SCENARIO = re.compile(_TITLE + r"version[ \t,;]+[\d.]+[ \t,;]*\n", re.IGNORECASE)
_PROBLEM = re.compile(r"\d+[\s,;]+(.{1,300}?)" + r"[\s,;]+(\d{1,9})" * 6 + r"[\s,;]+[\d.,]+")


def parse_map(content: str) -> Draft:
    header, *body = re.split(r"(?im)^[ \t]*map[ \t,;]*$", content, maxsplit=1)
    sizes = {name.lower(): int(size) for name, size in re.findall(r"(?i)(width|height)[ \t,;:]+(\d{1,9})\b", header)}
    if not body or len(sizes) < 2:
        raise InputError('a Moving AI map needs the lines "height N", "width N" and "map" above its rows')
    check_size(sizes["width"], sizes["height"])
    # The header says where the rows end, unless what follows them is plainly one more.
    lines = [line for line in body[0].split("\n") if line.strip(" \t,;")]
    footer = lines[sizes["height"] :]
    if footer and re.fullmatch(f"(?i)[.GS@OTW]{{{sizes['width']}}}", re.sub(r"[\s,;]", "", footer[0])):
        footer = []
    rows, notes = text.split("\n".join(lines[: len(lines) - len(footer)]))
    if footer:
        notes.append(f"Left out what follows the map's rows: {len(footer):,} line{'s' * (len(footer) > 1)}.")
    if (len(rows[0]), len(rows)) != (sizes["width"], sizes["height"]):
        stated = f"{sizes['width']} × {sizes['height']}"
        raise InputError(f"the header says {stated} tiles, but there are {len(rows[0])} × {len(rows)}")
    return interpret(rows, "movingai", notes)


def _read(source: Source) -> Draft:
    if not (version := _SCENARIO.match(source.text)):
        draft = parse_map(source.text)
        note = "A Moving AI map has no start or goal. Paint them, or import its .scen file to get a pair."
        return replace(draft, notes=(*draft.notes, note))
    problems = [line for line in source.text[version.end() :].split("\n") if line.strip(" \t,;")]
    if not 1 <= source.problem <= len(problems):
        raise InputError(f"there is no problem {source.problem}: the file has {len(problems):,}")
    with naming(f"problem {source.problem}"):
        draft = _place(problems[source.problem - 1], source.path.parent)
    note = f"The start and goal are those of problem {source.problem} of {len(problems):,}."
    notes = (*draft.notes, note, "The file's path lengths allow diagonal moves, and ours do not.")
    return replace(draft, notes=notes, problems=len(problems))


def _place(problem: str, folder: Path) -> Draft:
    if not (fields := _PROBLEM.fullmatch(" ".join(problem[:1000].split()).strip(",;"))):
        raise InputError("expected a bucket, the map's name, width and height, two pairs of x and y, and a length")
    width, height, start_x, start_y, goal_x, goal_y = map(int, fields.groups()[1:])
    name = PureWindowsPath(fields[1].strip('"')).name
    path = next((path for path in sorted(folder.iterdir()) if path.name.lower() == name.lower()), None)
    if path is None:
        raise InputError(f'its map, "{name}", must be in the same folder')
    with naming(name):
        draft = parse_map(read_text(path))
    if draft.codes.shape != (height, width):
        raise InputError(f'it is for a map of {width} × {height} tiles, and "{name}" has another size')
    if (start_x, start_y) == (goal_x, goal_y):
        raise InputError("the start and the goal are the same tile")
    codes = draft.codes.copy()
    for code, (x, y) in enumerate([(start_x, start_y), (goal_x, goal_y)], len(draft.symbols)):
        if x >= width or y >= height or draft.settled.get(draft.symbols[codes[y, x]]) == Tile.WALL:
            raise InputError(f"({x}, {y}) is not an open tile of the map")
        codes[y, x] = code
    ends = {"start": Tile.START, "goal": Tile.GOAL_A}
    return replace(draft, symbols=(*draft.symbols, *ends), codes=codes, settled={**draft.settled, **ends}, presets={})


FORMAT = Format(
    (".map", ".scen"), lambda source: bool(HEADER.match(source.text) or _SCENARIO.match(source.text)), _read
)

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from reloclab.domains.grid.tiles import Tile, format_tiles
from reloclab.errors import InputError
from reloclab.formats import read_map, read_pasted

OURS = "S..#\n.X..\n...A\n"
DIALECTS = {
    "Relocation Lab": OURS,
    "RLPy": "2001\n0400\n0003\n",
    "simple_rl": "a--w\n-l--\n---g\n",
    "MushroomRL": "S..#\n.*..\n...G\n",
}


def joined(text, separator, form="{}"):
    return "".join(separator.join(form.format(symbol) for symbol in row) + "\n" for row in text.split())


SPELLINGS = {
    "plain": lambda text: text,
    "other case": str.swapcase,
    "spaces": lambda text: joined(text, " "),
    "padded": lambda text: joined(text, "  ", " {} "),
    "commas": lambda text: joined(text, ","),
    "commas and spaces": lambda text: joined(text, ", "),
    "semicolons": lambda text: "sep=;\n" + joined(text, ";"),
    "tabs": lambda text: joined(text, "\t"),
    "bars": lambda text: joined(text, "|"),
    "quoted cells": lambda text: joined(text, ",", '"{}"'),
    "trailing commas": lambda text: joined(text, ",").replace("\n", ",\n") + ",,,,\n",
    "indented": lambda text: "\n\n" + "".join(f"    {row}  \n\n" for row in text.split()),
    "indented by tabs": lambda text: "".join(f"\t{' '.join(row)}\n" for row in text.split()),
    "commas indented by tabs": lambda text: "".join(f"\t{','.join(row)}\n" for row in text.split()),
    "title and comment": lambda text: f"My little maze (2 of 3)\n\n{text}# drawn for the course\n",
    "title in a sheet": lambda text: "Week one,,,\n,,,\n" + joined(text, ","),
    "data frame": lambda text: ",0,1,2,3\n" + "".join(f"{n},{','.join(row)}\n" for n, row in enumerate(text.split())),
    "list of strings": lambda text: f"desc = {text.split()}",
    "list in a table": lambda text: (
        'MAPS = {"4x3": [  # it\'s small\n' + "".join(f'"{r}",\n' for r in text.split()) + "]}"
    ),
    "list in a call": lambda text: f'gym.make("FrozenLake-v1", desc={text.split()}, is_slippery=True)',
    "rows of a list": lambda text: "".join(f'    "{row}",\n' for row in text.split()),
    "rows in single quotes": lambda text: "".join(f"    '{row}',\n" for row in text.split()),
    "list of lists": lambda text: str([list(row) for row in text.split()]),
    "printed array": lambda text: str(np.array([list(row) for row in text.split()], "S1")),
    "long string": lambda text: f'tiles = """\n{text}"""\n',
}


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8", newline="\n", **options):
        (tmp_path / "map.txt").write_text(text, encoding=encoding, newline=newline)
        return read_map(tmp_path / "map.txt", **options)

    return read


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_of_every_dialect_gives_the_same_map(read, spelling):
    for dialect, text in DIALECTS.items():
        draft = read(SPELLINGS[spelling](text))
        assert (draft.dialect, format_tiles(draft.world(rules="default").tiles)) == (dialect, OURS)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_encodings_and_line_ends(read, encoding, newline):
    assert format_tiles(read(joined(DIALECTS["RLPy"], " "), encoding, newline).world().tiles) == OURS


@pytest.mark.parametrize(
    ("text", "tiles"),
    [
        ('["SFFF", "FHFH", "HFFG"]', "S... .X.X X..A"),
        ("S,,#\n,,\n,x,a\n", "S.# ... .XA"),
        ("\t\t\n\tS\t\n\t\tA\n", "... .S. ..A"),
        ("S,,#\n#\n,,A\n", "S.# #.. ..A"),
        ("S,.,\n,#,A\n", "S.. .#A"),
        ("2.0e+00 0.0e+00\n1.0e+00 3.0e+00\n", "S. #A"),
        ("2,0;0,0\n1,0;3,0\n", "S. #A"),
        ("np.array([[2, 0],\n [1, 3]])", "S. #A"),
        ("[[2. 0.]\n [1. 3.]]", "S. #A"),
        ("0,1,2,3\n0,0,0,4\n", ".#SA ...X"),
        ("Start,,wall\n,pit,Goal\n", "S.# .XA"),
        ("S\n.\nA\n", "S . A"),
        ("SFF FHG", "S.. .XA"),
        ('desc = ["SF", "HG"]\nenv = gym.make("FrozenLake-v1", desc=desc)', "S. XA"),
        ("Test\nS.#\n..A\n", "S.# ..A"),
        ("Week one,,\n,,\nS,,\n,,\n,,A\n", "S.. ... ..A"),
        ("```\n2E+00,0E+00\n```\n", "S."),
    ],
)
def test_other_forms(read, text, tiles):
    assert format_tiles(read(text).world().tiles).split() == tiles.split()


@pytest.mark.parametrize(
    ("text", "questions"),
    [
        ("0 1\n0 0\n", "0 1"),
        ("S.?\n#.A\n", "? A S"),
        ("#####\n#S  #\n## E#\n", "E S space"),
        ("+-+-+\n|S  |\n+-+ +\n", "+ - S | space"),
        ("-1,17\n17,2\n", "2 -1 17"),
        ("..@\nS.G\n", "@ G S"),
        ("oops,0,0\n0,0,3\n", "0 3 OOPS"),
        ("2 0 0\n0 0 3\n0 0 inf\n", "0 2 3 INF"),
    ],
)
def test_doubtful_symbols_are_asked_about_and_never_guessed(read, text, questions):
    draft = read(text)
    assert draft.questions == tuple(questions.split())
    with pytest.raises(InputError, match=r"row \d, column \d: the meaning of"):
        draft.world()
    assert draft.world(draft.guesses).height == text.count("\n")


def test_answers_and_a_named_dialect_settle_the_questions(read):
    assert format_tiles(read("0 1\n").world({"0": Tile.WALL, "1": Tile.START}).tiles) == "#S\n"
    assert format_tiles(read("0 1\n", dialect="RLPy").world().tiles) == ".#\n"
    assert read("0 1\n").presets == {"RLPy": {"0": Tile.FLOOR, "1": Tile.WALL}}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" \n\t\n", "no tiles"),
        ("SFF\nFHFH\nFFFG\n", "row 1 has 3 tiles, but row 2 has 4"),
        ("2 0 0\n0 0\n0 0 3\n", "row 2 has 2 tiles"),
        ("2,0,0\n0,0\n0,0,3\n", "row 2 has 2 tiles"),
        ('{"4x4": ["SF", "FG"], "8x8": ["SFF", "FFG"]}', "2 lists"),
        ("." * 1025, "limit"),
        (".\n" * 5000, "limit"),
    ],
    ids=lambda value: value[:12],
)
def test_bad_text_is_explained(read, text, cause):
    with pytest.raises(InputError, match=f"map.txt: .*{cause}"):
        read(text)


@given(arrays(np.uint8, array_shapes(min_dims=2, max_dims=2), elements=st.integers(0, 5)))
def test_copied_tiles_paste_back(tiles):
    assert np.array_equal(read_pasted(format_tiles(tiles).replace("\n", "\r\n")).world().tiles, tiles)

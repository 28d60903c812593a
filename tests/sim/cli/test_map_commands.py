import csv
import re
import shlex

import pytest

from reloclab.cli import main
from reloclab.domains.grid.mapfile import load_map, save_map
from reloclab.domains.grid.tiles import format_tiles
from reloclab.domains.grid.world import GridWorld


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def solved(capsys, tiles, **rules):
    save_map(GridWorld.from_text(tiles, slip_probability=0, **rules), "map.toml")
    assert main(["solve", "map.toml"]) == 0
    output = capsys.readouterr()
    return output.out.splitlines(), output.err


def test_solve_prints_ties_and_unbounded_values(capsys):
    lines, messages = solved(capsys, "S.#.\n.A##")
    rows = ["0,0,none,-1,right down", "1,0,none,0,down", "3,0,none,-inf,up right down left", "0,1,none,0,right"]
    assert lines == ["x,y,memory,value,actions", *rows]
    assert "can never end" in messages


def test_solve_has_a_row_for_each_memory_in_which_the_agent_can_act(capsys):
    lines, _ = solved(capsys, "ASB", active_goals="random")
    assert lines[1:] == ["1,0,none,-1,right left", "0,0,a,-1,right", "1,0,a,0,right", "1,0,b,0,left", "2,0,b,-1,left"]


def test_solve_gives_russell_and_norvigs_values(capsys):
    main(["solve", "russell-norvig"])
    values = [round(float(row["value"]), 3) for row in csv.DictReader(capsys.readouterr().out.splitlines())]
    assert values == [0.812, 0.868, 0.918, 0.762, 0.660, 0.705, 0.655, 0.611, 0.388]


@pytest.mark.parametrize(
    ("tiles", "rules", "cause"),
    [("..A", {}, "no start"), ("ASB", {"active_goals": "random", "memory": False}, "memory")],
)
def test_solve_refuses(capsys, tiles, rules, cause):
    save_map(GridWorld.from_text(tiles, **rules), "map.toml")
    assert main(["solve", "map.toml"]) == 2
    output = capsys.readouterr()
    assert re.search(f"map.toml: .*{cause}", output.err)
    assert output.out == ""


@pytest.mark.parametrize(
    ("text", "options", "tiles"),
    [
        ("2 0 4 3", "", "S.XA"),
        ("0 1", "--dialect rlpy", ".#"),
        ("7 12 13 -1 99", "--symbols '7=start, 10-20=Wall' --symbols=-1=floor --others goal-b", "S##.B"),
        ("p=e#", "--symbols 'P=S,==#,e=goal'", "S#A#"),
    ],
)
def test_convert(folder, text, options, tiles):
    (folder / "in.txt").write_text(text)
    assert main(["convert", "in.txt", "out.toml", *shlex.split(options)]) == 0
    assert format_tiles(load_map("out.toml").tiles).strip() == tiles


def test_the_option_that_convert_asks_for_works(folder, capsys):
    (folder / "in.txt").write_text("+--+\n|P |\n+ E+\n")
    assert main(["convert", "in.txt", "out.toml"]) == 2
    option = re.search(r"--symbols=\S+", capsys.readouterr().err)[0]
    assert main(["convert", "in.txt", "out.toml", *shlex.split(option)]) == 0


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("in.txt out.toml", "in.txt: row 1, column 1.*--symbols.*--dialect rlpy"),
        ("in.txt out.toml --symbols 0=flor", '"floor"'),
        ("in.txt out.toml --symbols 0", "pairs"),
        ("in.txt out.toml --dialect rply", '"rlpy"'),
        ("missing.txt out.toml", "missing.txt: No such file"),
        ("out.toml in.txt", "ends in .toml"),
        ("out.toml out.toml --force", "another file"),
    ],
)
def test_bad_input_overwrites_nothing(folder, capsys, words, cause):
    files = {"in.txt": "0 1", "out.toml": 'tiles = "SA"'}
    for name, text in files.items():
        (folder / name).write_text(text)
    assert main(["convert", *words.split()]) == 2
    assert re.search(cause, capsys.readouterr().err)
    assert {path.name: path.read_text() for path in folder.iterdir()} == files


def test_convert_replaces_other_content_only_when_forced(folder, capsys):
    (folder / "in.txt").write_text("S.G")
    words = ["convert", "in.txt", "out.toml"]
    assert main(words) == main(words) == 0
    edited = GridWorld.from_text("S.A", gamma=0.5)
    save_map(edited, "out.toml")
    assert main(words) == 2
    assert re.search("out.toml: .*--force", capsys.readouterr().err)
    assert load_map("out.toml") == edited
    assert main([*words, "--force"]) == 0
    assert load_map("out.toml") == GridWorld.from_text("S.A")

import sys
import threading

import pytest

from reloclab import InputError
from reloclab.files import parse_toml, read_text, write_text

WESTERN = ["é", "£5", "€", "½", "×", "°", "µ", "“x”", "Größe", "Zoë’s"]
OTHERS = ['ρ, "big"', "日本", "😀", "Привет"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("template", ["{}", 'name = "{}"\n', "# coding: cp1252, {}\nS..#\n.#.A\n"])
def test_short_text_is_read_as_written(tmp_path, encoding, template):
    for name in WESTERN if encoding == "cp1252" else WESTERN + OTHERS:
        (tmp_path / "file").write_bytes(template.format(name).encode(encoding))
        assert read_text(tmp_path / "file") == template.format(name)


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("runs =\u00a03", "unusual space"),
        ("\u00a0runs = 3", "unusual space"),
        ("kind = “grid”", "plain quotes"),
        ("initial_value = [0, −30]", "a minus"),
        ("steps = 250,000", "250000"),
        ('map = "C:\\Users\\Me\\map.toml"', "with /"),
        ("when = bored", "words in quotes"),
        ("exact = True", "small letters"),
    ],
)
def test_a_mistyped_line_gets_advice(line, advice):
    with pytest.raises(InputError, match=f"line 2.*{advice}"):
        parse_toml(f"seed = 1\n{line}\n", 1)


def test_a_read_only_file_is_left_alone(tmp_path):
    path = tmp_path / "handout.toml"
    path.write_text("mine")
    path.chmod(0o444)
    with pytest.raises(InputError, match=r"handout\.toml: the file is read-only"):
        write_text(path, "other")
    assert path.read_text() == "mine"
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows cannot replace a file that is open")
def test_a_file_that_is_open_is_waited_for_briefly_and_then_named(tmp_path):
    path = tmp_path / "curves.csv"
    path.write_text("old")
    with path.open() as spreadsheet:
        with pytest.raises(InputError, match=r"curves\.csv: the file is open in another program"):
            write_text(path, "new")
        assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])
        threading.Timer(0.05, spreadsheet.close).start()
        write_text(path, "new")
    assert path.read_text() == "new"


def test_a_replaced_file_keeps_its_mode(tmp_path):
    path = tmp_path / "private.toml"
    path.write_text("old")
    path.chmod(0o600)
    mode = path.stat().st_mode
    write_text(path, "new")
    assert (path.read_text(), path.stat().st_mode) == ("new", mode)

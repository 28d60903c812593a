from xml.etree import ElementTree
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from reloclab import InputError
from reloclab.experiments.export.csv_files import numeric_lines
from reloclab.experiments.export.figures import save_curves
from reloclab.experiments.export.spreadsheet import export_spreadsheet
from reloclab.experiments.export.style import FigureStyle
from reloclab.experiments.running.study import save_results
from studies import AWKWARD_NAMES, made_up, named, read_rows

GUARDED = ["'=1+1", *AWKWARD_NAMES[1:]]


@pytest.fixture(scope="module")
def awkward():
    curves = np.random.default_rng(0).normal(size=(len(AWKWARD_NAMES), 3, 6))
    return made_up(curves, methods=named(AWKWARD_NAMES))


@given(st.lists(st.tuples(*[st.floats(allow_infinity=False)] * 3), min_size=1))
def test_numbers_survive_exactly(rows):
    text = b"".join(numeric_lines(list(zip(*rows, strict=True)), ["a"], [None])).decode()
    cells = [line.split(",") for line in text.splitlines()]
    assert {(row[0], row[-1]) for row in cells} == {("a", "")}
    np.testing.assert_array_equal([[float(cell or "nan") for cell in row[1:-1]] for row in cells], rows)


def test_names_stay_text_in_every_table(awkward, tmp_path):
    save_results(awkward, tmp_path)
    for name in ("curves.csv", "runs.csv", "summary.csv", "comparison.csv", "timing/cpu.csv"):
        assert list(pd.read_csv(tmp_path / name)["method"].unique()) == GUARDED
    reference, second = read_rows(tmp_path / "comparison.csv")[:2]
    assert second["against"] == "'=1+1"
    assert reference["in_words"].startswith("'=1+1 is the reference")


@pytest.mark.parametrize(("comma", "dialect"), [(False, {}), (True, {"sep": ";", "decimal": ","})])
def test_the_spreadsheet_has_a_column_for_each_method(awkward, tmp_path, comma, dialect):
    export_spreadsheet(awkward, tmp_path / "s.csv", decimal_comma=comma)
    assert (tmp_path / "s.csv").read_bytes().startswith(b"\xef\xbb\xbfstep")
    table = pd.read_csv(tmp_path / "s.csv", **dialect)
    assert list(table) == ["step", *GUARDED]
    assert table["$a_1"].to_numpy() == pytest.approx(awkward.curves("$a_1").mean(axis=0))


def test_a_workbook_holds_the_names_as_they_are(awkward, tmp_path):
    export_spreadsheet(awkward, tmp_path / "s.xlsx")
    with ZipFile(tmp_path / "s.xlsx") as workbook:
        texts, sheet = (
            ElementTree.parse(workbook.open(f"xl/{part}.xml")) for part in ("sharedStrings", "worksheets/sheet1")
        )
    assert [text.text for text in texts.findall(".//{*}t")] == ["step", *AWKWARD_NAMES]
    assert not sheet.findall(".//{*}f")
    assert float(sheet.findall(".//{*}v")[-1].text) == pytest.approx(awkward.band(4).mean[-1])


def test_names_stay_text_in_figures(awkward, tmp_path):
    save_curves(awkward, tmp_path / "f.svg")
    texts = [element.text for element in ElementTree.parse(tmp_path / "f.svg").findall(".//{*}text")]
    assert {*AWKWARD_NAMES, "Charged training steps", "Optimal policy"} <= set(texts)


def test_size_greyscale_overlay_and_formats(awkward, tmp_path):
    style = FigureStyle(width=25.4, height=12.7, dpi=60, greyscale=True)
    save_curves([awkward, awkward], tmp_path / "f.PNG", style, names=["one", "two"])
    pixels = np.asarray(Image.open(tmp_path / "f.PNG").convert("RGB"))
    assert pixels.shape == (300, 600, 3)
    assert (pixels.min(axis=2) == pixels.max(axis=2)).all()
    save_curves(awkward, tmp_path / "f.pdf", quantity="relocation_rate")
    assert (tmp_path / "f.pdf").read_bytes().startswith(b"%PDF")
    with pytest.raises(InputError, match=r"\.png, \.svg or \.pdf"):
        save_curves(awkward, tmp_path / "f.doc")

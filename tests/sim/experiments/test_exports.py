import re
from xml.etree import ElementTree
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure
from PIL import Image

from reloclab import GridWorld, InputError, load_experiment, run_experiment
from reloclab.experiments.analysis.lines import Plot, change_marks, line_of, optimal_line
from reloclab.experiments.export.csv_files import numeric_lines
from reloclab.experiments.export.figures import draw_curves, save_curves
from reloclab.experiments.export.panels import curves_of
from reloclab.experiments.export.spreadsheet import export_spreadsheet
from reloclab.experiments.export.style import FigureStyle
from reloclab.experiments.running.study import save_results
from studies import AWKWARD_NAMES, made_up, named, read_rows, small_experiment

NOTE = "measure: negative_steps. Test performance (−steps). Mean of 3 runs"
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
    assert list(table) == ["step", *GUARDED, NOTE]
    assert table["$a_1"].to_numpy() == pytest.approx(awkward.curves("$a_1").mean(axis=0))


def test_a_workbook_holds_the_names_as_they_are(awkward, tmp_path):
    export_spreadsheet(awkward, tmp_path / "s.xlsx")
    with ZipFile(tmp_path / "s.xlsx") as workbook:
        texts, sheet = (
            ElementTree.parse(workbook.open(f"xl/{part}.xml")) for part in ("sharedStrings", "worksheets/sheet1")
        )
    assert [text.text for text in texts.findall(".//{*}t")] == ["step", *AWKWARD_NAMES, NOTE]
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
    save_curves(awkward, tmp_path / "f.pdf", plot=Plot("relocation_rate"))
    assert (tmp_path / "f.pdf").read_bytes().startswith(b"%PDF")
    with pytest.raises(InputError, match=r"\.png, \.svg or \.pdf"):
        save_curves(awkward, tmp_path / "f.doc")


def texts_of(path):
    return [element.text for element in ElementTree.parse(path).findall(".//{*}text")]


@pytest.fixture(scope="module")
def fine_and_coarse():
    experiment = load_experiment("four-rooms").changed(runs=5, steps=40_000, methods=[{"name": "B", "when": "bored"}])
    tests = ({"every": every, "episodes": 3, "max_steps": 200} for every in (100, 2000))
    return [run_experiment(experiment.changed(test=test)) for test in tests]


def test_overlays_are_smoothed_over_the_same_steps(fine_and_coarse):
    for plot, windows in [(Plot().settled(fine_and_coarse), [10, 1]), (Plot(smoothing=4000), [40, 2])]:
        assert [line_of(results, 0, plot).window for results in fine_and_coarse] == windows


def test_a_caption_counts_the_runs_that_have_a_value(fine_and_coarse, tmp_path):
    fine = fine_and_coarse[0]
    counts = (~np.isnan(fine.curves(0, "training_return"))).sum(axis=0)
    save_curves(fine, tmp_path / "f.svg", plot=Plot("training_return", smoothing=0))
    assert f"Mean of 1 to {counts.max()} runs with 95% bands" in texts_of(tmp_path / "f.svg")


def test_figures_and_sheets_follow_the_axis(fine_and_coarse, tmp_path):
    coarse, plot = fine_and_coarse[1], Plot("success", "episodes")
    save_curves(coarse, tmp_path / "f.svg", plot=plot)
    assert {"Episodes", "Share of test episodes that succeed"} <= set(texts_of(tmp_path / "f.svg"))
    export_spreadsheet(coarse, tmp_path / "s.csv", plot)
    table = pd.read_csv(tmp_path / "s.csv")
    assert table["episode"].to_numpy() == pytest.approx(coarse.curves(0, "episodes").mean(axis=0))
    assert table.columns[-1].startswith("measure: success")
    seconds = line_of(coarse, 0, Plot(against="cpu_seconds")).x
    assert (np.diff(seconds) > 0).all() and seconds[-1] == pytest.approx(coarse.cpu_seconds(0).mean())


@pytest.mark.parametrize("greyscale", [False, True])
def test_no_two_curves_look_alike(greyscale):
    style = FigureStyle(greyscale=greyscale)
    assert len({(style.line(look), style.marker(look)) for look in range(100)}) == 100


def test_a_large_sweep_becomes_small_panels(tmp_path):
    sweep = {"mu": [0.1, 0.2, 0.3, 0.4, 0.5], "cost": [0, 1, 2, 5]}
    results = made_up(np.zeros((24, 2, 3)), methods=small_experiment().methods, sweep=sweep)
    save_curves(results, tmp_path / "f.svg", FigureStyle(title="Mine", caption=False))
    texts = texts_of(tmp_path / "f.svg")
    assert {"Mine", "c = 0", "c = 5", "Baseline", "In Trouble (μ = 0.5)"} <= set(texts)
    assert not any("Mean of" in text for text in texts)


def test_names_in_other_scripts_get_a_font_that_has_them(tmp_path, recwarn):
    results = made_up([[[1, 2]]], methods=[{"name": "基线"}])
    save_curves(results, tmp_path / "f.pdf")
    if any("no installed font" in str(warning.message) for warning in recwarn):
        pytest.skip("no font with Chinese characters is installed")
    fonts = set(re.findall(rb"/BaseFont /(?:\w+\+)?([\w-]+)", (tmp_path / "f.pdf").read_bytes()))
    assert len(fonts) > 1 and not any(b"LastResort" in font for font in fonts)


def test_excel_reads_the_verdicts_rightly(tmp_path):
    save_results(made_up(-np.arange(8).reshape(2, 2, 2)), tmp_path / "plain")
    assert (tmp_path / "plain" / "comparison.csv").read_bytes().isascii()
    save_results(made_up(np.zeros((1, 2, 2)), methods=[{"name": "φ"}]), tmp_path / "greek")
    assert (tmp_path / "greek" / "comparison.csv").read_bytes().startswith(b"\xef\xbb\xbfmethod")


@pytest.mark.parametrize("limit", [{"y_min": 100}, {"y_max": -100}])
def test_a_limit_beyond_the_curves_leaves_the_axis_upright(awkward, limit):
    draw_curves(axes := Figure().subplots(), curves_of([awkward]), FigureStyle(**limit), Plot())
    assert not axes.yaxis_inverted() and set(limit.values()) < set(axes.get_ylim())


def test_the_optimal_line_moves_with_the_world():
    long, short = (GridWorld.from_text(tiles, slip_probability=0) for tiles in ("S#A\n...", "S.A\n..."))
    results = run_experiment(small_experiment(domain=long, changes=[(500, short)], methods=[{"name": "Q"}]))
    assert np.array(optimal_line(results, 0, Plot())).tolist() == [[0, 500, 500, 1050], [-4, -4, -2, -2]]
    by_episodes = change_marks(results, 0, Plot(against="episodes"))
    assert by_episodes == pytest.approx([results.curves(0, "episodes")[:, 4].mean()])


def test_a_budget_in_episodes_records_each(tmp_path):
    world = GridWorld.from_text("S...A", slip_probability=0)
    results = run_experiment(small_experiment(domain=world, methods=[{"name": "Q"}]).changed(episodes=30), tmp_path)
    log, curves = (pd.read_csv(tmp_path / f"{name}.csv") for name in ("episodes", "curves"))
    assert list(log) == ["method", "run", "episode", "steps", "return"]
    assert log["episode"].tolist() == [*range(1, 31)] * 4
    assert (log["return"] == 1 - log["steps"]).all()
    assert curves["cumulative_reward"].tolist() == log.groupby("run")["return"].cumsum().tolist()
    assert results.scores(0, "mean", "episode_steps") == pytest.approx(log.groupby("run")["steps"].mean())
    assert line_of(results, 0, Plot("episode_return", "steps")).x[-1] == log["steps"].sum() / 4


def test_tables_for_papers_keep_names_as_text(awkward):
    assert r"| \<b\>x\</b\> | 3 |" in awkward.to_markdown()
    assert r"\$a\_1 & 3 & " in awkward.to_latex()
    assert r'$\rho$, "big" & ' in awkward.to_latex()
    assert awkward.to_latex().isascii()


def test_a_frame_is_the_table_with_its_text_unguarded(awkward, tmp_path):
    save_results(awkward, tmp_path)
    for name in ("curves", "runs", "summary", "comparison"):
        frame, table = awkward.to_frame(name), pd.read_csv(tmp_path / f"{name}.csv")
        assert (list(frame), list(frame["method"].unique())) == (list(table), AWKWARD_NAMES)
        numbers = table.select_dtypes("number").columns
        np.testing.assert_allclose(frame[numbers].astype(float), table[numbers])

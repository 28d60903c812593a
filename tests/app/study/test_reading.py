import xml.etree.ElementTree as ElementTree

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QFont
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QPushButton

from reloclab.experiments.running.study import save_results
from reloclab_app.study.verdict_table import COLUMNS
from reloclab_app.widgets import theme
from studies import AWKWARD_NAMES, made_up, named, read_rows, results_proper


def flat(*levels):
    """Runs of 40 checkpoints, each at its own level."""
    return np.outer(levels, np.ones(40))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Three methods with means of 11, 21 and 11.5, each with a standard deviation of 1 over three runs."""
    results = made_up([flat(10, 11, 12), flat(20, 21, 22), flat(10.5, 11.5, 12.5)], methods=named(AWKWARD_NAMES[:3]))
    save_results(results, folder := tmp_path_factory.mktemp("study") / "first")
    return folder


def place(plot, x, y):
    return plot.getViewBox().mapViewToScene(QPointF(x, y)).toPoint()


def drawn_near(plot, x, y, colour):
    image, point, wanted = plot.grab().toImage(), place(plot, x, y), np.array(QColor(colour).getRgb())
    return any(abs(image.pixelColor(point.x(), point.y() + dy).getRgb() - wanted).max() < 40 for dy in range(-2, 3))


def test_opened_results_show_curves_verdicts_and_values_under_the_pointer(researcher, user, folder):
    researcher.open(folder)
    assert [method.name for method in researcher.experiment.methods] == researcher.cells("Method") == AWKWARD_NAMES[:3]
    assert researcher.cells("Verdict") == ["Reference", "Better", "No clear difference"]
    # t(4) = 2.776 and the standard error is √(2/3).
    assert researcher.cells("Difference (95%)")[1] == "+10 (+7.73 to +12.3)"
    sentence = researcher.verdicts.sentence
    assert (
        sentence.text().startswith("<b>x</b> is better than =1+1") and sentence.textFormat() == Qt.TextFormat.PlainText
    )
    plot = researcher.curves.plot
    assert drawn_near(plot, 1000, 21, theme.method_colour(1)) and not drawn_near(plot, 1000, 16, theme.method_colour(1))
    user.click(researcher.curves.dots)
    researcher.settle()
    assert [curve.better.all() for curve in plot.curves[1:]] == [True, False]
    user.move(plot.viewport(), place(plot, 1010, 16))
    heading, lines = plot.readout()
    # t(2) = 4.303 and the standard error is √(1/3).
    assert (heading, *lines[1][1:]) == ("At 1,000", "<b>x</b>", "21 (18.52 to 23.48)")


def test_cancel_keeps_edited_settings_and_opens_no_results(researcher, user, dialogs, folder):
    user.enter(researcher.setup.size_form.field("runs"), 7)
    dialogs.press("Cancel")
    researcher.window.open_path(folder)
    researcher.until(lambda: dialogs.messages)
    assert researcher.experiment.runs == 7 and not researcher.view.studies


def test_the_legend_names_ten_methods_and_keeps_off_their_curves(researcher, tmp_path):
    runs = [flat(0, 1, 2)] * 9 + [np.outer((99, 100, 101), np.linspace(1, 0, 40))]
    save_results(made_up(runs, methods=named([f"Method {number}" for number in range(10)])), tmp_path / "league")
    researcher.open(tmp_path / "league")
    plot = researcher.curves.plot
    plot.grab()
    assert plot.readout()[1][9][1] == "Method 9" and "first" not in researcher.curves.caption.text()
    assert plot.legend_box.bottom() < place(plot, 0, 1).y()


def test_the_controls_change_what_is_drawn(researcher, user, folder):
    researcher.open(folder)
    curves, plot = researcher.curves, researcher.curves.plot
    user.press("Right", curves.smoothing)
    user.click(curves.singles)
    researcher.click_row(researcher.verdicts.table, 2, x=10)
    researcher.click_row(researcher.verdicts.table, 1)
    researcher.settle()
    assert "smoothed over 300 steps" in curves.caption.text()
    assert [(c.look, len(c.singles), c.better, len(c.raw)) for c in plot.curves] == [
        (0, 0, None, 40),
        (1, 3, None, 40),
    ]
    QTest.mouseDClick(plot.viewport(), Qt.MouseButton.LeftButton, pos=place(plot, 1000, 22))
    assert researcher.verdicts.run.value() == 2
    user.pick(curves.quantity, "Relocations per 500 charged steps")
    user.pick(researcher.verdicts.statistic, "Final value")
    researcher.settle()
    assert plot.getAxis("left").labelText == "Relocations per 500 charged steps" and not plot.curves[0].band.mean.any()
    assert "Relocations per 500 charged steps, final" in researcher.verdicts.sentence.text()
    assert researcher.cells("Score") == ["0", "0", "0"]


def test_long_names_stay_readable_in_a_small_window(researcher, tmp_path):
    names = ["Q-learning + In Trouble (ν = 0.5)", "Q-learning + Bored (φ = 10)"]
    save_results(made_up([flat(1e6, 2e6, 4e6), flat(1.1e6, 2e6, 4e6)], methods=named(names)), tmp_path)
    researcher.window.resize(1024, 768)
    researcher.open(tmp_path)
    table = researcher.verdicts.table
    assert table.columnWidth(0) > table.fontMetrics().horizontalAdvance(names[0]) + 40


def test_a_figure_and_a_table_are_of_what_is_on_show(researcher, user, dialogs, tmp_path):
    researcher.run()
    user.pick(researcher.curves.quantity, "Return of training episodes")
    user.pick(researcher.curves.against, "by episodes")
    researcher.settle()
    dialogs.press("Save")
    researcher.export(dialogs, "Figure", tmp_path / "figure.svg")
    assert {"Return of training episodes", "Episodes"} <= set(
        ElementTree.parse(tmp_path / "figure.svg").getroot().itertext()
    )
    researcher.export(dialogs, "Verdicts (CSV)", tmp_path / "verdicts.csv")
    assert {row["measure"] for row in read_rows(tmp_path / "verdicts.csv")} == {"training_return"}
    researcher.export(dialogs, "Verdicts as Markdown", tmp_path / "verdicts.md")
    assert "training episodes" in (tmp_path / "verdicts.md").read_text(encoding="utf-8")


def test_a_heat_map_cell_leads_to_its_curve(researcher, user, tmp_path):
    sweep = {"mu": [0.1, 0.2], "nu": [0.3, 0.4]}
    results = made_up([flat(level, level) for level in (1, 2, 3, 4)], methods=named(["T"]), sweep=sweep)
    save_results(results, tmp_path)
    researcher.open(tmp_path)
    tabs, plot = researcher.view.tabs.tabBar(), researcher.view.heat.plot
    user.click(tabs, tabs.tabRect(1).center())
    researcher.until(lambda: plot.cell(0, 0).width() > plot.width() / 3)
    user.move(plot.viewport(), plot.cell(1, 0).center())
    assert researcher.view.heat.caption.text().endswith("= 0.3: 3")
    user.click(plot.viewport(), plot.cell(1, 0).center())
    assert researcher.cells("Method")[researcher.verdicts.selected] == "T (μ = 0.2, ν = 0.3)"


def test_studies_are_overlaid(researcher, dialogs, folder, tmp_path):
    save_results(made_up([np.full((2, 7), 30.0)]), tmp_path / "second")
    researcher.open(folder)
    dialogs.choose(tmp_path / "second")
    researcher.menu("File", "Overlay", "A results folder")
    researcher.until(lambda: len(researcher.curves.plot.curves) == 4)
    assert researcher.cells("Method")[2:] == ["first: $a_1", "second: M0"]
    researcher.menu("File", "Overlay", "Remove overlays")
    researcher.until(lambda: researcher.cells("Method") == AWKWARD_NAMES[:3])


def test_a_folder_without_results_is_named(researcher, dialogs, tmp_path):
    dialogs.press("OK")
    researcher.window.open_path(tmp_path)
    researcher.until(lambda: not dialogs.answers)
    assert dialogs.messages == [f"{tmp_path}: this is not a results folder"]


def test_exports_are_the_files_of_the_command_line(researcher, dialogs, folder, tmp_path):
    researcher.open(folder)
    researcher.export(dialogs, "Whole results folder", tmp_path / "copy")
    assert results_proper(tmp_path / "copy") == results_proper(folder)
    researcher.export(dialogs, "Every run's curve (CSV)", tmp_path / "mine")
    assert (tmp_path / "mine.csv").read_bytes() == (folder / "curves.csv").read_bytes()
    researcher.export(dialogs, "For spreadsheets, with a decimal comma", tmp_path / "sheet.csv")
    assert read_rows(tmp_path / "sheet.csv", delimiter=";")[0]["$a_1"] == "11,5"


def test_a_figure_has_the_chosen_size_and_the_ticked_curves(researcher, user, dialogs, folder, tmp_path):
    def style(dialog):
        user.enter(dialog.form.field("width"), "25.4")
        researcher.until(lambda: not dialog.preview.pixmap().isNull())
        user.click(next(button for button in dialog.findChildren(QPushButton) if button.text() == "Save…"))

    researcher.open(folder)
    researcher.click_row(researcher.verdicts.table, 2, x=10)
    dialogs.handle(style)
    researcher.export(dialogs, "Figure", tmp_path / "figure.svg")
    drawing = ElementTree.parse(tmp_path / "figure.svg").getroot()
    assert drawing.get("width") == "720pt"
    assert set(drawing.itertext()) & set(AWKWARD_NAMES) == {"=1+1", "<b>x</b>"}


def test_the_figure_is_exported_by_its_keys_while_a_box_has_the_focus(researcher, user, dialogs):
    researcher.run()
    dialogs.press("Cancel")
    user.press("Ctrl+E", researcher.setup.methods.form.field("name"))
    assert not dialogs.answers


def test_large_text_reaches_the_axes_and_leaves_the_verdicts_whole(researcher, user):
    researcher.run()
    table, axis = researcher.verdicts.table, researcher.curves.plot.getAxis("left")
    user.menu(researcher.window, "View", "Large text")
    QApplication.processEvents()
    assert axis.label.font().pointSizeF() == table.font().pointSizeF() > QFont().pointSizeF()
    assert axis.label.sceneBoundingRect().center().y() == pytest.approx(axis.geometry().center().y(), abs=1)
    assert all(table.columnWidth(column) >= table.sizeHintForColumn(column) for column in range(1, len(COLUMNS)))

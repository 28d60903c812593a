"""The Export menu. Files are written in the background, by the code that the command line uses."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMenu

from reloclab.experiments.export import reports
from reloclab.experiments.export.spreadsheet import export_spreadsheet
from reloclab.experiments.export.style import FigureStyle
from reloclab.experiments.results import Results
from reloclab.experiments.running.study import save_results
from reloclab.files import write_text
from reloclab_app.services.names import file_stem
from reloclab_app.services.tasks import Task
from reloclab_app.study.figure_dialog import FigureDialog
from reloclab_app.study.figure_page import Draw, FigurePage
from reloclab_app.study.results_view import ResultsView
from reloclab_app.widgets import theme
from reloclab_app.widgets.dialogs import choose_save
from reloclab_app.widgets.workspace import Workspace

CSV = "CSV files (*.csv)"
FIGURES = "PNG image (*.png);;SVG drawing (*.svg);;PDF document (*.pdf)"
Write = Callable[[Results, Path, Task], object]
TABLES = {
    "curves": "Every run's &curve",
    "summary": "&Mean curves with bands",
    "runs": "Each &run's scores",
    "comparison": "&Verdicts",
    "episodes": "Every &episode",
    "aggregate": "Scores &across worlds",
    "tuning": "&Tuning",
}


class ExportMenu(QMenu):
    def __init__(self, workspace: Workspace, view: ResultsView) -> None:
        super().__init__("&Export", workspace)
        self._workspace, self._view = workspace, view
        self._style = FigureStyle()
        self.writing = 0
        self.setIcon(theme.icon("export-variant"))
        self.menuAction().setObjectName("export_study")
        action = workspace.action
        self.addAction(action("&Figure…", self._figure, "chart-line", "Ctrl+E"))
        self.addAction(action("Whole results f&older…", self._folder, "folder-outline"))
        self.addSeparator()
        for text, comma in (("For &spreadsheets…", False), ("For spreadsheets, with a &decimal comma…", True)):
            self.addAction(action(text, partial(self._spreadsheet, comma), "table"))
        self.addSeparator()
        self._tables = {name: action(f"{text} (CSV)…", partial(self._table, name)) for name, text in TABLES.items()}
        self.addActions(list(self._tables.values()))
        self.aboutToShow.connect(self._offer_tables)
        self.addSeparator()
        self.addAction(action("Verdicts as &LaTeX…", partial(self._text, "LaTeX (*.tex)", "tex", Results.to_latex)))
        markdown = partial(self._text, "Markdown (*.md)", "md", Results.to_markdown)
        self.addAction(action("Verdicts as Mar&kdown…", markdown))

    def _figure(self) -> None:
        style = self._style.changed(dots=self._view.curves.dots.isChecked())
        dialog = FigureDialog(self._workspace, self._workspace.tasks, draw := self._drawing(), style)
        accepted, self._style = dialog.exec(), dialog.form.value
        dialog.deleteLater()
        if accepted:
            style = self._style
            self._save("figure.png", FIGURES, lambda _, path, task: draw(path, style))

    def _drawing(self) -> Draw:
        """Of what is on show now."""
        view = self._view
        page, studies, plot = view.tabs.currentWidget(), view.studies, view.curves.chosen
        if isinstance(page, FigurePage):
            return partial(page.draw, studies[0].results)
        heat_map = view.heat.plot.heat_map if page is view.heat else None
        rows = view.verdicts.model.rows
        hidden = view.verdicts.model.hidden | {number for number, row in enumerate(rows) if row.elsewhere}

        def draw(path: Path, style: FigureStyle) -> None:
            from reloclab.experiments.export.figures import save_curves, save_heat_map

            if heat_map:
                save_heat_map(heat_map, path, style)
            else:
                names = [study.name for study in studies]
                save_curves([study.results for study in studies], path, style, plot, names, hidden=hidden)

        return draw

    def _folder(self) -> None:
        self._save("results", "", lambda results, path, task: save_results(results, path, task.stop.is_set))

    def _spreadsheet(self, comma: bool) -> None:
        plot = self._view.curves.chosen._replace(smoothing=0)
        self._save(f"{plot.quantity}.csv", CSV, lambda results, path, _: export_spreadsheet(results, path, plot, comma))

    def _offer_tables(self) -> None:
        present = [name for study in self._view.studies[:1] for name in reports.table_names(study.results.outline)]
        for name, action in self._tables.items():
            action.setVisible(name in present)

    def _table(self, name: str) -> None:
        quantity = self._view.curves.chosen.quantity

        def write(results: Results, path: Path, task: Task) -> None:
            reports.write_table(results, name, path, quantity, task.stop.is_set)

        self._save(f"{name}.csv", CSV, write)

    def _text(self, filters: str, suffix: str, table: Callable[[Results, str, str], str]) -> None:
        judged = self._view.verdicts.statistic.currentData(), self._view.curves.chosen.quantity
        self._save(f"verdicts.{suffix}", filters, lambda results, path, _: write_text(path, table(results, *judged)))

    def _save(self, ending: str, filters: str, write: Write) -> None:
        study, workspace = self._view.studies[0], self._workspace
        path = choose_save(workspace, "Export", f"{file_stem(study.name)} {ending}", filters)
        if path is None:
            return
        part = "" if study.results.complete else f", with {study.results.completeness}"

        def done(_: object) -> None:
            self.writing -= 1
            workspace.lab.say(f"Exported {path}{part}")

        def failed(error: Exception) -> None:
            self.writing -= 1
            workspace.lab.say("The export failed")
            workspace.tasks.report_failure(error)

        self.writing += 1
        workspace.lab.say(f"Exporting {path}…")
        workspace.tasks.start(partial(write, study.results, path), done, failed)

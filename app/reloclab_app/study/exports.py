"""The Export menu. Files are written in the background, by the code that the command line uses."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMenu

from reloclab.experiments.export import reports
from reloclab.experiments.export.spreadsheet import export_spreadsheet
from reloclab.experiments.export.style import FigureStyle
from reloclab.experiments.running.study import save_results
from reloclab.experiments.storage.results import Results
from reloclab_app.services.tasks import Task
from reloclab_app.study.figure_dialog import Draw, FigureDialog
from reloclab_app.study.results_view import ResultsView
from reloclab_app.study.study_folders import file_stem
from reloclab_app.widgets import theme
from reloclab_app.widgets.dialogs import choose_save
from reloclab_app.widgets.workspace import Workspace

CSV = "CSV files (*.csv)"
FIGURES = "PNG image (*.png);;SVG drawing (*.svg);;PDF document (*.pdf)"
Write = Callable[[Results, Path, Task], object]

TABLES: dict[str, tuple[str, Write]] = {
    "curves": ("Every run's &curve", lambda results, path, task: reports.write_curves(results, path, task.stop.is_set)),
    "summary": ("&Mean curves with bands", lambda results, path, _: reports.write_summary(results, path)),
    "runs": ("Each &run's scores", lambda results, path, _: reports.write_runs(results, path)),
    "comparison": ("&Verdicts", lambda results, path, _: reports.write_comparison(results, path)),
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
        for name, (text, write) in TABLES.items():
            self.addAction(action(f"{text} (CSV)…", partial(self._save, f"{name}.csv", CSV, write)))

    def _figure(self) -> None:
        dialog = FigureDialog(self._workspace, self._workspace.tasks, draw := self._drawing(), self._style)
        accepted, self._style = dialog.exec(), dialog.form.value
        dialog.deleteLater()
        if accepted:
            style = self._style
            self._save("figure.png", FIGURES, lambda _, path, task: draw(path, style))

    def _drawing(self) -> Draw:
        """Of what is on show now."""
        view = self._view
        heat_map = view.heat.plot.heat_map if view.tabs.currentWidget() is view.heat else None
        studies, hidden = view.studies, view.verdicts.model.hidden
        quantity, window = view.curves.quantity.currentData(), view.curves.window_size

        def draw(path: Path, style: FigureStyle) -> None:
            from reloclab.experiments.export.figures import save_curves, save_heat_map

            if heat_map:
                save_heat_map(heat_map, path, style)
            else:
                names = [study.name for study in studies]
                save_curves([study.results for study in studies], path, style, quantity, window, names, hidden=hidden)

        return draw

    def _folder(self) -> None:
        self._save("results", "", lambda results, path, task: save_results(results, path, task.stop.is_set))

    def _spreadsheet(self, comma: bool) -> None:
        quantity = self._view.curves.quantity.currentData()
        self._save(
            f"{quantity}.csv", CSV, lambda results, path, _: export_spreadsheet(results, path, quantity, 1, comma)
        )

    def _save(self, ending: str, filters: str, write: Write) -> None:
        study, workspace = self._view.studies[0], self._workspace
        path = choose_save(workspace, "Export", f"{file_stem(study.name)} {ending}", filters)
        if path is None:
            return
        part = "" if study.results.complete else ", with the runs so far"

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

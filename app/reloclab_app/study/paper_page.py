"""A reproduction of the paper: its figures, and the verdict on each claim."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QColor, QImage
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem, QTabWidget, QVBoxLayout, QWidget

from reloclab_app.study.controls import named, plain_table
from reloclab_app.study.figure_page import Picture
from reloclab_app.widgets import theme
from reloclab_app.widgets.labels import label

if TYPE_CHECKING:
    from reloclab.experiments.paper.reproduce import Reproduction

COLUMNS = ("", "Claim", "Reading", "Verdict", "Evidence")
READINGS = (
    "Literal follows the paper's text. Fitted was picked after seeing results, so its agreement with the paper is no "
    "independent confirmation."
)
QUICK = "This is the quick version: with so few runs, many verdicts are unclear or may flip. "


class PaperPage(QTabWidget):
    def __init__(self) -> None:
        super().__init__()
        named(self, "The paper reproduced")
        self.folder = Path()
        self.claims, self.note = QTableWidget(0, len(COLUMNS)), label(role="muted")
        plain_table(self.claims, "Claims")
        self.claims.setHorizontalHeaderLabels(COLUMNS)
        self.claims.setShowGrid(True)
        self.claims.setVerticalScrollMode(QTableWidget.ScrollMode.ScrollPerPixel)
        header, mode = self.claims.horizontalHeader(), QHeaderView.ResizeMode
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        for index, title in enumerate(COLUMNS):
            header.setSectionResizeMode(
                index, mode.Stretch if title in ("Claim", "Evidence") else mode.ResizeToContents
            )
        # Rows are measured once the columns have settled, since wrapping depends on their widths.
        self._settling = QTimer(self, singleShot=True, interval=0)
        self._settling.timeout.connect(self.claims.resizeRowsToContents)
        header.sectionResized.connect(lambda: self._settling.start())
        column = QVBoxLayout(page := QWidget())
        column.addWidget(self.claims)
        column.addWidget(self.note)
        self.addTab(page, "Claims")
        theme.signals.changed.connect(self._recolour)

    def show_reproduction(self, reproduction: "Reproduction", folder: Path, quick: bool) -> None:
        self.folder = folder
        self.note.setText(f"{QUICK * quick}{READINGS} The figures and claims.csv are in {folder}.")
        self.claims.setRowCount(len(reproduction.findings))
        for row, finding in enumerate(reproduction.findings):
            texts = (str(finding.claim), finding.text, finding.reading, finding.verdict, finding.evidence)
            for column, text in enumerate(texts):
                self.claims.setItem(row, column, QTableWidgetItem(text))
        self._recolour()
        self._settling.start()
        while page := self.widget(1):
            self.removeTab(1)
            page.deleteLater()
        for title, path in reproduction.figures.items():
            self.setTabToolTip(self.addTab(Picture(title, QImage(str(path))), title.partition(":")[0]), title)

    def _recolour(self) -> None:
        colours = theme.colours()
        inks = {"holds": colours.good, "partly": colours.warning, "fails": colours.danger}
        for row in range(self.claims.rowCount()):
            if item := self.claims.item(row, COLUMNS.index("Verdict")):
                item.setForeground(QColor(inks.get(item.text(), colours.muted)))

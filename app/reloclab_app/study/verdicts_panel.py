"""The verdicts, the selected one in words, and the way from one of its runs to Watch."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QLabel, QSpinBox, QTableView, QVBoxLayout, QWidget

from reloclab_app.study.controls import drop_down, named, plain_table, tool_button
from reloclab_app.study.summary import Row
from reloclab_app.study.verdict_table import COLUMNS, VerdictModel, cells
from reloclab_app.widgets.labels import label

MEASURED_ROWS = 40
MARKS_PIXELS = 44
"""For the tick and the swatch before a name."""


class VerdictsPanel(QWidget):
    changed = Signal()
    replay_requested = Signal(object, int)

    def __init__(self) -> None:
        super().__init__()
        self.model, self.table = VerdictModel(), QTableView()
        self.table.setModel(self.model)
        plain_table(self.table, "Verdicts")
        self.table.setWordWrap(False)
        self.table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.table.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.statistic = drop_down("Statistic", "The one number from each run by which methods are judged", 14)
        self.sentence = label()
        self.sentence.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.run = named(QSpinBox(), "Run number", "A run of the selected method, numbered from 0 as in the CSV files")
        self.run.setMinimumWidth(self.fontMetrics().horizontalAdvance("00000") + 26)
        tip = "Replay this run of the selected method, exactly, in Watch"
        self.watch = tool_button("Watch run", "eye-outline", tip, self._replay, labelled=True)

        controls = QHBoxLayout()
        for widget in (QLabel("Judge by"), self.statistic, QLabel("Run"), self.run, self.watch):
            controls.addWidget(widget, 3 * (widget is self.statistic))
        controls.insertStretch(2, 1)
        column = QVBoxLayout(self)
        column.setContentsMargins(10, 6, 10, 6)
        column.setSpacing(5)
        column.addLayout(controls)
        column.addWidget(self.table, 1)
        column.addWidget(self.sentence)
        self.table.selectionModel().currentRowChanged.connect(self._show_selected)
        for signal in (
            self.statistic.activated,
            self.run.valueChanged,
            self.model.ticked,
            self.table.selectionModel().currentRowChanged,
        ):
            signal.connect(self.changed)

    @property
    def selected(self) -> int:
        return self.table.currentIndex().row()

    def select(self, number: int) -> None:
        self.table.setCurrentIndex(self.model.index(number, 0))

    def show_rows(self, rows: Sequence[Row]) -> None:
        self.model.show_rows(rows)
        here = [number for number, row in enumerate(rows) if not row.elsewhere]
        for number, row in enumerate(rows):
            self.table.setRowHidden(number, row.elsewhere)
        if here and self.selected not in here:
            self.select(here[:2][-1])
        self._fit_table()
        self._show_selected()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_table()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self._fit_table()

    def _fit_table(self) -> None:
        """The names take the spare room. Where there is none, the last columns scroll out of sight instead."""
        self.table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        # Qt's own fitting asks the model for every role of every cell, which is slow enough to notice.
        texts = zip(COLUMNS, *map(cells, self.model.rows[:MEASURED_ROWS]), strict=True)
        names, *others = (max(map(self.fontMetrics().horizontalAdvance, text)) + 18 for text in texts)
        room = self.table.width() - 2 * self.table.frameWidth() - self.table.verticalScrollBar().sizeHint().width()
        for column, width in enumerate([max(room - sum(others), min(names + MARKS_PIXELS, room // 2)), *others]):
            self.table.setColumnWidth(column, width)

    def _show_selected(self) -> None:
        row = self.model.rows[self.selected] if self.selected >= 0 else None
        self.sentence.setText(row.verdict.sentence if row else "")
        self.watch.setEnabled(row is not None)
        with QSignalBlocker(self.run):
            if row and self.run.maximum() != row.results.runs - 1:
                self.run.setMaximum(row.results.runs - 1)

    def _replay(self) -> None:
        self.run.interpretText()
        self.replay_requested.emit(self.model.rows[self.selected], self.run.value())

"""A row for each curve: its verdict, and what it cost."""

import math
from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QColor

from reloclab.numbers import format_number
from reloclab_app.study.summary import Row
from reloclab_app.study.swatch import swatch
from reloclab_app.widgets import theme
from reloclab_app.widgets.labels import tooltip

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole

COLUMNS = {
    "Method": "Tick a method to show its curve.",
    "Verdict": "Against the reference, by Welch's test with Holm's correction for the number of methods.",
    "Runs": "The runs so far.",
    "Score": "The chosen statistic, as a mean over runs.",
    "Difference (95%)": "From the reference, with its 95% Welch interval.",
    "Relocations": "In a run, on average.",
    "Planning": "Planning updates in a run, on average. The budget does not count them.",
    "CPU s": "The CPU seconds of a run, tests included, on average.",
}
_WORDS = 2


class VerdictModel(QAbstractTableModel):
    ticked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.rows: Sequence[Row] = ()
        self.hidden: frozenset[int] = frozenset()

    def show_rows(self, rows: Sequence[Row]) -> None:
        if len(rows) != len(self.rows):
            self.beginResetModel()
            self.rows = rows
            self.endResetModel()
        elif rows:
            self.rows = rows
            self.dataChanged.emit(self.index(0, 0), self.index(len(rows) - 1, len(COLUMNS) - 1))

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal:
            return None
        title, tip = list(COLUMNS.items())[section]
        answers = {Role.DisplayRole: title, Role.ToolTipRole: tip, Role.TextAlignmentRole: _alignment(section)}
        return answers.get(role)  # type: ignore[call-overload]

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        row, column = self.rows[index.row()], index.column()
        if role == Role.DisplayRole:
            return cells(row)[column]
        if role == Role.ToolTipRole:
            return tooltip(row.verdict.sentence)
        if role == Role.TextAlignmentRole:
            return _alignment(column)
        if role == Role.DecorationRole and column == 0:
            return swatch(row.look)
        if role == Role.CheckStateRole and column == 0:
            return Qt.CheckState.Unchecked if index.row() in self.hidden else Qt.CheckState.Checked
        if role == Role.ForegroundRole and column == 1:
            colours = theme.colours()
            inks = {"better": colours.good, "worse": colours.danger, "diverged": colours.danger}
            return QColor(inks.get(row.verdict.word, colours.muted))
        return None

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | (Qt.ItemFlag.NoItemFlags if index.column() else Qt.ItemFlag.ItemIsUserCheckable)

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        self.hidden ^= {index.row()}
        self.dataChanged.emit(index, index)
        self.ticked.emit()
        return True


def cells(row: Row) -> list[str]:
    verdict = row.verdict
    difference = _number(verdict.difference, True)
    if not math.isnan(verdict.low):
        difference += f" ({_number(verdict.low, True)} to {_number(verdict.high, True)})"
    numbers = [
        f"{verdict.runs:,}",
        "> " * bool(verdict.censored) + _number(verdict.score),
        difference,
        *map(_number, row.costs),
    ]
    return [row.label, verdict.word.capitalize(), *numbers]


def _number(number: float, signed: bool = False) -> str:
    return "" if math.isnan(number) else format_number(number, 3, signed=signed)


def _alignment(column: int) -> Qt.AlignmentFlag:
    return Qt.AlignmentFlag.AlignVCenter | (
        Qt.AlignmentFlag.AlignLeft if column < _WORDS else Qt.AlignmentFlag.AlignRight
    )

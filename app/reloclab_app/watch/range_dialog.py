"""Asks which of a run's steps to export."""

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QWidget

from reloclab.errors import InputError
from reloclab_app.widgets.labels import label
from reloclab_app.widgets.number import NumberBox


class RangeDialog(QDialog):
    """After `exec`, `chosen` holds the actions, counted from 1."""

    def __init__(self, parent: QWidget, available: range, chosen: range) -> None:
        super().__init__(parent)
        self.setWindowTitle("Step trace")
        self._available, self.chosen = available, chosen
        lowest, highest = available.start, available.stop - 1
        self.first, self.last = NumberBox(True, lowest, highest), NumberBox(True, lowest, highest)
        self.first.set_value(chosen.start)
        self.last.set_value(chosen.stop - 1)
        self.problem = label(role="error")
        how = "Earlier steps are found by running it again. A million of them make about 150 MB."
        if lowest > 1:
            how = "Earlier steps are not known: other code saved it, or its edits were too large to save."
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        buttons.addButton("Export…", QDialogButtonBox.ButtonRole.AcceptRole).setDefault(True)
        form = QFormLayout(self)
        form.addRow(label(f"This run has actions {lowest:,} to {highest:,}. {how}", "muted"))
        form.addRow("&From action", self.first)
        form.addRow("&To action", self.last)
        form.addRow(self.problem)
        form.addRow(buttons)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.setMinimumWidth(380)

    def accept(self) -> None:
        try:
            first, last = (int(box.value() or 0) for box in (self.first, self.last))
            if not (first in self._available and last in self._available and first <= last):
                raise InputError(f"Choose a range within {self._available.start:,} to {self._available.stop - 1:,}.")
        except InputError as error:
            self.problem.setText(str(error))
        else:
            self.chosen = range(first, last + 1)
            super().accept()

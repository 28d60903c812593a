"""The list of worlds in which a study, or its tuning, runs."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QHBoxLayout, QListWidget, QMenu, QVBoxLayout, QWidget

from reloclab.domains.registry import DOMAINS, built_in_worlds
from reloclab.errors import InputError
from reloclab.experiments.experiment import Experiment
from reloclab.experiments.worlds import World, parse_worlds
from reloclab_app.model.lab import Lab
from reloclab_app.services.tasks import Tasks
from reloclab_app.study.controls import named, tool_button
from reloclab_app.widgets.dialogs import choose_files, reporting
from reloclab_app.widgets.forms import row
from reloclab_app.widgets.labels import label
from reloclab_app.widgets.number import NumberBox
from reloclab_resources import describe_file

MOST_ROWS = 6


class WorldsPanel(QWidget):
    def __init__(
        self, name: str, notes: tuple[str, str], lab: Lab, tasks: Tasks, change: Callable[[Any], object]
    ) -> None:
        """`notes` are for an empty list and a filled one. `change` gets the whole new list, and may refuse it."""
        super().__init__()
        self._lab, self._tasks, self._change = lab, tasks, change
        self._worlds: Sequence[World] = ()
        self.list = named(QListWidget(), name)
        self.list.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._notes, self._note = notes, label(role="muted")
        self._menu = QMenu(self)
        self._menu.aboutToShow.connect(self._list_sources, Qt.ConnectionType.SingleShotConnection)
        self.add = tool_button(f"Add {name.lower()}", "plus", "", menu=self._menu, labelled=True)
        self.remove = tool_button(f"Remove {name.lower()}", "trash-can-outline", "Remove the selected", self._remove)
        self.list.itemSelectionChanged.connect(lambda: self.remove.setEnabled(bool(self.list.selectedItems())))
        buttons = QHBoxLayout()
        buttons.addWidget(self.add)
        buttons.addStretch()
        buttons.addWidget(self.remove)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(4)
        column.addWidget(self._note)
        column.addWidget(self.list)
        column.addLayout(buttons)

    def show_worlds(self, worlds: Sequence[World]) -> None:
        self._worlds = worlds
        self.list.clear()
        self.list.addItems([world.name for world in worlds])
        self.list.setFixedHeight(min(max(len(worlds), 2), MOST_ROWS) * self.list.sizeHintForRow(0) + 8)
        self.remove.setEnabled(False)
        for widget in (self.list, self.remove):
            widget.setVisible(bool(worlds))
        self._note.setText(self._notes[bool(worlds)])

    def _list_sources(self) -> None:
        menu = self._menu
        menu.addAction("The open world", lambda: self._append([World(self._lab.name, self._lab.experiment.domain)]))
        menu.addAction("From files…", lambda: self._append(choose_files(self, "Add worlds", "Worlds (*.toml)")))
        built_in = menu.addMenu("Built in")
        for name, path in built_in_worlds().items():
            built_in.addAction(describe_file(path).title, partial(self._append, [name]))
        menu.addSeparator()
        for kind in DOMAINS.values():
            for title, table in kind.generators().items():
                menu.addAction(f"Generate: {title}…", partial(self._generate, title, {"kind": kind.kind, **table}))

    def _generate(self, title: str, table: Mapping[str, Any]) -> None:
        dialog = SeriesDialog(self, title, {"count": 10, **table, "seed": _unused_seed(self._lab.experiment)})
        if dialog.exec():
            self._append([dialog.entry])
        dialog.deleteLater()

    def _append(self, entries: Sequence[object]) -> None:
        if entries:
            self._tasks.start(
                lambda _: parse_worlds(entries, {}, Path()), lambda worlds: self._set([*self._worlds, *worlds])
            )

    def _remove(self) -> None:
        self._set([world for place, world in enumerate(self._worlds) if not self.list.item(place).isSelected()])

    def _set(self, worlds: Sequence[World]) -> None:
        with reporting(self):
            self._change(worlds)


def _unused_seed(experiment: Experiment) -> int:
    """So that no world is both tuned on and reported. A generated world's name ends in its seed."""
    worlds = (*experiment.worlds, *(experiment.tune.worlds if experiment.tune else ()))
    endings = (world.name.rpartition("-")[2] for world in worlds)
    return max((int(ending) + 1 for ending in endings if ending.isdecimal()), default=0)


class SeriesDialog(QDialog):
    """A box for each number in a generator's table."""

    def __init__(self, parent: QWidget, title: str, table: Mapping[str, Any]) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Generate: {title}")
        self.entry = dict(table)
        self.boxes = {name: NumberBox(type(one) is int) for name, one in table.items() if type(one) in (int, float)}
        self._problem = label(role="error")
        column = QVBoxLayout(self)
        for name, box in self.boxes.items():
            box.set_value(table[name])
            column.addWidget(row(name.replace("_", " ").capitalize(), "", box))
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        column.addWidget(self._problem)
        column.addWidget(buttons)

    def accept(self) -> None:
        try:
            self.entry |= {name: box.value() for name, box in self.boxes.items()}
        except InputError as error:
            self._problem.setText(str(error))
        else:
            super().accept()

"""What the rider has learnt: a policy search's weights and rounds, or else a slice of its values."""

import time

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QVBoxLayout, QWidget

from reloclab.domains.bicycle.world import Bicycle
from reloclab.engine.condition import Condition
from reloclab.learning.cross_entropy import CrossEntropy
from reloclab_app.model.view_state import ViewState, taken
from reloclab_app.widgets.policy_search import SearchPicture
from reloclab_app.worlds.bicycle.view.probing import Probed
from reloclab_app.worlds.bicycle.view.ride import Playhead
from reloclab_app.worlds.bicycle.view.slice_panel import SlicePanel
from reloclab_app.worlds.bicycle.view.slicing import TITLES

SLICE_SECONDS = 0.25


class LearningPanel(QWidget):
    changed = Signal()
    """Its probe is no longer the same."""

    def __init__(self) -> None:
        super().__init__()
        self.slice, self.search = SlicePanel(), SearchPicture(TITLES)
        self.searches = False
        self._sliced, self._world = 0.0, Bicycle()
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(self.slice)
        column.addWidget(self.search)
        self.slice.changed.connect(self.changed)

    def begin(self, condition: Condition) -> None:
        self.searches = isinstance(condition.effective_learner, CrossEntropy)
        self.slice.setVisible(not self.searches)
        self.search.setVisible(self.searches)
        self.show_probed(Probed())

    def show_probed(self, probed: Probed) -> None:
        self.search.show_report(probed.report)
        self.slice.map.shown = probed.sliced

    def follow(self, playhead: Playhead, lively: bool) -> None:
        """Keep the slice about the rider on show, a few times a second."""
        now, chart = time.monotonic(), self.slice.map
        if not chart.isVisible() or (lively and now - self._sliced < SLICE_SECONDS):
            return
        moved = chart.snapshot is None or not np.array_equal(chart.snapshot, playhead.snapshot)
        chart.snapshot, self._sliced = playhead.snapshot, now
        chart.update()
        edited, self._world = playhead.ride.world != self._world, playhead.ride.world
        if edited or (moved and self.slice.follows.isChecked()):
            self.changed.emit()

    def view_state(self) -> ViewState:
        return {
            "across": self.slice.across.value(),
            "up": self.slice.up.value(),
            "follows": self.slice.follows.isChecked(),
        }

    def set_view_state(self, state: ViewState) -> None:
        across, up = taken(state, "across", "omega"), taken(state, "up", "omega_dot")
        if across != up and {across, up} <= TITLES.keys():
            self.slice.across.set_value(across)
            self.slice.up.set_value(up)
        self.slice.follows.setChecked(taken(state, "follows", True))

"""Who rides: the user, the rider that learns quickly, or the paper's."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QWidget

from reloclab.engine.condition import Condition
from reloclab.experiments.experimentfile import load_experiment
from reloclab_app.model.lab import Lab
from reloclab_app.widgets import theme
from reloclab_app.widgets.dialogs import reporting
from reloclab_app.widgets.labels import label, tooltip

QUICK, PAPER = "quick-rider", "paper-bicycle"
WHY_THEY_FALL = (
    "The paper's riders fall within seconds because they see only coarse bins, "
    "and revise their values in steps too large to settle."
)
_OFFERS = {
    QUICK: ("The quick rider", "A rider that tries small rules for steering and keeps the best. It learns in seconds."),
    PAPER: ("The paper's riders", WHY_THEY_FALL),
}


class RidersBar(QWidget):
    swapped = Signal()

    def __init__(self, lab: Lab) -> None:
        super().__init__()
        self._lab, self._offered = lab, PAPER
        self.ride = QPushButton(theme.icon("bike"), "Ride it yourself")
        self.ride.setObjectName("ride_it_yourself")
        self.ride.setToolTip(
            tooltip("Balance with the arrow keys. It starts very slowly, and the agent learns nothing.")
        )
        self.others = QPushButton(theme.icon("swap-horizontal"), "")
        self.others.setObjectName("other_riders")
        self.sentence = label(role="muted")
        row = QHBoxLayout(self)
        row.setContentsMargins(6, 0, 6, 3)
        for button in (self.ride, self.others):
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            row.addWidget(button, 0, Qt.AlignmentFlag.AlignVCenter)
        row.addWidget(self.sentence, 1)
        self.others.clicked.connect(self._swap)

    def show_riders(self, condition: Condition, searches: bool) -> None:
        """The watched rider's, and whether it learns by policy search."""
        self._offered = PAPER if searches else QUICK
        text, tip = _OFFERS[self._offered]
        self.others.setText(text)
        self.others.setToolTip(tooltip(tip))
        paper = load_experiment(PAPER)
        as_in_paper = condition.effective_learner == paper.conditions()[0].effective_learner
        self.sentence.setText(WHY_THEY_FALL if as_in_paper else "")

    def _swap(self) -> None:
        lab, experiment = self._lab, load_experiment(self._offered)
        with reporting(self):
            lane = lab.experiment.domain.changed(gamma=experiment.domain.discount)
            experiment = experiment.changed(domain=lab.experiment.domain, changes=lab.experiment.changes).in_world(lane)
            if lab.path or lab.notes or lab.unsaved:
                lab.edit(f"Watch {self.others.text().lower()}", experiment)
            elif not lab.open_experiment(experiment, self._offered):
                return
            self.swapped.emit()

"""The strip under the toolbar, which says what the lab is for, offers the lessons, and leads a tour."""

from functools import partial

from PySide6.QtCore import QSize, Qt, SignalInstance
from PySide6.QtWidgets import QAbstractButton, QFrame, QHBoxLayout, QPushButton, QToolButton, QVBoxLayout, QWidget

from reloclab.experiments.experimentfile import load_experiment
from reloclab_app.guide.lessons import lessons_menu
from reloclab_app.guide.spotlight import Spotlight, find_control, reveal
from reloclab_app.guide.tours import TOURS, Tour
from reloclab_app.model.lab import Lab
from reloclab_app.services import preferences
from reloclab_app.widgets import theme
from reloclab_app.widgets.actions import make_action
from reloclab_app.widgets.labels import label, show_text

ICON_SIZE = QSize(22, 22)
PURPOSE = "See how agents learn by trial and error, and whether they learn sooner if they may jump back."


class GuidePanel(QFrame):
    """It covers nothing, so every control stays in reach."""

    def __init__(self, lab: Lab, window: QWidget) -> None:
        super().__init__()
        self.setObjectName("guide")
        self._lab = lab
        self.spotlight = Spotlight(window)
        self.tour: Tour | None = None
        self.step = 0
        self._awaited: SignalInstance | None = None

        self.title, self.text = label(role="heading"), label()
        words = QVBoxLayout()
        words.setSpacing(1)
        words.addWidget(self.title)
        words.addWidget(self.text)
        self.lessons = QPushButton(theme.icon("school-outline", "accent"), " Lessons")
        self.lessons.setIconSize(ICON_SIZE)
        self.lessons.setMenu(lessons_menu(lab, self))
        self.tours = [self._way_in(tour) for tour in TOURS]
        self.back, self.next = QPushButton("Back"), QPushButton()
        self.next.setProperty("role", "primary")
        self.back.clicked.connect(lambda: self._go(self.step - 1))
        self.next.clicked.connect(self._do_step)
        self.close_button = QToolButton()
        self.close_button.setDefaultAction(make_action(self, "Close", self.dismiss, "close", tip="Close this panel"))
        layout = QHBoxLayout(self)
        layout.setContentsMargins(14, 6, 8, 6)
        layout.addLayout(words, 1)
        for widget in (self.lessons, *self.tours, self.back, self.next, self.close_button):
            layout.addWidget(widget)
        lab.opened.connect(self._make_way)
        self.welcome()
        if preferences.recall("welcome", "") == "closed":
            self.hide()

    def welcome(self) -> None:
        self._show(None, "", PURPOSE)

    def dismiss(self) -> None:
        preferences.remember("welcome", "closed")
        self.welcome()
        self.hide()

    def _make_way(self) -> None:
        """A lesson's notes take over from the welcome."""
        if self._lab.notes:
            self.welcome()
            self.hide()

    def start(self, tour: Tour) -> None:
        if self._lab.open_experiment(load_experiment(tour.world), tour.world):
            self.tour = tour
            self._go(0)
            self.next.setFocus()

    def _way_in(self, tour: Tour) -> QPushButton:
        button = QPushButton(theme.icon(tour.icon, "accent"), f" {tour.title}")
        button.setIconSize(ICON_SIZE)
        button.setToolTip(tour.summary)
        button.setCursor(Qt.CursorShape.PointingHandCursor)
        button.clicked.connect(partial(self.start, tour))
        return button

    def _do_step(self) -> None:
        """Later steps talk about what a click brings up, so a user who skips it gets it done."""
        control = find_control(self.window(), self.tour.steps[self.step].control) if self.tour else None
        if self._awaited and isinstance(control, QAbstractButton) and control.isEnabled():
            control.click()
        else:
            self._go_on()

    def _go_on(self) -> None:
        self._go(self.step + 1)

    def _go(self, number: int) -> None:
        tour = self.tour
        if tour is None or number == len(tour.steps):
            self.welcome()
            return
        self.step, step = number, tour.steps[number]
        self._lab.show(step.workspace)
        self._show(tour, f"{tour.title} · {number + 1} of {len(tour.steps)}", step.text)
        self.back.setEnabled(number > 0)
        self.next.setText("Next" if number + 1 < len(tour.steps) else "Finish")
        if control := find_control(self.window(), step.control):
            reveal(control)
        self.spotlight.point_at(step.control)
        if step.ends_on_click and isinstance(control, QAbstractButton):
            # Its shortcut counts as a click.
            action = control.defaultAction() if isinstance(control, QToolButton) else None
            self._awaited = action.triggered if action else control.clicked
            self._awaited.connect(self._go_on)
            self.next.setText("Do it for me")

    def _show(self, tour: Tour | None, title: str, text: str) -> None:
        if self._awaited:
            self._awaited.disconnect(self._go_on)
        self.tour, self._awaited = tour, None
        show_text(self.title, title)
        self.text.setText(text)
        for button in (self.lessons, *self.tours):
            button.setVisible(tour is None)
        for button in (self.back, self.next):
            button.setVisible(tour is not None)
        self.spotlight.point_at("")
        if self.parentWidget():
            self.show()

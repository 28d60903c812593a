"""The column of plots, and the choice of which to show."""

from collections.abc import Sequence

from PySide6.QtWidgets import QVBoxLayout, QWidget

from reloclab.domains.domain import Domain, Measure
from reloclab.engine.condition import Condition
from reloclab.errors import InputError
from reloclab.experiments.quantities import QUANTITIES
from reloclab.relocation.when.always import Always
from reloclab.relocation.when.fixed_rate import FixedRate
from reloclab.relocation.when.never import Never
from reloclab_app.model.view_state import ViewState, taken
from reloclab_app.services.tasks import Task, Tasks
from reloclab_app.watch.plots.card import PlotCard
from reloclab_app.watch.plots.curves import CurveCard
from reloclab_app.watch.plots.rho import RhoCard
from reloclab_app.widgets.actions import make_action
from reloclab_app.worlds.frames import Frame

SOLVED_UNASKED = 100_000
"""Larger worlds take seconds and much memory to solve, so they get their optimal line only on request."""
_TRAINING = {"episode_return": "training_return", "episode_steps": "episode_steps", "cumulative_reward": "total_reward"}
_MENU = {
    "curve": "&Learning curve",
    "episode_return": "&Return of each episode",
    "episode_steps": "&Steps in each episode",
    "cumulative_reward": "&Cumulative reward",
    "rates": "ε &and α",
    "rho": "&Urge to relocate, ρ",
}


class PlotColumn(QWidget):
    def __init__(self, tasks: Tasks) -> None:
        super().__init__()
        self._tasks = tasks
        self._condition: Condition | None = None
        self._solved: object = None
        self._order = list(_MENU)
        self.curve = CurveCard("curve_plot", "Learning curve", {"performance": ""})
        self.rho = RhoCard()
        self._curves = {"curve": self.curve}
        for name, quantity in _TRAINING.items():
            smoothed = name != "cumulative_reward"
            self._curves[name] = CurveCard(f"{name}_plot", QUANTITIES[name].title, {quantity: ""}, smoothed)
        rates = {"epsilon": "ε", "alpha": "α"}
        self._curves["rates"] = CurveCard("rates_plot", "Exploration ε and learning rate α", rates, smoothed=False)
        self.cards: dict[str, PlotCard] = {**self._curves, "rho": self.rho}
        layout = self._column = QVBoxLayout(self)
        layout.setContentsMargins(8, 8, 8, 8)
        layout.setSpacing(8)
        for card in self.cards.values():
            layout.addWidget(card, 1)
        self.setMinimumWidth(280)

        self.toggles = {name: make_action(self, text, self._rearrange, checkable=True) for name, text in _MENU.items()}
        self.toggles["rho"].setVisible(False)
        self.by_episode = make_action(self, "Against &episodes", self._rearrange, checkable=True)
        self.optimal = make_action(self, "&Optimal score", lambda _: self._solve(), checkable=True)
        entries = [*self.toggles.values(), None, self.by_episode, self.optimal]
        menus = [card.offer("&Plots", entries) for card in self._curves.values()]
        self.menu = menus[0]

    def view_state(self) -> ViewState:
        shown = [name for name in self._order if self.toggles[name].isChecked()]
        return {"plots": shown, "by_episode": self.by_episode.isChecked(), "rho": self.rho.view_state()}

    def set_view_state(self, state: ViewState, counts_episodes: bool) -> None:
        usual = ["curve", "episode_return", "rho"] if counts_episodes else ["curve", "rho"]
        wanted = taken(state, "plots", usual)
        for name, toggle in self.toggles.items():
            toggle.setChecked(name in wanted)
        self._order = sorted(_MENU, key=lambda name: wanted.index(name) if name in wanted else len(wanted))
        for place, name in enumerate(self._order):
            self._column.insertWidget(place, self.cards[name], 1)
        self.by_episode.setChecked(taken(state, "by_episode", False))
        self.rho.set_view_state(taken(state, "rho", ViewState()))
        self._rearrange()

    def follow(self, condition: Condition) -> None:
        """Keep the plots and the optimal line true to the method, the world and the tests."""
        before, self._condition = self._condition, condition
        if not (before and before.versions[0].shares_states_with(condition.versions[0])):
            self.optimal.setEnabled(True)
            self.optimal.setChecked(condition.versions[0].state_count <= SOLVED_UNASKED)
        rho_varies = not isinstance(condition.method.when, Never | Always | FixedRate)
        for action in (self.toggles["rho"], self.rho.menu.menuAction()):
            action.setVisible(rho_varies)
        self.by_episode.setVisible(condition.episodes is None)
        self._show_wanted()
        self._solve()

    def show_frame(self, frame: Frame | None, colours: Sequence[str], turn: int | None = None) -> None:
        """Given a `turn`, only one plot is drawn again."""
        shown = [card for card in self.cards.values() if not card.isHidden()]
        for card in self.cards.values():
            card.frame, card.colours = frame, colours
        for card in shown if turn is None else [shown[turn % len(shown)]]:
            card.redraw()

    def _rearrange(self, *_: object) -> None:
        self._show_wanted()
        for curves in self._curves.values():
            curves.by_episode = self.by_episode.isChecked()
        for card in self.cards.values():
            card.redraw()

    def _show_wanted(self) -> None:
        """The learning curve stays if no other plot has the menu that brings it back."""
        wanted = {name for name, toggle in self.toggles.items() if toggle.isChecked() and toggle.isVisible()}
        if not wanted & self._curves.keys():
            wanted.add("curve")
            self.toggles["curve"].setChecked(True)
        for name, card in self.cards.items():
            card.setVisible(name in wanted)

    def _solve(self) -> None:
        condition, question = self._condition, None
        if condition and self.optimal.isChecked():
            question = condition.versions, condition.measure, condition.test.max_steps
        if question != self._solved:
            self._solved = question
            self._tasks.cancel("optimal score")
            self._show_optimal([])
            if question:
                self._tasks.start(lambda task: _scores(*question, task), self._show_optimal, key="optimal score")

    def _show_optimal(self, scores: list[float] | None) -> None:
        self.optimal.setEnabled(scores is not None)
        self.curve.optimal = scores or ()
        self.curve.redraw()


def _scores(versions: Sequence[Domain], measure: Measure, max_steps: int, task: Task) -> list[float] | None:
    """None where there is no exact answer."""
    try:
        scores = [version.optimal_score(measure, max_steps, task.stop.is_set) for version in versions]
    except InputError:
        return None
    return None if None in scores else [score for score in scores if score is not None]

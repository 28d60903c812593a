"""The column of plots, and the choice of which to show."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QVBoxLayout, QWidget

from reloclab.domains.grid.solver import optimal_score
from reloclab.domains.grid.world import GridWorld
from reloclab.engine.condition import Condition
from reloclab.errors import InputError
from reloclab_app.services.tasks import Task, Tasks
from reloclab_app.watch.plots.card import PlotCard
from reloclab_app.watch.plots.curves import CurveCard
from reloclab_app.watch.plots.rho import RhoCard
from reloclab_app.widgets.actions import make_action
from reloclab_app.worlds.frames import Frame

SOLVED_UNASKED = 100_000
"""Larger worlds take seconds and much memory to solve, so they get their optimal line only on request."""


class PlotColumn(QWidget):
    def __init__(self, tasks: Tasks) -> None:
        super().__init__()
        self._tasks = tasks
        self._condition: Condition | None = None
        self._solved: object = None
        self.curve = CurveCard("curve_plot", "Learning curve: higher is better", {"performance": ""})
        self.training = CurveCard("training_plot", "Training return", {"training_return": ""}, "Return")
        self.rates = CurveCard(
            "rates_plot", "Exploration ε and learning rate α", {"epsilon": "ε", "alpha": "α"}, "Rate"
        )
        self.rho = RhoCard()
        self.cards: list[PlotCard] = [self.curve, self.training, self.rates, self.rho]
        layout = QVBoxLayout(self)
        layout.setContentsMargins(8, 8, 8, 8)
        layout.setSpacing(8)
        for card in self.cards:
            layout.addWidget(card, 5 if card is self.curve else 4)
        self.setMinimumWidth(300)

        toggles = []
        for card, text in ((self.training, "&Training return"), (self.rates, "ε &and α"), (self.rho, "&ρ trace")):
            toggles.append(make_action(self, text, partial(self._show_card, card), checkable=True))
            toggles[-1].setChecked(card is self.rho)
            card.setHidden(card is not self.rho)
        by_episode = make_action(self, "Against &episodes", self._plot_by_episode, checkable=True)
        self.optimal = make_action(self, "&Optimal score", lambda _: self._solve(), checkable=True)
        self.menu = self.curve.offer("&Plots", [*toggles, None, by_episode, self.optimal])

    def follow(self, condition: Condition | None) -> None:
        """Keep the optimal line true to the world and the tests."""
        before, self._condition = self._condition, condition
        self.optimal.setEnabled(condition is not None and isinstance(condition.domain, GridWorld))
        if condition and not (before and before.domain.shares_states_with(condition.domain)):
            self.optimal.setChecked(self.optimal.isEnabled() and condition.domain.state_count <= SOLVED_UNASKED)
        self._solve()

    def show_frame(self, frame: Frame | None, colours: Sequence[str], turn: int | None = None) -> None:
        """Given a `turn`, only one plot is drawn again."""
        shown = [card for card in self.cards if not card.isHidden()]
        for card in self.cards:
            card.frame, card.colours = frame, colours
        for card in shown if turn is None else [shown[turn % len(shown)]]:
            card.redraw()

    def _show_card(self, card: PlotCard, shown: bool) -> None:
        card.setVisible(shown)
        card.redraw()

    def _plot_by_episode(self, by_episode: bool) -> None:
        for card in (self.curve, self.training, self.rates):
            card.by_episode = by_episode
            card.redraw()

    def _solve(self) -> None:
        condition, question = self._condition, None
        if condition and isinstance(condition.domain, GridWorld) and self.optimal.isChecked():
            question = condition.domain, condition.measure, condition.test.max_steps
        if question == self._solved:
            return
        self._solved = question
        self._tasks.cancel("optimal score")
        self._show_optimal(None)

        def work(task: Task) -> float | None:
            assert question
            try:
                return optimal_score(*question, task.stop.is_set)
            except InputError:
                # Random goals without memory have no exact answer.
                return None

        if question:
            self._tasks.start(work, self._show_optimal, key="optimal score")

    def _show_optimal(self, score: float | None) -> None:
        self.curve.optimal = score
        self.curve.redraw()

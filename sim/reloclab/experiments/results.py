"""A study's results, with what a script or a notebook wants of them."""

import io
from typing import TYPE_CHECKING, Any

from reloclab.compiling import Array
from reloclab.engine.run import Run
from reloclab.errors import InputError
from reloclab.experiments.analysis.lines import Plot, select
from reloclab.experiments.export import frames
from reloclab.experiments.export.panels import curves_of
from reloclab.experiments.export.style import FigureStyle
from reloclab.experiments.export.text_tables import verdict_table
from reloclab.experiments.policies import Policy
from reloclab.experiments.storage.identity import key_of
from reloclab.experiments.storage.stored_results import StoredResults
from reloclab.version import __version__

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame


class Results(StoredResults):
    def select(self, method: str | None = None, /, **values: object) -> list[str]:
        """The labels of the curves with this method, `world` or swept values, such as `select("Bored", cost=5)`."""
        return [self.arms[index].label for index in select(self, values | ({"method": method} if method else {}))]

    def to_frame(self, table: str = "curves", quantity: str = "performance") -> "DataFrame":
        """One of a results folder's tables, such as "runs" or "comparison", with text just as it is."""
        return frames.to_frame(self, table, quantity)

    def to_markdown(self, statistic: str = "mean", quantity: str = "performance") -> str:
        return verdict_table(self, statistic, quantity).markdown()

    def to_latex(self, statistic: str = "mean", quantity: str = "performance") -> str:
        return verdict_table(self, statistic, quantity).latex()

    def plot(
        self,
        quantity: str = "performance",
        *,
        ax: "Axes | None" = None,
        against: str | None = None,
        smoothing: float | None = None,
        **values: object,
    ) -> "Axes":
        """Mean curves with bands, on matplotlib axes. `values` choose curves, as in `select`."""
        from reloclab.experiments.export.figures import draw_curves, draw_landmarks

        if ax is None:
            from matplotlib import pyplot

            ax = pyplot.subplots()[1]
        plot, curves = Plot(quantity, against, smoothing), curves_of([self])
        curves = [curves[index]._replace(look=look) for look, index in enumerate(select(self, values))]
        lines = draw_curves(ax, curves, FigureStyle(), plot) + draw_landmarks(ax, curves, plot)
        for text in ax.legend(lines, [str(line.get_label()) for line in lines], frameon=False).get_texts():
            text.set_parse_math(False)
        return ax

    def replay(self, arm: int | str, run: int = 0) -> Run:
        """The run, computed again to its end. Only its curve is stored, and that is quicker than storing the rest."""
        condition = self.condition(arm)
        if self.release != __version__:
            raise InputError(f"release {self.release} computed these runs, and this one may not repeat them")
        if key_of(condition, "exact" in self.outline.recorded) != self.arm(arm).key:
            raise InputError("the code or the world has changed since these runs were computed")
        replayed = Run(condition, run)
        replayed.advance()
        return replayed

    def q_table(self, arm: int | str, run: int = 0) -> Array:
        """A run's final values, indexed [state, action]."""
        return self.replay(arm, run).q

    def policy(self, arm: int | str, run: int = 0) -> Policy:
        """A run's final greedy policy."""
        return Policy.of(self.replay(arm, run))

    def __repr__(self) -> str:
        return f"<Results: {len(self.arms):,} curves, {self.completeness or f'{self.runs:,} runs each'}>"

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        """How Jupyter shows it."""
        from reloclab.experiments.export.figures import save_curves

        if not self.stored_runs:
            return {}
        save_curves(self, picture := io.BytesIO(), FigureStyle(dpi=100))
        return {"image/png": picture.getvalue()}

"""A policy search's weights and the scores of its rounds."""

from collections.abc import Mapping

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from reloclab.experiments.watching.search_report import SearchReport
from reloclab.numbers import format_number
from reloclab_app.widgets import theme
from reloclab_app.widgets.labels import tooltip
from reloclab_app.widgets.painting import CENTRED, RIGHT, scale_font, write

_FEWEST_ROUNDS = 10
_MOST_DOTS = 32
"""In a round. Of more policies, these are spread evenly from the worst to the best."""


class SearchPicture(QWidget):
    """The weights above the rounds, or beside them where it is wide. `titles` are plain names for the variables."""

    def __init__(self, titles: Mapping[str, str] | None = None) -> None:
        super().__init__()
        self.setAccessibleName("The policy's weights, and the scores of each round")
        self.report: SearchReport | None = None
        self._titles = titles or {}

    def minimumSizeHint(self) -> QSize:
        return QSize(12 * self.fontMetrics().height(), 150)

    def show_report(self, report: SearchReport | None) -> None:
        if report is not self.report:
            self.report = report
            self.setToolTip(tooltip(_explanation(report)) if report else "")
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.report is None:
            return
        line, area = self.fontMetrics().height(), QRectF(self.rect()).adjusted(8, 2, -4, -2)
        weights, rounds = QRectF(area), QRectF(area)
        if area.width() > 1.2 * area.height():
            weights.setWidth(0.45 * area.width())
            rounds.setLeft(weights.right() + line)
        else:
            weights.setHeight(min((1.3 * len(self.report.names) + 2.6) * line, 0.55 * area.height()))
            rounds.setTop(weights.bottom() + line / 2)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._paint_weights(painter, self._heading(painter, weights, "Weights of its rule"), self.report)
            self._paint_rounds(painter, self._heading(painter, rounds, "Scores in each round"), self.report)

    def _heading(self, painter: QPainter, area: QRectF, text: str) -> QRectF:
        """Returns the room below it, and leaves a smaller font."""
        font, line = self.font(), self.fontMetrics().height()
        font.setWeight(QFont.Weight.DemiBold)
        painter.setFont(font)
        write(painter, QRectF(area.left(), area.top(), area.width(), 1.3 * line), text, theme.colours().text)
        painter.setFont(self.font())
        scale_font(painter, 0.88)
        return area.adjusted(0, 1.4 * line, 0, 0)

    def _paint_weights(self, painter: QPainter, area: QRectF, report: SearchReport) -> None:
        """A bar for each, over a pale band of how widely the next policies vary."""
        look, metrics = theme.colours(), painter.fontMetrics()
        titles = [self._titles.get(name, name.replace("_", " ").capitalize()) for name in report.names]
        names = min(max(map(metrics.horizontalAdvance, titles)) + 8, area.width() / 2)
        height = min(area.height() / (len(titles) + 1), 2 * metrics.height())
        width = (area.width() - names) / len(report.rows)
        reach = max(float((abs(report.weights) + report.spread).max()), 1e-9)
        for index, title in enumerate(titles):
            write(painter, QRectF(area.left(), area.top() + index * height, names, height), title, look.text)
        for column, (weights, spreads) in enumerate(zip(report.weights, report.spread, strict=True)):
            middle, unit = area.left() + names + (column + 0.5) * width, (width / 2 - 2) / reach
            for index, (weight, spread) in enumerate(zip(weights.tolist(), spreads.tolist(), strict=True)):
                y = area.top() + (index + 0.5) * height
                band = QRectF(middle + (weight - spread) * unit, y - 0.4 * height, 2 * spread * unit, 0.8 * height)
                painter.fillRect(band, QColor(look.accent_soft))
                painter.fillRect(QRectF(middle, y - 0.2 * height, weight * unit, 0.4 * height), QColor(look.accent))
            bottom = area.top() + len(titles) * height
            painter.setPen(QColor(look.muted))
            painter.drawLine(QLineF(middle, area.top(), middle, bottom))
            foot = QRectF(middle - width / 2 + 2, bottom, width - 4, metrics.height())
            if len(report.rows) > 1:
                write(painter, foot, report.rows[column], look.muted, CENTRED)
            else:
                write(painter, foot, format_number(-reach, 2), look.muted)
                write(painter, foot, format_number(reach, 2, signed=True), look.muted, RIGHT)

    def _paint_rounds(self, painter: QPainter, area: QRectF, report: SearchReport) -> None:
        """A dot for each policy, and a line through each round's mean."""
        look, metrics, played = theme.colours(), painter.fontMetrics(), np.isfinite(report.scores)
        line = metrics.height()
        if not played.any():
            write(painter, QRectF(area.left(), area.top(), area.width(), line), "The first is under way.", look.muted)
            return
        low, high = float(report.scores[played].min()), float(report.scores[played].max())
        ends = [format_number(end, 3) for end in (high, low)]
        margin = max(map(metrics.horizontalAdvance, [*ends, "−1,000"])) + 4
        plot, count = area.adjusted(margin + 2, line / 2, -2, -1.4 * line), max(len(report.scores), _FEWEST_ROUNDS)
        for text, y in zip(ends[: 1 + (high > low)], (plot.top(), plot.bottom()), strict=False):
            write(painter, QRectF(area.left(), y - line / 2, margin - 2, line), text, look.muted, RIGHT)
            painter.setPen(QColor(look.border))
            painter.drawLine(QLineF(plot.left(), y, plot.right(), y))
        foot = QRectF(plot.left(), area.bottom() - line, plot.width(), line)
        write(painter, foot, f"Round {format_number(report.first_round)}", look.muted)
        write(painter, foot, format_number(report.first_round + count - 1), look.muted, RIGHT)

        def place(index: int, score: float) -> QPointF:
            below = (high - score) / (high - low) if high > low else 0
            return QPointF(plot.left() + (index + 0.5) * plot.width() / count, plot.top() + below * plot.height())

        rounds = [np.sort(scores[done]) for scores, done in zip(report.scores, played, strict=True) if done.any()]
        shown = [each[np.linspace(0, len(each) - 1, min(len(each), _MOST_DOTS)).astype(int)] for each in rounds]
        painter.setPen(QPen(QColor(look.accent), line / 4, c=Qt.PenCapStyle.RoundCap))
        painter.setOpacity(0.45)
        painter.drawPoints([place(index, score) for index, each in enumerate(shown) for score in each.tolist()])
        painter.setOpacity(1)
        painter.setPen(QPen(QColor(look.spotlight), 2, j=Qt.PenJoinStyle.RoundJoin))
        painter.drawPolyline([place(index, float(each.mean())) for index, each in enumerate(rounds)])


def _explanation(report: SearchReport) -> str:
    rule = f"It takes {report.rows[0]}" if len(report.rows) == 1 else "It takes the action with the largest sum"
    return (
        f"The policy multiplies each variable by a weight and adds them up. {rule}. The pale bands show how widely "
        f"the policies on trial vary. Below, each dot is one policy's {report.score_name.lower()}, and the line joins "
        "the rounds' means."
    )

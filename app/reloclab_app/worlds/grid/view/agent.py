"""The agent on its map: its trail, and a flash, an arc and a caption for each jump."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from PySide6.QtCore import QLineF, QMarginsF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QPolygonF

from reloclab.domains.grid.kinds import TileKind
from reloclab.domains.grid.world import GridWorld
from reloclab.experiments.watching.narration import jump_caption
from reloclab_app.widgets.colour_scale import INKS, as_image
from reloclab_app.widgets.painting import round_pen, translucent
from reloclab_app.worlds.frames import RunFrame
from reloclab_app.worlds.grid.drawing.heat import HeatLayer
from reloclab_app.worlds.grid.drawing.layer import Layer, sprite
from reloclab_app.worlds.grid.drawing.looks import look_of
from reloclab_app.worlds.grid.drawing.tile_art import draw_tile
from reloclab_app.worlds.grid.drawing.view import Cell, View

JUMP_COLOUR = "#c2188f"
_INK, _HALO = INKS
_TRAIL_STEPS, _GREEDY_TRAIL_STEPS = 24, 300
_CAPTIONED_STEPS = 3
"""A jump keeps its caption for this many steps."""
_LONGEST_STRIDE = 4
"""A longer move is a teleport, which has a line of its own."""
_WALK = 0.35
"""The share of a jumping step's animation that goes to the step itself."""


class Move(NamedTuple):
    situation: int
    start: Cell
    landed: Cell
    end: Cell
    """Where the next move starts: `landed`, the target of a jump, or a start tile."""
    steps_back: int


@dataclass
class Journey:
    """The latest moves, oldest first, and where they have brought the agent."""

    situation: int = -1
    cell: Cell = (0, 0)
    moves: list[Move] = field(default_factory=list)


def journey_of(run: RunFrame, greedy_step: int) -> Journey:
    world = run.domain
    assert isinstance(world, GridWorld)
    if run.greedy:
        path = run.greedy.snapshots[: greedy_step + 1][-_GREEDY_TRAIL_STEPS:]
        now, stages, jumps = path[-1], (path[:-1], path[1:], path[1:]), [0] * (len(path) - 1)
    else:
        steps, states = run.steps[-_TRAIL_STEPS:], run.states[-_TRAIL_STEPS:]
        now, stages, jumps = run.snapshot, (states[:, 0], states[:, 1], states[:, 2]), steps["steps_back"].tolist()
    places = [world.locate(snapshots) for snapshots in stages]
    cells = [list(zip(x.tolist(), y.tolist(), strict=True)) for _, y, x in places]
    situation, y, x = world.locate(now)
    moves = [Move(*move) for move in zip(places[0][0].tolist(), *cells, jumps, strict=True)]
    return Journey(int(situation), (int(x), int(y)), moves)


class AgentLayer(Layer):
    def __init__(self, colour: str, numbers: HeatLayer) -> None:
        self.journey = Journey()
        self.situation = 0
        """The one that the map shows."""
        self.follows = False
        """Whether the map follows the agent from one situation to the next, so that all its moves belong on it."""
        self.carried: list[TileKind] = []
        self.shows_trail = True
        self.followable = True
        """Whether the steps come slowly enough for captions to be read."""
        self.progress = 1.0
        """How far the last move's animation has got."""
        self._colour, self._numbers = colour, numbers

    @property
    def is_here(self) -> bool:
        return self.journey.situation == self.situation

    @property
    def caption(self) -> str:
        jump = self._captioned_jump()
        return jump_caption(jump.steps_back) if jump else ""

    def paint_under(self, painter: QPainter, view: View) -> None:
        lines = [(QLineF(view.centre(*move.start), view.centre(*move.landed)), move) for move in self._trail()]
        walked = [line for line, move in lines if math.dist(move.start, move.landed) < _LONGEST_STRIDE]
        width = min(max(view.scale * 0.2, 1.5), 2.5 if self._numbers.numbers_in_a_cell(view) else 5)
        for colour, extra in ((_HALO, 2), (self._colour, 0)):
            painter.setPen(QPen(QColor(colour), width + extra))
            painter.drawLines(walked)

    def paint(self, painter: QPainter, view: View) -> None:
        for move in self._trail():
            if move.steps_back:
                _paint_arc(painter, view, move, bold=False)
        if (jump := self._captioned_jump()) and self._flight(jump) >= 0:
            _paint_flash(painter, view, jump.end, self._flight(jump))
            _paint_arc(painter, view, jump, bold=True)

    def paint_over(self, painter: QPainter, view: View) -> None:
        if self.is_here or (self.follows and self.journey.situation >= 0):
            self._paint_agent(painter, view)
        if (jump := self._captioned_jump()) and self._flight(jump) >= 0:
            _paint_caption(painter, view, jump)

    def _flight(self, jump: Move) -> float:
        """The last move is still under way while it is animated."""
        return (self.progress - _WALK) / (1 - _WALK) if jump is self.journey.moves[-1] else 1.0

    def _captioned_jump(self) -> Move | None:
        recent = reversed(self.journey.moves[-_CAPTIONED_STEPS:] if self.followable else [])
        return next((move for move in recent if move.steps_back and self._belongs(move)), None)

    def _trail(self) -> list[Move]:
        moves = self.journey.moves if self.progress == 1 else self.journey.moves[:-1]
        return [move for move in moves if self.shows_trail and self._belongs(move)]

    def _belongs(self, move: Move) -> bool:
        return self.follows or move.situation == self.situation

    def _paint_agent(self, painter: QPainter, view: View) -> None:
        place = view.centre(*self.journey.cell)
        if self.progress < 1 and self.journey.moves:
            move = self.journey.moves[-1]
            walk = _WALK if move.landed != move.end or move.steps_back else 1.0
            if self.progress < walk:
                place = QLineF(view.centre(*move.start), view.centre(*move.landed)).pointAt(self.progress / walk)
            elif move.steps_back:
                place = _arc(view, move).pointAtPercent(min(1.6 * (self.progress - walk) / (1 - walk), 1))
        # It fits between a tile's numbers.
        share = {0: 0.36, 1: 0.17, 4: 0.09}[self._numbers.numbers_in_a_cell(view)]
        radius = max(view.scale * share, 5.5 if share > 0.2 else 7)
        painter.setPen(round_pen(translucent(_INK, 0.55), 1))
        painter.setBrush(QColor(_HALO))
        # A face, which cannot be taken for a start tile's disc.
        painter.save()
        painter.translate(place)
        painter.setOpacity(1 if self.is_here else 0.45)
        body = QRectF(-radius, -radius, 2 * radius, 2 * radius)
        painter.drawRoundedRect(body.adjusted(-2, -2, 2, 2), 60, 60, Qt.SizeMode.RelativeSize)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(self._colour))
        painter.drawRoundedRect(body, 55, 55, Qt.SizeMode.RelativeSize)
        painter.setBrush(QColor(_HALO))
        for side in (-1, 1):
            painter.drawEllipse(QPointF(0.4 * side, -0.15) * radius, 0.2 * radius, 0.3 * radius)
        side = max(round(1.3 * radius), 13)
        for number, kind in enumerate(self.carried):
            token = sprite(draw_tile, (look_of(kind), view.colours, False), side, view.pixel_ratio)
            painter.drawImage(
                QRectF(0.6 * radius + 0.7 * side * number, -radius - side / 3, side, side), as_image(token)
            )
        painter.restore()


def _arc(view: View, jump: Move) -> QPainterPath:
    """It bows towards the middle of the map, and is a loop if the jump ends on the tile where it began."""
    start, end = view.centre(*jump.landed), view.centre(*jump.end)
    chord = QLineF(start, end) if start != end else QLineF(start, start + QPointF(0.01, -0.01))
    along = QPointF(chord.dx(), chord.dy()) / chord.length()
    across = QPointF(-along.y(), along.x())
    if QPointF.dotProduct(across, view.centre(view.columns / 2, view.rows / 2) - start) < 0:
        across = -across
    bow = across * max(30, min(view.scale, 60) * 1.3, chord.length() * 0.35)
    spread = along * max(0, 26 - chord.length() / 2)
    path = QPainterPath(start)
    path.cubicTo(start + bow - spread, end + bow + spread, end)
    return path


def _paint_arc(painter: QPainter, view: View, jump: Move, bold: bool) -> None:
    path, width = _arc(view, jump), 3.5 if bold else 1.5
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for colour, extra in ((_HALO, 2), (JUMP_COLOUR, 0)):
        painter.setPen(round_pen(colour, width + extra))
        painter.drawPath(path)
    if not bold:
        return
    painter.save()
    painter.translate(path.pointAtPercent(0.62))
    painter.rotate(-path.angleAtPercent(0.62))
    painter.setPen(round_pen(_HALO, 1.2))
    painter.setBrush(QColor(JUMP_COLOUR))
    painter.drawPolygon(QPolygonF([QPointF(8, 0), QPointF(-5, -7), QPointF(-5, 7)]))
    painter.restore()


def _paint_flash(painter: QPainter, view: View, cell: Cell, progress: float) -> None:
    """A burst that settles into a glow."""
    burst = math.sin(math.pi * progress)
    radius = min(max(view.scale, 14), 60) * (0.75 + 1.3 * burst)
    painter.setPen(round_pen(JUMP_COLOUR, 2))
    painter.setBrush(translucent(JUMP_COLOUR, 0.25 + 0.2 * burst))
    painter.drawEllipse(view.centre(*cell), radius, radius)


def _paint_caption(painter: QPainter, view: View, jump: Move) -> None:
    font = painter.font()
    font.setBold(True)
    painter.setFont(font)
    text, arc = jump_caption(jump.steps_back), _arc(view, jump).boundingRect()
    pill = QRectF(painter.fontMetrics().boundingRect(text)).marginsAdded(QMarginsF(9, 3, 9, 3))
    clearance = min(max(view.scale, 14), 60) * 0.75 + pill.height() / 2
    below = arc.center().y() < view.area.center().y()
    pill.moveCenter(QPointF(arc.center().x(), arc.bottom() + clearance if below else arc.top() - clearance))
    pill.moveLeft(max(min(pill.left(), view.area.right() - pill.width() - 3), 3))
    pill.moveTop(max(min(pill.top(), view.area.bottom() - pill.height() - 3), 3))
    painter.setPen(round_pen(_HALO, 1.5))
    painter.setBrush(QColor(JUMP_COLOUR))
    painter.drawRoundedRect(pill, pill.height() / 2, pill.height() / 2)
    painter.setPen(QColor(_HALO))
    painter.drawText(pill, Qt.AlignmentFlag.AlignCenter, text)

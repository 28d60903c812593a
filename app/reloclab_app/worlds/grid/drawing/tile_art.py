"""The drawing of one tile, in the unit square. Each has a shape of its own, so colour is never the only difference."""

import math
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPainterPath, QPainterPathStroker, QPen, QPolygonF, QTransform

from reloclab_app.widgets import theme
from reloclab_app.widgets.painting import translucent
from reloclab_app.worlds.grid.drawing.colours import GridColours, standing_out
from reloclab_app.worlds.grid.drawing.looks import Look

_UNIT = QRectF(0, 0, 1, 1)
_MIDDLE = QPointF(0.5, 0.5)
# Pixels a tile from which there is room for fine lines, for a number, and for a badge beside a value.
_DETAILED, _LABELLED, _ROOMY = 20, 28, 34


def draw_tile(painter: QPainter, key: tuple[Look, GridColours, bool], size: float) -> None:
    """The key says whether values or arrows lie beneath, for which the tile then leaves room."""
    look, colours, annotated = key
    colour = QColor(look.colour or colours.wall)
    painter.setOpacity(painter.opacity() * (0.28 if look.faded else 1))
    if look.form == "wall":
        _draw_wall(painter, look, colour, size)
    elif look.form == "plate":
        _draw_plate(painter, look, colour, size)
    elif look.form == "floor":
        pass
    elif annotated and look.form != "prize" and (size >= _ROOMY or look.form == "ground"):
        _draw_framed(painter, look, colour, size)
    elif look.form == "ground":
        painter.fillRect(_UNIT, translucent(look.colour, 0.34))
        _draw_contents(painter, look, standing_out(colour, colours.dark), size)
    else:
        _draw_token(painter, look, colour, size, hollow=annotated and look.form == "start")
    if look.box:
        painter.setOpacity(painter.opacity() / (0.28 if look.faded else 1))
        _draw_box(painter, QColor(look.box), size)


def _draw_wall(painter: QPainter, look: Look, colour: QColor, size: float) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.fillRect(_UNIT, colour)
    if size >= _DETAILED:
        mortar = colour.lighter(140) if colour.lightness() < 128 else colour.darker(116)
        pixel, half = max(1, size // 40) / size, size // 2 / size
        for top, joint in ((0, size // 4 / size), (half, 3 * size // 4 / size)):
            painter.fillRect(QRectF(0, top, 1, pixel), mortar)
            painter.fillRect(QRectF(joint, top, pixel, 0.5), mortar)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    _draw_emblem(painter, Look("wall", icon=look.icon), _MIDDLE, 0.6, _ink_on(colour))


def _draw_plate(painter: QPainter, look: Look, colour: QColor, size: float) -> None:
    # The pale rim parts the tile from a heat map of the same hue.
    painter.setPen(QPen(translucent("white", 0.85), 0.035))
    painter.setBrush(colour)
    painter.drawRoundedRect(_UNIT.adjusted(0.04, 0.04, -0.04, -0.04), 0.14, 0.14)
    _draw_contents(painter, look, _ink_on(colour), size)


def _draw_token(painter: QPainter, look: Look, colour: QColor, size: float, hollow: bool) -> None:
    if hollow:
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for ink, width in ((QColor("white"), 0.22), (colour, 0.14)):
            painter.setPen(QPen(ink, width))
            painter.drawEllipse(_MIDDLE, 0.39, 0.39)
        return
    painter.setPen(QPen(translucent("white", 0.85), 0.04))
    painter.setBrush(colour)
    painter.drawEllipse(_MIDDLE, 0.45, 0.45)
    painter.save()
    painter.translate(0.09, 0.08)
    painter.scale(0.82, 0.82)
    _draw_contents(painter, look, _ink_on(colour), size * 0.82)
    painter.restore()


def _draw_contents(painter: QPainter, look: Look, ink: QColor, size: float) -> None:
    if look.text and size >= _LABELLED:
        _draw_emblem(painter, look, QPointF(0.5, 0.38), 0.54, ink)
        painter.fillPath(_written(look.text, QRectF(0.12, 0.69, 0.76, 0.17)), ink)
    else:
        _draw_emblem(painter, look, _MIDDLE, 0.76 if size < _LABELLED or look.form == "plate" else 0.64, ink)


def _draw_framed(painter: QPainter, look: Look, colour: QColor, size: float) -> None:
    """A frame with a badge in one corner and the reward in the other, around the tile's value and arrows."""
    width, ink = max(0.045, 1.5 / size), _ink_on(colour)
    frame = _UNIT.adjusted(width, width, -width, -width)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for each, extra in ((translucent("white", 0.55), 1.4 / size), (colour, 0)):
        painter.setPen(QPen(each, width + extra))
        painter.drawRoundedRect(frame, 0.1, 0.1)
    side = float(np.interp(size, (_DETAILED, _ROOMY, 56, 80), (0.46, 0.38, 0.35, 0.28)))
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    badge = QRectF(width / 2, width / 2, side, side)
    painter.drawRoundedRect(badge, 0.1, 0.1)
    if size >= _DETAILED:
        _draw_emblem(painter, look, badge.center(), 0.84 * side, ink)
    if look.text and size >= _ROOMY:
        high = 0.37 * side
        text = _written(look.text, QRectF(0, 0, 0.8 - side, high))
        tab = QRectF(0, 0, text.boundingRect().width() + 0.08, 1.6 * high)
        tab.moveTopRight(QPointF(1 - width / 2, width / 2))
        painter.drawRoundedRect(tab, 0.06, 0.06)
        painter.fillPath(text.translated(tab.center() - text.boundingRect().center()), ink)


def _draw_box(painter: QPainter, colour: QColor, size: float) -> None:
    painter.setPen(QPen(colour.darker(175), 0.05, j=Qt.PenJoinStyle.RoundJoin))
    painter.setBrush(colour.lighter(118))
    painter.drawRoundedRect(QRectF(0.1, 0.1, 0.8, 0.8), 0.06, 0.06)
    if size >= _DETAILED / 2:
        painter.setPen(QPen(colour.darker(150), 0.04))
        painter.setBrush(colour.darker(108))
        painter.drawRect(QRectF(0.23, 0.23, 0.54, 0.54))
        for each, width in ((colour.darker(150), 0.15), (colour.lighter(118), 0.08)):
            painter.setPen(QPen(each, width, c=Qt.PenCapStyle.FlatCap))
            painter.drawLines([QLineF(0.26, 0.26, 0.74, 0.74), QLineF(0.26, 0.74, 0.74, 0.26)])


def _draw_emblem(painter: QPainter, look: Look, centre: QPointF, side: float, ink: QColor) -> None:
    """Its icon, its wind, or the two together."""
    shapes = [_icon(look.icon)] * bool(look.icon) + [_wind(*look.push)] * any(look.push)
    for number, shape in enumerate(shapes):
        scale, shift = (side, 0.0) if len(shapes) == 1 else (0.62 * side, (number - 0.5) * 0.45 * side)
        corner = centre + QPointF(shift - scale / 2, shift - scale / 2)
        painter.fillPath(QTransform(scale, 0, 0, scale, corner.x(), corner.y()).map(shape), ink)


def _ink_on(colour: QColor) -> QColor:
    pale = 0.3 * colour.red() + 0.59 * colour.green() + 0.11 * colour.blue() > 172
    return colour.darker(300) if pale else QColor("white")


@lru_cache(maxsize=256)
def _icon(name: str) -> QPainterPath:
    path = QPainterPath()
    if name == "X":
        return _stroked([QLineF(0.22, 0.22, 0.78, 0.78), QLineF(0.22, 0.78, 0.78, 0.22)], 0.18)
    if name in ("A", "B"):
        centre, radii = (QPointF(0.5, 0.54), (0.55, 0.3) * 5) if name == "A" else (_MIDDLE, (0.52,) * 4)
        turn = math.tau / len(radii)
        corners = [centre + QPointF(math.sin(i * turn), -math.cos(i * turn)) * r for i, r in enumerate(radii)]
        path.addPolygon(QPolygonF(corners))
        # The letter is a hole, which shows the tile's colour.
        path.addPath(_written(name, QRectF(0, centre.y() - 0.17, 1, 0.32)))
        return path
    return theme.icon_outline(name) or _written(name[:2], QRectF(0.08, 0.18, 0.84, 0.64))


@lru_cache(maxsize=64)
def _wind(dx: int, dy: int) -> QPainterPath:
    """An arrow with a head for each tile that it carries the agent, up to three."""
    heads = min(max(abs(dx), abs(dy)), 3)
    lines = [QLineF(-0.42, 0, 0.4, 0)]
    for head in range(heads):
        tip = 0.42 - 0.25 * head
        lines += [QLineF(tip, 0, tip - 0.27, side * 0.27) for side in (-1, 1)]
    return QTransform().translate(0.5, 0.5).rotateRadians(math.atan2(dy, dx)).map(_stroked(lines, 0.11))


def _stroked(lines: list[QLineF], width: float) -> QPainterPath:
    path = QPainterPath()
    for line in lines:
        # Qt rounds the ends of so small a stroke coarsely, so it is made larger and shrunk.
        path.moveTo(line.p1() * 100)
        path.lineTo(line.p2() * 100)
    stroker = QPainterPathStroker(QPen(QColor(), 100 * width, c=Qt.PenCapStyle.RoundCap))
    return QTransform.fromScale(0.01, 0.01).map(stroker.createStroke(path))


def _written(text: str, box: QRectF) -> QPainterPath:
    """Bold text in the middle of a box, with capitals as tall as it is, or smaller if the text is too wide."""
    font, path = QFont(), QPainterPath()
    font.setBold(True)
    font.setPixelSize(100)
    path.addText(0, 0, font, text)
    scale = min(box.height() / max(path.boundingRect().height(), 70), box.width() / max(path.boundingRect().width(), 1))
    path = QTransform.fromScale(scale, scale).map(path)
    return path.translated(box.center() - path.boundingRect().center())

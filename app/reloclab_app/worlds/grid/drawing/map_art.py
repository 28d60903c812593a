"""Drawing whole maps: the floor, the tiles, and the lines to where tiles send the agent."""

import math
from collections.abc import Mapping
from dataclasses import replace
from itertools import product

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPen, QPixmap, QPolygonF

from reloclab.domains.grid.tiles import Tiles
from reloclab.domains.grid.world import GridWorld
from reloclab_app.widgets.colour_scale import INKS, PIXEL_FORMAT, as_image, pixels
from reloclab_app.widgets.painting import translucent
from reloclab_app.worlds.grid.drawing.colours import GridColours, standing_out
from reloclab_app.worlds.grid.drawing.layer import fill_cells, sprite, stamp_cells
from reloclab_app.worlds.grid.drawing.looks import BARE_LOOKS, Look, looks_for
from reloclab_app.worlds.grid.drawing.tile_art import draw_tile
from reloclab_app.worlds.grid.drawing.view import Cell, View

_LANDMARK_SIZE = 13
_MOST_LANDMARKS = 40
_MOST_LINKED_ENDS = 3


def paint_floor(painter: QPainter, view: View, border: int = 1) -> None:
    whole = view.rect(0, 0, view.columns, view.rows)
    painter.fillRect(whole.adjusted(-border, -border, border, border) & view.area, QColor(view.colours.border))
    painter.fillRect(whole & view.area, QColor(view.colours.floor))


def paint_seams(painter: QPainter, view: View) -> None:
    if view.shows_sprites:
        (rows, columns), whole = view.window, view.rect(0, 0, view.columns, view.rows) & view.area
        ink, width = translucent("#808896", 0.26 if view.scale >= 14 else 0.16), 1 / view.pixel_ratio
        for x in range(max(columns.start, 1), columns.stop):
            painter.fillRect(QRectF(view.rect(x, 0).left(), whole.top(), width, whole.height()), ink)
        for y in range(max(rows.start, 1), rows.stop):
            painter.fillRect(QRectF(whole.left(), view.rect(0, y).top(), whole.width(), width), ink)


def paint_tiles(
    painter: QPainter, view: View, tiles: Tiles, corner: Cell, patches: Mapping[Cell, Look] | None = None
) -> None:
    """Draw a block of tiles, with other looks on the patched cells. Floor is left clear, for layers beneath."""
    codes, looks = tiles.astype(np.uint16) if patches else tiles, list(view.looks)
    for (x, y), look in (patches or {}).items():
        if 0 <= x - corner[0] < tiles.shape[1] and 0 <= y - corner[1] < tiles.shape[0]:
            looks += [look] * (look not in looks)
            codes[y - corner[1], x - corner[0]] = looks.index(look)
    if view.shows_sprites:
        keys = [None if look == BARE_LOOKS[0] else (look, view.colours, view.annotated) for look in looks]
        stamp_cells(painter, view, draw_tile, keys, codes, corner)
        return
    fill_cells(painter, view, pixels(_far_colour(look, view.colours) for look in looks).take(codes), corner)
    # A lone start or goal would be a speck at this size.
    for code in (code for code, look in enumerate(looks) if look.is_landmark):
        found = codes == code
        if 0 < np.count_nonzero(found) <= _MOST_LANDMARKS:
            picture = sprite(draw_tile, (looks[code], view.colours, False), _LANDMARK_SIZE, view.pixel_ratio)
            for index in np.flatnonzero(found).tolist():
                y, x = divmod(index, tiles.shape[1])
                painter.drawImage(view.marker(corner[0] + x, corner[1] + y, _LANDMARK_SIZE), as_image(picture))


def paint_links(painter: QPainter, view: View, tiles: Tiles, pointed: Cell | None = None) -> None:
    """Of many tiles of a kind, one stands for the rest, and so does the one that is pointed at."""
    for number, look in enumerate(view.looks):
        if look.sends_to is not None and (targets := _some_cells(tiles, look.sends_to, (0, 0))):
            sources = _some_cells(tiles, number, targets[0])
            if pointed and tiles[pointed[::-1]] == number and pointed not in sources:
                sources.append(pointed)
            for source, target in product(sources, targets):
                if source != target:
                    _paint_link(painter, view, source, target, look.colour, bold=source == pointed)


def tile_pixmap(look: Look, colours: GridColours, size: int = 64) -> QPixmap:
    """A tile for buttons and lists, too small for its number."""
    pixmap = QPixmap(size, size)
    pixmap.fill("transparent")
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if look.form in ("floor", "ground") and not look.box:
            painter.setPen(QPen(QColor(colours.border), size / 20))
            painter.setBrush(QColor(colours.floor))
            painter.drawRect(QRectF(pixmap.rect()))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.scale(size, size)
        draw_tile(painter, (replace(look, text=""), colours, False), 24)
    return pixmap


def thumbnail(world: GridWorld, colours: GridColours, size: QSize) -> QImage:
    """The whole map, centred in a clear image."""
    tiles, (rows, columns) = world.tiles, world.tiles.shape
    scale = min((size.width() - _LANDMARK_SIZE) / columns, (size.height() - _LANDMARK_SIZE) / rows)
    # Drawn larger and then shrunk, tiles of a few pixels keep their icons and lines.
    larger = 3 if scale >= 3 else 1
    scale = math.floor(scale * larger) if larger > 1 else scale
    image = QImage(size * larger, PIXEL_FORMAT)
    image.fill(0)
    origin = QPointF((image.width() - columns * scale) // 2, (image.height() - rows * scale) // 2)
    bare = tuple(replace(look, text="") for look in looks_for(world.rules, world.kinds))
    view = View(columns, rows, origin, scale, QRectF(image.rect()), 1.0, colours, bare)
    with QPainter(image) as painter:
        paint_floor(painter, view, border=larger)
        paint_seams(painter, view)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        paint_tiles(painter, view, tiles, (0, 0))
        paint_links(painter, view, tiles)
    return image.scaled(size, mode=Qt.TransformationMode.SmoothTransformation)


def _far_colour(look: Look, colours: GridColours) -> QColor:
    opacity = 0 if look.form == "floor" else 0.25 if look.faded else 0.7 if look.form == "ground" else 1
    return QColor(look.box) if look.box else translucent(look.colour or colours.wall, opacity)


def _some_cells(tiles: Tiles, number: int, near: Cell) -> list[Cell]:
    """All if they are few, or else one whose line will be short, yet long enough to see."""
    found = np.flatnonzero(tiles.ravel() == number)
    cells = [divmod(index, tiles.shape[1])[::-1] for index in found[:: len(found) // 200 + 1].tolist()]
    return cells if len(cells) <= _MOST_LINKED_ENDS else [min(cells, key=lambda cell: abs(math.dist(cell, near) - 2))]


def _paint_link(painter: QPainter, view: View, source: Cell, target: Cell, tint: str, bold: bool) -> None:
    chord = QLineF(view.centre(*source), view.centre(*target))
    along = QPointF(chord.dx(), chord.dy()) / chord.length()
    # Bowing to its right keeps a line clear of the one that comes back.
    bow = QPointF(-along.y(), along.x()) * min(0.35 * chord.length(), 0.9 * max(view.scale, 24))
    leaving, arriving = (QLineF(end, chord.center() + bow) for end in (chord.p1(), chord.p2()))
    for line in (leaving, arriving):
        line.setLength(min(0.42 * view.scale, 0.6 * line.length()))
    path = QPainterPath(leaving.p2())
    path.quadTo(chord.center() + bow, arriving.p2())
    width = min(max(view.scale / 30, 1.3), 3.5) * (1.6 if bold else 1)
    on_dark = view.colours.dark and not view.annotated
    colour, halo = standing_out(QColor(tint), True) if on_dark else QColor(tint), translucent(INKS[not on_dark], 0.7)
    painter.save()
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for ink, extra in ((halo, 2), (colour, 0)):
        painter.setPen(QPen(ink, width + extra, c=Qt.PenCapStyle.RoundCap))
        painter.drawPath(path)
    painter.translate(arriving.p2())
    painter.rotate(-path.angleAtPercent(1))
    painter.setPen(QPen(halo, 1))
    painter.setBrush(colour)
    painter.drawPolygon(QPolygonF([QPointF(x, y) * width for x, y in ((1.6, 0), (-3.4, -2.5), (-3.4, 2.5))]))
    painter.restore()

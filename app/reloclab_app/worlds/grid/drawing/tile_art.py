"""Drawings of the six tiles. Each has a shape of its own, so colour is never the only difference."""

import math
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QImage, QPainter, QPainterPath, QPen, QPixmap, QPolygonF, QTransform

from reloclab.domains.grid.tiles import Tile, Tiles
from reloclab_app.worlds.grid.drawing.colours import GridColours, translucent
from reloclab_app.worlds.grid.drawing.layer import Pixels, as_image, fill_cells, make_sprites, pixels, stamp_cells
from reloclab_app.worlds.grid.drawing.view import Cell, View

_UNIT = QRectF(0, 0, 1, 1)
_MIDDLE = QPointF(0.5, 0.5)
_DETAILED_SIZE = 22
_LANDMARK_SIZE = 13
_MOST_LANDMARKS = 40


def paint_tiles(
    painter: QPainter, view: View, tiles: Tiles, corner: Cell, inactive: frozenset[Tile] = frozenset()
) -> None:
    """Draw a block of tiles. Floor is left clear, so that layers beneath show through."""
    if view.shows_sprites:
        stamp_cells(painter, view, _sprites(view.sprite_size, view.colours, inactive), tiles, corner)
        return
    colours = pixels(QColor(_colour(tile, view.colours, inactive)) for tile in Tile)
    colours[Tile.FLOOR] = 0
    fill_cells(painter, view, colours.take(tiles), corner)
    # A lone start or goal would be a speck at this size.
    for tile in (Tile.START, Tile.GOAL_A, Tile.GOAL_B):
        found = tiles == tile.value
        if 0 < np.count_nonzero(found) <= _MOST_LANDMARKS:
            sprite = _sprites(round(_LANDMARK_SIZE * view.pixel_ratio), view.colours, inactive)[tile]
            for index in np.flatnonzero(found).tolist():
                y, x = divmod(index, tiles.shape[1])
                painter.drawImage(view.marker(corner[0] + x, corner[1] + y, _LANDMARK_SIZE), as_image(sprite))


def tile_pixmap(tile: Tile, colours: GridColours, size: int = 64) -> QPixmap:
    """A tile for buttons and lists."""
    pixmap = QPixmap(size, size)
    bare = tile in (Tile.FLOOR, Tile.START)
    pixmap.fill(colours.floor if bare else "transparent")
    with QPainter(pixmap) as painter:
        painter.drawImage(0, 0, as_image(_sprites(size, colours, frozenset())[tile]))
        painter.setPen(QPen(QColor(colours.border), size / 16))
        if bare:
            painter.drawRect(QRectF(pixmap.rect()))
    return pixmap


def thumbnail(tiles: Tiles, colours: GridColours, size: QSize) -> QImage:
    """The whole map, centred in a clear image."""
    rows, columns = tiles.shape
    scale = min((size.width() - _LANDMARK_SIZE) / columns, (size.height() - _LANDMARK_SIZE) / rows)
    # Drawn larger and then shrunk, tiles of a few pixels keep their icons and lines.
    larger = 3 if scale >= 3 else 1
    scale = math.floor(scale * larger) if larger > 1 else scale
    image = QImage(size * larger, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(0)
    origin = QPointF((image.width() - columns * scale) // 2, (image.height() - rows * scale) // 2)
    view = View(columns, rows, origin, scale, QRectF(image.rect()), 1.0, colours)
    with QPainter(image) as painter:
        paint_floor(painter, view, border=larger)
        paint_tiles(painter, view, tiles, (0, 0))
    return image.scaled(size, mode=Qt.TransformationMode.SmoothTransformation)


def paint_floor(painter: QPainter, view: View, border: int = 1) -> None:
    whole = view.rect(0, 0, view.columns, view.rows)
    painter.fillRect(whole.adjusted(-border, -border, border, border) & view.area, QColor(view.colours.border))
    painter.fillRect(whole & view.area, QColor(view.colours.floor))


def _colour(tile: Tile, colours: GridColours, inactive: frozenset[Tile]) -> str:
    return colours.inactive if tile in inactive else colours.tiles[tile]


@lru_cache(maxsize=16)
def _sprites(size: int, colours: GridColours, inactive: frozenset[Tile]) -> Pixels:
    def draw(painter: QPainter, tile: Tile) -> None:
        colour = QColor(_colour(tile, colours, inactive))
        if tile == Tile.WALL:
            _draw_wall(painter, colour, size)
            return
        line = translucent("#808896", 0.26 if size >= 14 else 0.16)
        painter.fillRect(QRectF(0, 0, 1, 1 / size), line)
        painter.fillRect(QRectF(0, 1 / size, 1 / size, 1), line)
        if tile == Tile.START:
            # Arrows of either ink show on the paler middle.
            for ink, radius in ((QColor("white"), 0.5), (colour, 0.44), (colour.lighter(135), 0.3)):
                painter.setBrush(ink)
                painter.drawEllipse(_MIDDLE, radius, radius)
        elif tile != Tile.FLOOR:
            _draw_ending(painter, tile, colour, size)

    return make_sprites(size, Tile, draw)


def _draw_wall(painter: QPainter, colour: QColor, size: int) -> None:
    painter.fillRect(_UNIT, colour)
    if size >= _DETAILED_SIZE:
        mortar = colour.lighter(140) if colour.lightness() < 128 else colour.darker(116)
        pixel, half = max(1, size // 40) / size, size // 2 / size
        for top, joint in ((0, size // 4 / size), (half, 3 * size // 4 / size)):
            painter.fillRect(QRectF(0, top, 1, pixel), mortar)
            painter.fillRect(QRectF(joint, top, pixel, 0.5), mortar)


def _draw_ending(painter: QPainter, tile: Tile, colour: QColor, size: int) -> None:
    # The pale rim parts the tile from a heat map of the same hue.
    painter.setPen(QPen(translucent("white", 0.85), 0.04))
    painter.setBrush(colour)
    painter.drawRoundedRect(_UNIT.adjusted(0.04, 0.04, -0.04, -0.04), 0.16, 0.16)
    if tile == Tile.PUNISHMENT:
        painter.setPen(QPen(QColor("white"), 0.13, c=Qt.PenCapStyle.RoundCap))
        painter.drawLines([QLineF(0.3, 0.3, 0.7, 0.7), QLineF(0.3, 0.7, 0.7, 0.3)])
        return
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor("white"))
    centre = QPointF(0.5, 0.53) if tile == Tile.GOAL_A else _MIDDLE
    painter.drawPolygon(_star(centre, (0.41, 0.22) * 5 if tile == Tile.GOAL_A else (0.38,) * 4))
    if size >= _DETAILED_SIZE:
        painter.fillPath(_letter(tile.symbol, centre), colour.darker(125))


def _star(centre: QPointF, radii: tuple[float, ...]) -> QPolygonF:
    turn = math.tau / len(radii)
    return QPolygonF([centre + QPointF(math.sin(i * turn), -math.cos(i * turn)) * r for i, r in enumerate(radii)])


def _letter(letter: str, centre: QPointF) -> QPainterPath:
    font = QFont()
    font.setBold(True)
    font.setPixelSize(100)
    path = QPainterPath()
    path.addText(0, 0, font, letter)
    scale = 0.24 / max(path.boundingRect().height(), 1)
    path = QTransform.fromScale(scale, scale).map(path)
    return path.translated(centre - path.boundingRect().center())

from itertools import combinations

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QImage

from reloclab.domains.grid.tiles import Tile, parse_tiles
from reloclab_app.widgets import theme
from reloclab_app.worlds.grid.drawing.arrows import ArrowLayer
from reloclab_app.worlds.grid.drawing.canvas import GridCanvas
from reloclab_app.worlds.grid.drawing.colours import DARK, LIGHT
from reloclab_app.worlds.grid.drawing.heat import HeatLayer
from reloclab_app.worlds.grid.drawing.looks import BARE_LOOKS
from reloclab_app.worlds.grid.drawing.map_art import tile_pixmap
from reloclab_app.worlds.grid.view.agent import AgentLayer, Journey, Move


@pytest.fixture
def canvas(show):
    return show(GridCanvas(), (600, 400))


def colour_at(canvas, x, y):
    return canvas.grab().toImage().pixelColor((canvas.view.centre(x, y) * canvas.devicePixelRatioF()).toPoint())


@pytest.mark.parametrize("side", [5, 50, 1024])
def test_the_wheel_zooms_at_the_cursor_and_fit_shows_everything(canvas, user, side):
    canvas.set_tiles(np.zeros((side, side), np.uint8))
    fitted, cursor = canvas.view, QPointF(220, 130)
    assert fitted.area.contains(fitted.rect(0, 0, side, side))
    user.wheel(canvas, 3, cursor)
    zoomed = canvas.view
    assert zoomed.scale > 1.8 * fitted.scale
    drift = zoomed.origin + (cursor - fitted.origin) / fitted.scale * zoomed.scale - cursor
    assert drift.manhattanLength() <= 1
    canvas.fit()
    assert canvas.view == fitted


def test_the_middle_button_pans_and_the_others_report_tiles(canvas, user):
    canvas.set_tiles(np.zeros((40, 40), np.uint8))
    canvas.tiles[30, 20] = Tile.WALL
    heard = []
    for signal in (canvas.pressed, canvas.dragged, canvas.released):
        signal.connect(lambda pointer: heard.append(pointer.cell))
    origin = canvas.view.origin
    user.drag(canvas, [(300, 300), (250, 150)], Qt.MouseButton.MiddleButton)
    assert canvas.view.origin == origin - QPointF(50, 150)
    assert colour_at(canvas, 20, 30).name() == LIGHT.wall
    user.drag(canvas, [canvas.view.centre(2, 30), canvas.view.centre(-1, 31)])
    assert heard == [(2, 30), (-1, 31), (-1, 31)]


def test_the_heat_map_is_viridis_and_leaves_unvisited_cells_bare(canvas):
    canvas.set_tiles(np.zeros((1, 20), np.uint8))
    heat = HeatLayer("Value")
    canvas.layers.append(heat)
    heat.set_values(np.array([[-8, 0, np.nan, -np.inf, np.inf] * 4]))
    colours = [colour_at(canvas, x, 0).name() for x in range(5)]
    assert colours[:3] == ["#440154", "#fde725", LIGHT.floor]
    assert len(set(colours)) == 5
    assert (heat.scale.low, heat.scale.high) == (-8, 0)
    theme.apply("dark")
    assert colour_at(canvas, 2, 0).name() == DARK.floor


def test_a_tie_has_an_arrow_each_way(canvas):
    canvas.set_tiles(parse_tiles("..."))
    arrows = ArrowLayer()
    arrows.actions = np.array([[0b0011, 0b1100, 0]], np.uint8)
    canvas.layers.append(arrows)
    tips = [(0, -0.11), (0.11, 0), (0, 0.11), (-0.11, 0)]
    inked = [[colour_at(canvas, x + dx, dy).lightness() < 128 for dx, dy in tips] for x in range(3)]
    assert inked == [[True, True, False, False], [False, False, True, True], [False] * 4]


def test_tiles_differ_in_shape_and_not_only_in_colour():
    def shape(tile):
        image = tile_pixmap(BARE_LOOKS[tile], LIGHT, 32).toImage().convertToFormat(QImage.Format.Format_Grayscale8)
        return np.frombuffer(image.constBits(), np.uint8) > 200

    assert all(np.mean(shape(first) != shape(second)) > 0.05 for first, second in combinations(Tile, 2))


def test_a_small_map_fills_its_canvas(canvas):
    canvas.set_tiles(np.zeros((2, 3), np.uint8))
    assert canvas.view.rect(0, 0, 3, 2).height() > 0.9 * canvas.height()


def test_numbers_stand_in_the_triangles_clear_of_the_trail_and_grow_with_the_text(canvas):
    def inked(x, y):
        """The pixels of dark ink around a point of the middle tile."""
        box = canvas.view.rect(1 + x - 0.2, y - 0.09, 0.4, 0.18).toRect()
        image = canvas.grab(box).toImage().convertToFormat(QImage.Format.Format_RGB32)
        return np.frombuffer(image.constBits(), np.uint32) & 0xFF00 < 0x4000

    canvas.set_tiles(np.zeros((1, 3), np.uint8))
    heat = HeatLayer("Q")
    agent = AgentLayer("black", heat)
    canvas.layers = [heat, agent]
    heat.set_values(np.tile([7.0, 8, 9, 10], (1, 3, 1)), (-100, 10))
    numbers = [inked(*place) for place in ((0.5, 0.25), (0.77, 0.5), (0.5, 0.8), (0.23, 0.5))]
    assert all(number.any() for number in numbers) and len({number.tobytes() for number in numbers}) == 4
    before = canvas.grab(digits := canvas.view.rect(1.19, 0.46, 0.08, 0.08).toRect()).toImage()
    agent.journey = Journey(0, (2, 0), [Move(0, (0, 0), (2, 0), (2, 0), 0)])
    assert inked(0.5, 0.5).any() and canvas.grab(digits).toImage() == before
    canvas.setStyleSheet(f"font-size: {1.4 * canvas.font().pointSizeF()}pt")
    assert inked(0.5, 0.25).sum() > 1.3 * numbers[0].sum()

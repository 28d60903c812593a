"""Tiles to and from other maps and other programs, as text."""

from PySide6.QtGui import QGuiApplication

from reloclab.domains.grid.editing import trimmed
from reloclab.domains.registry import format_world
from reloclab.files import naming
from reloclab.formats import read_pasted
from reloclab_app.widgets.dialogs import reporting
from reloclab_app.worlds.grid.dialogs.import_dialog import import_world
from reloclab_app.worlds.grid.painting.paint_canvas import PaintCanvas
from reloclab_app.worlds.grid.painting.tools import Select


def copy(canvas: PaintCanvas) -> None:
    """Rows of symbols, or a whole map file if the tiles need their kinds."""
    block = trimmed(canvas.document.world.changed(tiles=canvas.selection.block()))
    QGuiApplication.clipboard().setText(format_world(block) if block.kinds else block.text)
    canvas.document.lab.say(f"Copied {block.width} × {block.height} tiles as text")


def cut(canvas: PaintCanvas) -> None:
    copy(canvas)
    canvas.selection.delete("Cut")


def paste(canvas: PaintCanvas) -> None:
    """At the cursor, or else at the selection or the top left of the view."""
    region = canvas.selection.region
    corner = canvas.cursor_cell or (region.corner if region else canvas.view.corner)
    with reporting(canvas), naming("The clipboard"):
        if imported := import_world(canvas, read_pasted(QGuiApplication.clipboard().text())):
            canvas.cancel()
            canvas.choose_tool(Select)
            canvas.selection.paste(imported.world, corner)
            canvas.document.lab.say(" ".join(imported.draft.notes))
            canvas.setFocus()

"""The built-in worlds, each with a picture and what it teaches."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QColor, QFont, QImage, QPainter, QPen
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFrame,
    QListWidget,
    QListWidgetItem,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QVBoxLayout,
    QWidget,
)

from reloclab.domains.bicycle.world import Bicycle
from reloclab.domains.grid.mapfile import load_map
from reloclab.domains.grid.tiles import Tiles
from reloclab_app.services.tasks import Task, Tasks
from reloclab_app.widgets import theme
from reloclab_app.worlds.bicycle.editor.plan_view import lane_thumbnail
from reloclab_app.worlds.grid.drawing.colours import colours_for
from reloclab_app.worlds.grid.drawing.tile_art import thumbnail
from reloclab_resources import GALLERY, describe

_EXPERIMENT, _SENTENCE = Qt.ItemDataRole.UserRole, Qt.ItemDataRole.AccessibleDescriptionRole
_PICTURE = QSize(132, 124)
_CARD = QSize(388, 144)
_BICYCLE = "The paper's second domain: stay upright and inside a lane, by steering and by shifting the rider's weight."


class GalleryDialog(QDialog):
    """After `exec`, `chosen` names a built-in experiment."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Gallery")
        self.chosen = ""
        self.cards = QListWidget()
        self.cards.setAccessibleName("Built-in worlds")
        self.cards.setFlow(QListWidget.Flow.LeftToRight)
        self.cards.setWrapping(True)
        self.cards.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.cards.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.cards.setFrameShape(QFrame.Shape.NoFrame)
        self.cards.setStyleSheet("QListWidget { background: transparent; border: none; }")
        self.cards.setMouseTracking(True)
        self.cards.setItemDelegate(_Card(self))
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        buttons.addButton("Open", QDialogButtonBox.ButtonRole.AcceptRole).setProperty("role", "primary")
        column = QVBoxLayout(self)
        column.addWidget(self.cards)
        column.addWidget(buttons)
        self.resize(self.screen().availableSize().boundedTo(QSize(3 * _CARD.width() + 48, 4 * _CARD.height() + 76)))

        for name, experiment in GALLERY.items():
            self._add(experiment, *describe("maps", name))
        bicycle = self._add("paper-bicycle", "The Bicycle", _BICYCLE)
        bicycle.setData(Qt.ItemDataRole.DecorationRole, lane_thumbnail(Bicycle(), _PICTURE * self.devicePixelRatioF()))
        self.cards.setCurrentRow(0)
        self.cards.itemActivated.connect(self.accept)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self._tasks = Tasks(self)
        self._tasks.start(_load, progress=self._show_picture)
        self.finished.connect(self._tasks.shut_down)

    def accept(self) -> None:
        self.chosen = self.cards.currentItem().data(_EXPERIMENT)
        super().accept()

    def _add(self, experiment: str, title: str, sentence: str) -> QListWidgetItem:
        item = QListWidgetItem(title, self.cards)
        item.setData(_EXPERIMENT, experiment)
        item.setData(_SENTENCE, sentence)
        return item

    def _show_picture(self, loaded: tuple[int, Tiles]) -> None:
        picture = thumbnail(loaded[1], colours_for(self.palette()), _PICTURE * self.devicePixelRatioF())
        self.cards.item(loaded[0]).setData(Qt.ItemDataRole.DecorationRole, picture)


def _load(task: Task) -> None:
    for number, name in enumerate(GALLERY):
        task.check()
        task.report((number, load_map(name).tiles))


class _Card(QStyledItemDelegate):
    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        return _CARD

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        colours, card = theme.colours(), option.rect.adjusted(4, 4, -4, -4)
        selected = bool(option.state & QStyle.StateFlag.State_Selected)
        hovered = bool(option.state & QStyle.StateFlag.State_MouseOver)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(colours.accent if selected or hovered else colours.border), 2 if selected else 1))
        painter.setBrush(QColor(colours.base))
        painter.drawRoundedRect(card, 8, 8)
        if isinstance(picture := index.data(Qt.ItemDataRole.DecorationRole), QImage):
            painter.drawImage(QRect(card.left() + 6, card.top() + 6, _PICTURE.width(), _PICTURE.height()), picture)
        words = card.adjusted(_PICTURE.width() + 14, 9, -8, -4)
        bold = QFont(option.font)
        bold.setBold(True)
        for text, font, ink in (
            (index.data(), bold, colours.text),
            (index.data(_SENTENCE), option.font, colours.muted),
        ):
            painter.setFont(font)
            painter.setPen(QColor(ink))
            painter.drawText(words, Qt.TextFlag.TextWordWrap, text)
            words.setTop(painter.boundingRect(words, Qt.TextFlag.TextWordWrap, text).bottom() + 4)
        painter.restore()

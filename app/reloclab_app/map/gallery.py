"""The built-in worlds in their groups, each with a picture and what it teaches."""

from contextlib import suppress
from functools import partial

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QColor, QFont, QImage, QPainter, QPalette, QPen
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFrame,
    QHBoxLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTabBar,
    QVBoxLayout,
    QWidget,
)

from reloclab.errors import InputError
from reloclab.experiments.experimentfile import load_experiment
from reloclab_app.services.tasks import Task, Tasks
from reloclab_app.widgets import theme
from reloclab_app.widgets.labels import tooltip
from reloclab_app.worlds.registry import views_of
from reloclab_resources import describe, gallery

_EXPERIMENT, _SENTENCE = Qt.ItemDataRole.UserRole, Qt.ItemDataRole.AccessibleDescriptionRole
_PICTURE = QSize(132, 124)
_CARD = QSize(460, 144)


class GalleryDialog(QDialog):
    """After `exec`, `chosen` names a built-in experiment."""

    def __init__(self, parent: QWidget, tasks: Tasks) -> None:
        """`tasks` outlive it, so that closing need not wait for a large experiment to load."""
        super().__init__(parent)
        self.setWindowTitle("Gallery")
        self.chosen = ""
        self._groups = gallery()
        self.groups = QTabBar(drawBase=False, expanding=False)
        self.groups.setAccessibleName("Groups of worlds")
        self.search = QLineEdit(placeholderText="Search all the worlds", clearButtonEnabled=True)
        self.search.setAccessibleName("Search")
        self.search.setFixedWidth(180)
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
        self._open = buttons.addButton("Open", QDialogButtonBox.ButtonRole.AcceptRole)
        self._open.setProperty("role", "primary")
        top, column = QHBoxLayout(), QVBoxLayout(self)
        top.addWidget(self.groups, 1)
        top.addWidget(self.search)
        column.addLayout(top)
        column.addWidget(self.cards)
        column.addWidget(buttons)
        self.resize(self.screen().availableSize().boundedTo(QSize(2 * _CARD.width() + 48, 4 * _CARD.height() + 112)))

        self._items: dict[str, QListWidgetItem] = {}
        for title, names in self._groups:
            self.groups.addTab(title.replace("&", "&&"))
            self._items |= {name: self._add(name) for name in names}
        self._filter()
        self.cards.setFocus()
        self.groups.currentChanged.connect(self.search.clear)
        self.groups.currentChanged.connect(self._filter)
        self.search.textChanged.connect(self._filter)
        self.cards.itemActivated.connect(self.accept)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        draw = partial(_draw, list(self._items), _PICTURE * self.devicePixelRatioF(), self.palette())
        drawing = tasks.start(draw, progress=self._show_picture)
        self.finished.connect(lambda: drawing.cancel())

    def accept(self) -> None:
        if self._open.isEnabled():
            self.chosen = self.cards.currentItem().data(_EXPERIMENT)
            super().accept()

    def _add(self, name: str) -> QListWidgetItem:
        title, sentence = describe("experiments", name)
        item = QListWidgetItem(title, self.cards)
        item.setData(_EXPERIMENT, name)
        item.setData(_SENTENCE, sentence)
        item.setToolTip(tooltip(f"{sentence}\nIn commands and files, it is called {name}."))
        return item

    def _filter(self) -> None:
        words, group = self.search.text().casefold().split(), self._groups[self.groups.currentIndex()][1]
        for name, item in self._items.items():
            text = f"{name} {item.text()} {item.data(_SENTENCE)}".casefold()
            item.setHidden(not all(word in text for word in words) if words else name not in group)
        shown = [item for item in self._items.values() if not item.isHidden()]
        self._open.setEnabled(bool(shown))
        if shown:
            self.cards.setCurrentItem(shown[0])

    def _show_picture(self, drawn: tuple[str, QImage]) -> None:
        self._items[drawn[0]].setData(Qt.ItemDataRole.DecorationRole, drawn[1])


def _draw(names: list[str], size: QSize, palette: QPalette, task: Task) -> None:
    for name in names:
        task.check()
        # A world may need a package that is not installed.
        with suppress(InputError):
            world = load_experiment(name).domain
            task.report((name, views_of(world.kind).picture(world, size, palette)))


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

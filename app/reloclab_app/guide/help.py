"""The help window: the pages in the resources, and the shortcuts as the menus have them."""

from collections.abc import Iterable, Iterator, Mapping

from PySide6.QtGui import QAction, QKeySequence, QTextCursor, QTextTable
from PySide6.QtWidgets import QDialog, QHBoxLayout, QListWidget, QMenu, QTextBrowser, QWidget

from reloclab_resources import ROOT

SHORTCUTS = "Shortcuts"


def shortcuts_page(groups: Mapping[str, Iterable[object]]) -> str:
    """A table for each group of menu or toolbar entries."""
    lines = [f"# {SHORTCUTS}", "", "Tab and Shift+Tab move between controls, and Alt opens the menus."]
    for title, entries in groups.items():
        lines += ["", f"## {title}", "", "| Keys | Does |", "|---|---|"]
        for action in dict.fromkeys(_actions(entries)):
            if keys := action.shortcut().toString(QKeySequence.SequenceFormat.NativeText):
                lines.append(f"| {_literally(keys)} | {_literally(action.iconText().rstrip('…'))} |")
    return "\n".join(lines)


def _literally(text: str) -> str:
    """An entry may be named after a user's tile."""
    return "".join(letter if letter.isalnum() or letter == " " else f"&#{ord(letter)};" for letter in text)


def _actions(entries: Iterable[object]) -> Iterator[QAction]:
    for entry in entries:
        if isinstance(entry, QMenu):
            yield from _actions(entry.actions())
        elif isinstance(entry, QAction):
            menu = QMenu.menuInAction(entry)
            yield from _actions([menu]) if menu else [entry]


class HelpWindow(QDialog):
    def __init__(self, parent: QWidget, shortcuts: str) -> None:
        super().__init__(parent)
        self.setWindowTitle("Relocation Lab help")
        texts = [path.read_text(encoding="utf-8") for path in sorted((ROOT / "help").glob("*.md"))]
        self._pages = {text.partition("\n")[0].removeprefix("# "): text for text in (*texts, shortcuts)}
        self.topics = QListWidget()
        self.topics.setAccessibleName("Topics")
        self.topics.setObjectName("topics")
        self.topics.addItems(list(self._pages))
        self.topics.setFixedWidth(self.topics.sizeHintForColumn(0) + 40)
        self.topics.currentTextChanged.connect(self._display)
        self.page = QTextBrowser()
        self.page.setAccessibleName("Help page")
        self.page.document().setDocumentMargin(18)
        layout = QHBoxLayout(self)
        layout.addWidget(self.topics)
        layout.addWidget(self.page, 1)
        self.resize(880, 620)

    def show_topic(self, title: str) -> None:
        self.topics.setCurrentRow(list(self._pages).index(title))
        self.show()

    def _display(self, title: str) -> None:
        self.page.setMarkdown(self._pages[title])
        # Qt sets Markdown tightly, and boxes its tables.
        block = self.page.document().begin()
        while block.isValid():
            cursor, style = QTextCursor(block), block.blockFormat()
            if not cursor.currentTable():
                style.setLineHeight(120, style.LineHeightTypes.ProportionalHeight.value)
                style.setTopMargin(16 if style.headingLevel() > 1 else 4)
                style.setBottomMargin(6)
                cursor.setBlockFormat(style)
            block = block.next()
        for table in self.page.document().rootFrame().childFrames():
            if isinstance(table, QTextTable):
                look = table.format()
                look.setBorder(0)
                look.setCellPadding(3)
                look.setCellSpacing(3)
                table.setFormat(look)

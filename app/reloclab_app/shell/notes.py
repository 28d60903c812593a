"""The notes panel: Markdown to read, and to add answers to."""

from PySide6.QtCore import QSize, Qt, QUrl
from PySide6.QtGui import QImage, QTextCursor, QTextDocument
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPlainTextEdit, QStackedLayout, QTextBrowser, QVBoxLayout

from reloclab.experiments.watching.lessons import LONGEST_NOTES
from reloclab_app.model.lab import Lab
from reloclab_app.widgets.actions import make_action
from reloclab_app.widgets.small import Elided, button_for

_INVITATION = "Notes are saved with the lesson. Press Edit to write some, in Markdown."


class _Reader(QTextBrowser):
    """It follows no link, shows no HTML and loads no picture."""

    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.setPlaceholderText(_INVITATION)
        self.document().setDocumentMargin(10)
        self.document().setIndentWidth(20)

    def loadResource(self, kind: int, name: QUrl | str) -> QImage:
        # Given nothing, Qt would go on to look for the file itself.
        blank = QImage(1, 1, QImage.Format.Format_ARGB32)
        blank.fill(Qt.GlobalColor.transparent)
        return blank

    def show_markdown(self, text: str) -> None:
        feature = QTextDocument.MarkdownFeature
        self.document().setMarkdown(text, feature.MarkdownDialectGitHub | feature.MarkdownNoHTML)


class NotesPanel(QFrame):
    def __init__(self, lab: Lab) -> None:
        super().__init__()
        self.setObjectName("notes")
        self.setProperty("role", "panel")
        self._lab = lab
        self.reader, self.editor = _Reader(), QPlainTextEdit(tabChangesFocus=True)
        self.editing = make_action(self, "Edit", self._set_editing, "pencil-outline", "", "Edit the notes", True)
        self.editing.setObjectName("edit_notes")
        top = QHBoxLayout()
        top.setContentsMargins(10, 4, 6, 4)
        top.addWidget(Elided("Notes", "heading"), 1)
        top.addWidget(button_for(self.editing))
        self._faces = QStackedLayout()
        for face in (self.reader, self.editor):
            face.setAccessibleName("Notes")
            face.setFrameShape(QFrame.Shape.NoFrame)
            self._faces.addWidget(face)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addLayout(top)
        column.addLayout(self._faces, 1)
        self.setMinimumWidth(200)
        self.editor.textChanged.connect(self._take_text)
        lab.opened.connect(self._show_afresh)
        self._show_afresh()

    def sizeHint(self) -> QSize:
        return QSize(280, 400)

    def _show_afresh(self) -> None:
        self.editor.blockSignals(True)
        self.editor.setPlainText(self._lab.notes)
        self.editor.blockSignals(False)
        self.editing.setChecked(False)
        self._set_editing(False)

    def _set_editing(self, editing: bool) -> None:
        self._faces.setCurrentWidget(self.editor if editing else self.reader)
        self.editing.setText("Done" if editing else "Edit")
        if editing:
            self.editor.moveCursor(QTextCursor.MoveOperation.End)
            self.editor.setFocus()
        else:
            self.reader.show_markdown(self._lab.notes)

    def _take_text(self) -> None:
        text = self.editor.toPlainText()
        if len(text) > LONGEST_NOTES:
            self._lab.say(f"Notes can be saved only up to {LONGEST_NOTES:,} characters, and these have {len(text):,}.")
        self._lab.set_notes(text)

"""Messages, questions and file choosers."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from reloclab.errors import InputError
from reloclab_app.services import preferences
from reloclab_app.widgets import theme

PRODUCT = "Relocation Lab"


def message_box(parent: QWidget | None, text: str, icon: str, colour: theme.IconColour) -> QMessageBox:
    box = QMessageBox(parent)
    box.setWindowTitle(PRODUCT)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    box.setText(text)
    box.setIconPixmap(theme.icon(icon, colour).pixmap(40))
    return box


def show_error(parent: QWidget | None, error: Exception | str) -> None:
    if isinstance(error, OSError) and error.filename:
        error = f"{error.filename}: {error.strerror}"
    box = message_box(parent, str(error), "alert-circle-outline", "danger")
    box.exec()
    box.deleteLater()


@contextmanager
def reporting(parent: QWidget | None) -> Iterator[None]:
    """Show bad input, or a file that cannot be used, in a dialog."""
    try:
        yield
    except (InputError, OSError) as error:
        show_error(parent, error)


def ask(parent: QWidget | None, text: str, answers: Sequence[str]) -> str:
    """The answer chosen. Enter gives the first, and Esc the last."""
    box = message_box(parent, text, "help-circle-outline", "accent")
    role = QMessageBox.ButtonRole
    buttons = [box.addButton(answer, role.RejectRole if answer == answers[-1] else role.YesRole) for answer in answers]
    box.setDefaultButton(buttons[0])
    box.setEscapeButton(buttons[-1])
    box.exec()
    box.deleteLater()
    return next(
        (answer for answer, button in zip(answers, buttons, strict=True) if button is box.clickedButton()), answers[-1]
    )


def choose_file(parent: QWidget | None, title: str, filters: str = "") -> Path | None:
    dialog = _file_dialog(parent, title, filters)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    return _chosen(dialog)


def choose_files(parent: QWidget | None, title: str, filters: str = "") -> list[Path]:
    dialog = _file_dialog(parent, title, filters)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFiles)
    return [Path(name) for name in dialog.selectedFiles()] if _chosen(dialog) else []


def choose_folder(parent: QWidget | None, title: str) -> Path | None:
    dialog = _file_dialog(parent, title, "")
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    return _chosen(dialog)


def choose_save(parent: QWidget | None, title: str, suggested_name: str, filters: str = "") -> Path | None:
    """A name typed without a suffix gets that of the chosen filter, before the question about overwriting."""
    dialog = _file_dialog(parent, title, filters)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(Path(suggested_name).suffix)
    dialog.filterSelected.connect(
        lambda name: dialog.setDefaultSuffix(name.partition("*.")[2].strip(")").split(" ")[0])
    )
    dialog.selectFile(suggested_name)
    return _chosen(dialog)


def _file_dialog(parent: QWidget | None, title: str, filters: str) -> QFileDialog:
    return QFileDialog(parent, title, preferences.recall("folder", str(Path.home())), filters)


def _chosen(dialog: QFileDialog) -> Path | None:
    path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    if path:
        preferences.remember("folder", str(path.parent))
    return path

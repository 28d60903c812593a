"""Keeping a copy of what is open, and carrying on from one at the next launch."""

import logging
from contextlib import suppress
from dataclasses import replace

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QWidget

from reloclab.errors import InputError
from reloclab_app.model import recovery
from reloclab_app.model.lab import Lab
from reloclab_app.model.recovery import OpenWork
from reloclab_app.services.tasks import Tasks
from reloclab_app.shell.opening import Opener
from reloclab_app.shell.saving import Saver
from reloclab_app.widgets.dialogs import ask, reporting

_PAUSE_MILLISECONDS = 1500
_KEPT_RUN_BYTES = 20 * 2**20
"""A larger run would hold up Quit. It starts again from its seed."""


class Keeper(QObject):
    def __init__(self, lab: Lab, saver: Saver, opener: Opener, window: QWidget) -> None:
        super().__init__(window)
        self._lab, self._saver, self._opener, self._window = lab, saver, opener, window
        self.tasks = Tasks(self)
        self._backup = recovery.Backup()
        self._timer = QTimer(self, singleShot=True, interval=_PAUSE_MILLISECONDS)
        self._timer.timeout.connect(self._keep_in_background)
        lab.unsaved_changed.connect(self._plan)
        lab.renamed.connect(self._plan)

    def carry_on(self) -> None:
        """Open what the last window had open, or its file if that has been written since."""
        for copy in recovery.clean_copies()[:1]:
            # A copy that cannot be read, perhaps for want of a plugin, is no reason to greet the user with an error.
            with suppress(InputError, OSError):
                work = recovery.read(copy)
                self._lab.open(*work)
                if work.path and recovery.is_outdated(copy, work.path):
                    self._opener.open_path(work.path)

    def offer_recovery(self) -> bool:
        for copy in recovery.unsaved_copies():
            question = f"Relocation Lab stopped while “{recovery.name_of(copy)}” had unsaved changes. Recover them?"
            answer = ask(self._window, question, ["Recover", "Discard", "Later"])
            if answer == "Discard":
                recovery.discard(copy)
            elif answer == "Recover":
                with reporting(self._window):
                    work = recovery.read(copy)
                    if self._lab.open(*work):
                        self._backup.write(work)
                        recovery.discard(copy)
                        return True
        return False

    def keep_now(self, with_run: bool = True) -> None:
        """For a logout, or after an unexpected error."""
        self.tasks.cancel()
        try:
            self._backup.write(self._work(with_run))
        except (InputError, OSError):
            logging.getLogger("reloclab").exception("The work could not be kept.")

    def leave(self) -> None:
        """The window is closing, and whatever is still unsaved has been discarded."""
        self._timer.stop()
        self.tasks.cancel()
        with suppress(InputError, OSError):
            lab, discarded = self._lab, self._lab.unsaved
            self._backup.clear()
            work = self._work(with_run=not discarded)._replace(unsaved=())
            if not discarded:
                self._backup.write(work)
            elif saved := lab.last_saved():
                self._backup.write(work._replace(lesson=replace(saved, view=work.lesson.view)))
            for older in recovery.clean_copies():
                recovery.discard(older)

    def shut_down(self) -> None:
        self._timer.stop()
        self.tasks.shut_down()
        self._backup.release()

    def _work(self, with_run: bool) -> OpenWork:
        lab, lesson = self._lab, self._saver.lesson(_KEPT_RUN_BYTES * with_run)
        lesson = replace(lesson, run=lesson.run or lab.saved_run)
        unsaved = [piece for piece in lab.unsaved if piece != "run" or lesson.run]
        return OpenWork(lesson, lab.name, lab.path, unsaved, lab.results_folder)

    def _plan(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _keep_in_background(self) -> None:
        work = self._work(with_run=False)

        def failed(error: Exception) -> None:
            if work.unsaved:
                self._lab.say(f"No recovery copy could be kept: {error}")

        self.tasks.start(lambda task: self._backup.write(work, task.stop), failed=failed, key="backup")

"""Saving the run, and exporting its tables and pictures."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QImage, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from reloclab.experiments.watching import run_tables
from reloclab.experiments.watching.race import Race
from reloclab.experiments.watching.savedrun import save_race
from reloclab_app.watch.heading import method_title
from reloclab_app.watch.pictures import CLIP_SECONDS, Clip, captioned, write_gif, write_png
from reloclab_app.widgets import theme
from reloclab_app.widgets.actions import make_action
from reloclab_app.widgets.dialogs import ask, choose_save

if TYPE_CHECKING:
    from reloclab_app.watch.workspace import WatchWorkspace

_CSV = "CSV table (*.csv)"


class Exports(QObject):
    def __init__(self, watch: "WatchWorkspace") -> None:
        super().__init__(watch)
        self._watch = watch
        self.clip = Clip(lambda: self._caption(watch.stage.picture()))
        self.clip.ended.connect(self._write_clip)
        self._clip_path = Path()
        self.kept = 0, 0
        """The run's numbers of actions and of marks when it was started, opened or last saved."""
        self.save_run = make_action(
            self, "&Save run…", self._save_run, "content-save-outline", QKeySequence.StandardKey.Save
        )
        self.save_run.setObjectName("save_run")
        self.menu = QMenu("&Export", watch)
        self.menu.setObjectName("export")
        self.menu.setIcon(theme.icon("tray-arrow-up"))
        for text, name, write in (
            ("Learning &curve", "curve", run_tables.write_curves),
            ("Step &trace with ρ", "steps", run_tables.write_steps),
            ("&Q-table", "q", run_tables.write_q_table),
        ):
            self._add(self.menu, f"{text} as CSV…", partial(self._write, name, ".csv", _CSV, write))
        self._add(self.menu, "&Episode's trajectory as CSV…", self._write_episode)
        self.menu.addSeparator()
        pictures = self.menu.addMenu("&Picture as PNG")
        self._add(pictures, "&World…", partial(self._write_picture, "world", None))
        views: dict[str, QWidget] = {"Learning curve": watch.plots.curve, "Training return": watch.plots.training}
        views |= {
            "ε and α": watch.plots.rates,
            "ρ trace": watch.plots.rho,
            "This step": watch.story,
            "Everything": watch,
        }
        self._pictures = {
            self._add(pictures, f"{text}…", partial(self._write_picture, view.objectName() or "watch", view)): view
            for text, view in views.items()
        }
        self._record = self._add(self.menu, "", self._toggle_clip)
        self._record.setObjectName("record_clip")
        self.menu.aboutToShow.connect(self._refresh)
        self._refresh()

    def can_let_go(self) -> bool:
        """Offer to save a modified run, which no seed can bring back. False if the user wants to stay."""
        frame, trainer = self._watch.frame, self._watch.trainer
        if not (frame and trainer and frame.marks) or self.kept == (frame.runs[0].actions, len(frame.marks)):
            return True
        question = "The run in Watch was modified on the way, so its seed cannot replay it. Save it?"
        answer = ask(self._watch, question, ["Save", "Discard", "Cancel"])
        if answer != "Save":
            return answer == "Discard"
        before = self.kept
        self._save_run()
        trainer.finish()
        return self.kept != before

    def _add(self, menu: QMenu, text: str, slot: Callable[[], object]) -> QAction:
        action = make_action(self, text, slot)
        menu.addAction(action)
        return action

    def _refresh(self) -> None:
        self._record.setText("Stop recording the &clip" if self.clip.recording else "Record a c&lip as GIF…")
        for action, view in self._pictures.items():
            action.setEnabled(not view.isHidden())

    def _choose(self, name: str, suffix: str, filters: str) -> Path | None:
        if self._watch.trainer is None or self._watch.frame is None:
            self._watch.lab.say("There is no run to save yet.")
            return None
        stem = "".join(letter if letter.isalnum() else "-" for letter in f"{self._watch.lab.name} {name}")
        return choose_save(self._watch, "Save as", stem + suffix, filters)

    def _save_run(self) -> None:
        def save(race: Race, path: Path) -> None:
            save_race(race, path)
            self.kept = race.watched.actions, len(race.marks)

        self._write("run", ".npz", "Saved run (*.npz)", save)

    def _write(self, name: str, suffix: str, filters: str, write: Callable[[Race, Path], object]) -> None:
        watch = self._watch
        if (path := self._choose(name, suffix, filters)) and watch.trainer:
            watch.trainer.send(
                lambda pacer: write(pacer.race, path), partial(self._saved, path), f"Saving {path.name}…"
            )

    def _write_episode(self) -> None:
        frame = self._watch.frame
        shown = self._watch.stage.shown_episode() or (frame.runs[0].greedy if frame else None)
        self._write("episode", ".csv", _CSV, lambda race, path: run_tables.write_episode(race, path, shown))

    def _write_picture(self, name: str, view: QWidget | None) -> None:
        # Taken first, since training goes on behind the dialog.
        picture = self._caption(view.grab().toImage() if view else self._watch.stage.picture())
        if path := self._choose(name, ".png", "PNG picture (*.png)"):
            self._watch.tasks.start(lambda task: write_png(picture, path), lambda _: self._saved(path))

    def _toggle_clip(self) -> None:
        if self.clip.recording:
            self.clip.stop()
        elif path := self._choose("clip", ".gif", "GIF clip (*.gif)"):
            self._clip_path = path
            self.clip.start()
            self._watch.controls.start()
            self._watch.lab.say(f"Recording for {CLIP_SECONDS} seconds. Export has an entry that stops it sooner.")

    def _write_clip(self, pictures: list[tuple[float, QImage]]) -> None:
        path = self._clip_path
        self._watch.tasks.start(lambda task: write_gif(pictures, path), lambda _: self._saved(path))

    def _saved(self, path: Path) -> None:
        self._watch.lab.say(f"Saved {path.name}.")

    def _caption(self, picture: QImage) -> QImage:
        """A picture says which run it shows, and whether that was modified."""
        frame, session = self._watch.frame, self._watch.session
        if frame is None:
            return picture
        run = frame.runs[0]
        parts = [f"modified at step {frame.marks[0][0]:,.0f}"] if frame.marks else []
        parts += [" against ".join(method_title(each.condition.method) for each in frame.runs)]
        parts += [f"seed {run.condition.seed}, run {session.number}", f"step {run.clock:,.0f}"]
        return captioned(picture, " · ".join(parts))

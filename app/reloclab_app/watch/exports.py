"""Exporting the run's tables and pictures."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Protocol

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QImage
from PySide6.QtWidgets import QMenu, QWidget

from reloclab.engine.condition import Condition
from reloclab.experiments.watching import run_tables
from reloclab.experiments.watching.race import Race
from reloclab_app.services.names import file_stem
from reloclab_app.services.tasks import Task, Tasks
from reloclab_app.watch.controls import Controls
from reloclab_app.watch.pictures import CLIP_SECONDS, Clip, captioned, write_gif
from reloclab_app.watch.range_dialog import RangeDialog
from reloclab_app.watch.session import Session
from reloclab_app.watch.trainer import Trainer
from reloclab_app.widgets import theme
from reloclab_app.widgets.actions import make_action
from reloclab_app.widgets.dialogs import choose_save
from reloclab_app.widgets.png import write_png
from reloclab_app.worlds.frames import Frame
from reloclab_app.worlds.stage import Stage

_CSV = "CSV table (*.csv)"


class Watched(Protocol):
    """What is on show."""

    session: Session
    controls: Controls
    stage: Stage
    trainer: Trainer | None
    frame: Frame | None


class Exports(QObject):
    def __init__(self, parent: QWidget, watch: Watched, views: Mapping[str, QWidget]) -> None:
        """`views` can be saved as pictures."""
        super().__init__(parent)
        self._parent, self._watch, self._lab = parent, watch, watch.session.lab
        self.tasks = Tasks(self)
        self.clip = Clip(lambda: self._caption(watch.stage.picture()))
        self.clip.ended.connect(self._write_clip)
        self._clip_path = Path()
        self.menu = QMenu("&Export", parent)
        self.menu.setObjectName("export")
        self.menu.setIcon(theme.icon("tray-arrow-up"))
        add = partial(self._add, self.menu)
        add("Learning &curve as CSV…", partial(self._write, "curve", run_tables.write_curves))
        self._episodes = add("E&ach episode as CSV…", partial(self._write, "episodes", run_tables.write_episodes))
        add("Step &trace as CSV…", self._write_trace)
        self._stop_trace = add("&Stop writing the step trace", partial(self.tasks.cancel, "trace"))
        add("&Q-table as CSV…", partial(self._write, "q", run_tables.write_q_table))
        add("&Episode's trajectory as CSV…", self._write_episode)
        self.menu.addSeparator()
        pictures = self.menu.addMenu("&Picture as PNG")
        self._add(pictures, "&World…", partial(self._write_picture, "world", None))
        self._pictures = {
            self._add(pictures, f"{text}…", partial(self._write_picture, view.objectName() or "watch", view)): view
            for text, view in views.items()
        }
        self._record = add("", self._toggle_clip)
        self._record.setObjectName("record_clip")
        self.menu.aboutToShow.connect(self._refresh)
        self._refresh()

    def _add(self, menu: QMenu, text: str, slot: Callable[[], object]) -> QAction:
        action = make_action(self, text, slot)
        menu.addAction(action)
        return action

    def _refresh(self) -> None:
        self._record.setText("Stop recording the &clip" if self.clip.recording else "Record a c&lip as GIF…")
        self._episodes.setVisible(self._watch.session.experiment.episodes is not None)
        self._stop_trace.setVisible(self.tasks.is_running("trace"))
        for action, view in self._pictures.items():
            action.setVisible(not view.isHidden())

    def _choose(self, name: str, suffix: str, filters: str) -> Path | None:
        if self._watch.trainer is None or self._watch.frame is None:
            self._lab.say("There is no run to export yet.")
            return None
        return choose_save(self._parent, "Save as", f"{file_stem(self._lab.name)} {name}{suffix}", filters)

    def _write(self, name: str, write: Callable[[Race, Path], object]) -> None:
        if (path := self._choose(name, ".csv", _CSV)) and (trainer := self._watch.trainer):
            trainer.send(lambda pacer: write(pacer.race, path), partial(self._saved, path), f"Saving {path.name}…")

    def _write_trace(self) -> None:
        trainer = self._watch.trainer if self._watch.frame else None
        if not (trainer and (trace := trainer.ask(run_tables.StepTrace)) and trace.available):
            self._lab.say("The run has taken no step yet.")
            return
        latest = range(max(trace.latest.start, trace.available.start), trace.latest.stop)
        dialog = RangeDialog(self._parent, trace.available, latest or trace.available)
        if dialog.exec() and (path := self._choose("steps", ".csv", _CSV)):
            actions = dialog.chosen
            self._start(lambda task: trace.write(path, actions, task.stop.is_set), path, "trace")
        dialog.deleteLater()

    def _write_episode(self) -> None:
        frame = self._watch.frame
        shown = self._watch.stage.shown_episode() or (frame.runs[0].greedy if frame else None)
        self._write("episode", lambda race, path: run_tables.write_episode(race, path, shown))

    def _write_picture(self, name: str, view: QWidget | None) -> None:
        # Taken first, since training goes on behind the dialog.
        picture = self._caption(view.grab().toImage() if view else self._watch.stage.picture())
        if path := self._choose(name, ".png", "PNG picture (*.png)"):
            self._start(lambda task: write_png(picture, path), path)

    def _toggle_clip(self) -> None:
        if self.clip.recording:
            self.clip.stop()
        elif path := self._choose("clip", ".gif", "GIF clip (*.gif)"):
            self._clip_path = path
            self.clip.start()
            self._watch.controls.start()
            self._lab.say(f"Recording for {CLIP_SECONDS} seconds. Export has an entry that stops it sooner.")

    def _write_clip(self, pictures: list[tuple[float, QImage]]) -> None:
        path = self._clip_path
        self._start(lambda task: write_gif(pictures, path), path)

    def _start(self, write: Callable[[Task], object], path: Path, sort: str = "") -> None:
        self._lab.say(f"Saving {path.name}…")
        self.tasks.start(write, lambda _: self._saved(path), key=sort or None, alone=False)

    def _saved(self, path: Path) -> None:
        self._lab.say(f"Saved {path.name}.")

    def _caption(self, picture: QImage) -> QImage:
        """A picture says which run it shows, and whether that was modified."""
        frame, session = self._watch.frame, self._watch.session
        if frame is None:
            return picture
        run = frame.runs[0]
        parts = [f"modified at step {frame.marks[0][0]:,.0f}"] if frame.marks else []
        parts += [" against ".join(_title(each.condition) for each in frame.runs)]
        parts += [f"seed {run.condition.seed}, run {session.number}", f"step {run.clock:,.0f}"]
        return captioned(picture, " · ".join(parts))


def _title(condition: Condition) -> str:
    method = condition.effective_method
    return f"{method.name} ({method.reading_name} reading)" if method.relocates else method.name

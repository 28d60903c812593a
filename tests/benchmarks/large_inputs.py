"""How long the window takes, and for how long it stalls, on large inputs. It needs a display, such as Xvfb.

Arguments name the cases to run. With none, all of them run.
"""

import math
import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt, QTimer
from waiting import until, wait

from reloclab.experiments.experimentfile import save_experiment

sys.path.insert(0, str(Path(__file__).parents[1]))

from driving import Dialogs, User, focus
from map_driving import Mapper
from reloclab.domains.grid.kinds import MAX_KINDS, TileKind
from reloclab.domains.grid.ready_made import ready_made
from reloclab.domains.grid.tiles import Tile
from reloclab.domains.grid.world import GridWorld
from reloclab.domains.registry import save_world
from reloclab.domains.tables.world import TableWorld
from reloclab.experiments.proposal import propose_experiment
from reloclab.experiments.watching.lessons import LONGEST_NOTES, Lesson, save_lesson
from reloclab_app.services.tasks import Tasks
from reloclab_app.shell import application
from stalls import StallFinder

RANDOM = np.random.default_rng(7)


class Stopwatch:
    def __init__(self, window, folder):
        self.window, self.lab, self.folder = window, window.lab, folder

    def __call__(self, title, act, finished=None):
        """By default it has finished when no job is left."""
        start, timer = time.perf_counter(), QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer)
        with StallFinder(0.1) as stalls:
            timer.timeout.connect(lambda: stalls.beat(title))
            timer.start()
            act()
            wait(0.02 if finished else 0.45)
            until(finished or (lambda: not any(tasks.busy for tasks in self.window.findChildren(Tasks))))
            stalls.beat(title)
            timer.stop()
        worst = max(stalls.found, default=None)
        stall = f"{worst.seconds:7.2f}{worst.own_seconds:7.2f}  {worst.place}" if worst else ""
        print(f"  {title:34}{time.perf_counter() - start:7.2f}{stall}")

    def open(self, path):
        self("open", lambda: self.window.open_path(path))
        assert self.lab.path == path

    def open_world(self, world):
        self.window.show_workspace("map")
        save_world(world, path := self.folder / "world.toml")
        self.open(path)

    def show(self, name):
        self(f"show {name}", lambda: self.window.show_workspace(name))
        return self.window.pages.shown

    def train(self):
        watch = self.show("watch")
        assert watch.frame, watch.notice.text.text()
        watch.controls.speed.set_speed(math.inf)
        self("train for two seconds", lambda: (watch.controls.start(), wait(2), watch.controls.pause()))
        self("change α", lambda: self.lab.change("α", learner=self.lab.experiment.learner.changed(alpha=0.3)))
        return watch

    def paint(self):
        mapper = Mapper(self.window, User())
        self("paint", lambda: (mapper.press("B", "2"), mapper.drag((2, 3), (4, 3))), lambda: True)
        self("undo", lambda: mapper.press("Ctrl+Z"), lambda: True)
        return mapper

    def save_and_reopen(self):
        self.lab.rename("lesson", path := self.folder / "lesson.reloclab")
        self("save", self.window.saver.save)
        self.open(path)


def scattered(side, kinds, share):
    tiles = np.where(RANDOM.random((side, side)) < share, RANDOM.integers(len(kinds), size=(side, side)) + len(Tile), 0)
    tiles[0, 0], tiles[-1, -1] = Tile.START, Tile.GOAL_A
    return GridWorld(tiles.astype(np.uint8), kinds=tuple(kinds))


def own_tiles(timed):
    kinds = [TileKind(symbol="m", reward=-3), TileKind(symbol="i", slip_probability=0.3), *ready_made()["Cliff"]]
    timed.open_world(scattered(1024, [*kinds, TileKind(symbol="w", push=(1, 0))], 0.03))
    mapper = timed.paint()
    timed("choose a kind", lambda: mapper.press("7"), lambda: True)
    inspector = mapper.grid.kinds.inspector
    timed("change its reward", lambda: mapper.user.enter(inspector.field("reward"), -4), lambda: True)
    timed("rotate", lambda: mapper.press("Z"), lambda: True)
    timed.train()
    timed.save_and_reopen()
    timed.show("study")


def many_kinds(timed):
    kinds = [TileKind(symbol=chr(0x4E00 + number), reward=-1 - number / 50) for number in range(MAX_KINDS)]
    timed.open_world(scattered(200, kinds, 0.5))
    mapper = timed.paint()
    timed("choose a kind", lambda: mapper.press("7"))
    timed("change its reward", lambda: mapper.user.enter(mapper.grid.kinds.inspector.field("reward"), -4))
    timed("zoom in", lambda: mapper.canvas.zoom_by(12))
    timed.train()


def boxes(timed):
    rows = [["."] * 12 for _ in range(13)]
    for (x, y), symbol in {(0, 0): "S", (3, 5): "o", (7, 6): "o", (9, 2): "t", (2, 10): "t"}.items():
        rows[y][x] = symbol
    tile = {"o": {"box": True}, "t": {"box_target": True}}
    timed.open_world(world := GridWorld.from_text("\n".join(map("".join, rows)), tile=tile, slip_probability=0))
    print(f"  ({world.state_count:,} states)")
    timed.paint()
    timed.train()
    timed.show("map")
    timed("add a timed change", lambda: timed.lab.add_version(5000))
    timed.paint()
    timed.lab.follow_run(None)
    timed.show("watch")
    timed.show("study")
    timed("change the runs", lambda: timed.lab.change("Runs", runs=7))


def timed_changes(timed):
    timed.open_world(GridWorld.generated("caves", 1024, 1024, 3))
    mapper = Mapper(timed.window, User())
    mapper.grid.analysis.set_solving(False)
    for at in range(1, 20):
        timed.lab.add_version(1000 * at)
        mapper.drag((at * 40, 3), (at * 40, 300))
    timed("add a twentieth change", lambda: timed.lab.add_version(50_000))
    timed.paint()
    timed("show the next version", lambda: mapper.press("Ctrl+T"))
    timed("flip them all", lambda: mapper.press("X"))
    timed.train()
    timed.save_and_reopen()
    timed.show("study")
    timed("change the runs", lambda: timed.lab.change("Runs", runs=7))


def planning(timed):
    timed.open_world(GridWorld.generated("empty_room", 1024, 1024, 3))
    mapper = Mapper(timed.window, User())
    for title, key in {"open the planner": "D", "sweep": "N", "state": "M", "back": "Shift+N", "arrows": "W"}.items():
        timed(title, lambda key=key: mapper.press(key))
    timed("paint a policy", lambda: mapper.drag((10, 10), (700, 400)))
    timed("point at a tile", lambda: mapper.point_at((500, 500)))
    timed("play for two seconds", lambda: (mapper.press("G"), wait(2), mapper.press("G")))
    timed.save_and_reopen()


def table(timed):
    states, actions = 1500, 8
    chances = RANDOM.random((states, actions, states)) ** 40 * (RANDOM.random((states, actions, states)) < 0.2)
    chances /= chances.sum(axis=2, keepdims=True)
    world = TableWorld(chances, RANDOM.normal(size=(states, actions)), 0, gamma=0.9)
    save_experiment(propose_experiment(world), path := timed.folder / "table.toml")
    timed.open(path)
    form = timed.show("map").page.form
    timed("change γ", lambda: User().enter(form.field("gamma"), 0.8))
    timed("undo", timed.lab.history.undo)
    timed.train()
    timed.show("study")


def many_worlds(timed):
    (path := timed.folder / "worlds.toml").write_text(
        'format = 2\nruns = 2\nsteps = 2000\nworlds = [{generate = "caves", width = 30, height = 30, count = 200}]\n'
        '[domain]\nkind = "grid"\n[tune]\nalpha = [0.2, 0.5, 1.0]\nepsilon = [0.05, 0.2]\n'
        'worlds = [{generate = "caves", width = 30, height = 30, count = 5, seed = 999}]\n'
        '[[method]]\nname = "A"\n[[method]]\nname = "B"\nwhen = "in_trouble"\n[[method]]\nname = "C"\nwhen = "bored"\n'
    )
    timed.open(path)
    study = timed.window.pages.shown
    timed("change the runs", lambda: User().enter(study.setup.size_form.field("runs"), 3))
    timed("undo and redo", lambda: (timed.lab.history.undo(), timed.lab.history.redo()))
    timed("run", study.run)
    for page in (study.view.across, study.view.tuning, study.view.curves):
        timed(
            f"show the page {study.view.tabs.indexOf(page)}", lambda page=page: study.view.tabs.setCurrentWidget(page)
        )
    timed("show another world", lambda: User().pick(study.view.curves.world, study.view.curves.world.itemText(5)))
    timed.save_and_reopen()
    timed("open the built-in suite", lambda: timed.window.open_built_in("relocation-suite"))


def long_notes(timed):
    notes = "## A heading\n\nSome *words*, and a list:\n\n- one\n- two\n\n| a | b |\n|-|-|\n| 1 | 2 |\n\n" * 2000
    lesson = Lesson(propose_experiment(GridWorld.generated("caves", 60, 60, 1)), "Long", notes[: LONGEST_NOTES - 99])
    save_lesson(lesson, path := timed.folder / "long.reloclab")
    timed.open(path)
    timed("edit the notes", timed.window.notes.editing.trigger)
    timed("type", lambda: User().press("A", timed.window.notes.editor))
    timed("read them", timed.window.notes.editing.trigger)
    watch = timed.train()
    canvas = watch.stage.maps[0]
    watch.stage.painting.trigger()
    for stroke in range(200):
        User().click(canvas, canvas.view.centre(10 + stroke % 40, 20 + stroke // 40))
        until(lambda: not watch.tasks.busy)
    timed.save_and_reopen()


CASES = (own_tiles, many_kinds, boxes, timed_changes, planning, table, many_worlds, long_notes)

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["RELOCLAB_HOME"]:
        application.make_application()
        window = application.make_window()
        window.lab.guards.clear()
        window.show()
        dialogs = Dialogs()
        focus(window)
        print("Seconds until all jobs have ended; of a stall over 0.1 s; of the interface thread's CPU in that stall")
        try:
            for case in CASES:
                if case.__name__ in sys.argv or len(sys.argv) == 1:
                    print(case.__name__)
                    case(Stopwatch(window, Path(os.environ["RELOCLAB_HOME"])))
        finally:
            print(*dialogs.messages, sep="\n")
            window.shut_down()

"""Times the editor on maps of 1,024 × 1,024 tiles, from the mouse or key event to the redrawn window.

Run it with `python tests/benchmarks/editor.py`, under `xvfb-run` where there is no display. The exact solution's layers
are showing, as they do by default, and each edit interrupts the solver at work on the one before.
"""

import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PySide6.QtCore import QDeadlineTimer, QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

sys.path.insert(0, str(Path(__file__).parents[1]))

from driving import User, focus
from map_driving import Mapper
from reloclab.domains.grid.mapfile import save_map
from reloclab.domains.grid.tiles import MAX_SIDE
from reloclab.domains.grid.world import GridWorld
from reloclab.experiments.experimentfile import load_experiment
from reloclab_app.model.lab import Lab
from reloclab_app.shell.window import MainWindow
from reloclab_app.widgets import theme

KINDS = ("empty_room", "caves", "perfect_maze", "keys_and_doors")
REPEATS = 3
CANCELLED_AFTER_MS = (50, 400, 900, 1600)
TARGETS_MS = {"open": 1000, "stroke": 50, "fill": 50, "undo": 50, "redo": 50, "cancel": 1000}


def wait_until(condition):
    loop, timer = QEventLoop(), QTimer(interval=2)
    timer.timeout.connect(lambda: condition() and loop.quit())
    timer.start()
    loop.exec()


def timed(mapper, act):
    start = time.perf_counter(), time.thread_time()
    act()
    mapper.window.repaint()
    QApplication.processEvents()
    return 1000 * np.subtract((time.perf_counter(), time.thread_time()), start)


def cancel(mapper, pause):
    """Sets the solver going, and returns what stops it and waits for its thread."""
    analysis = mapper.grid.analysis
    analysis.set_solving(True)
    wait_until(lambda: analysis.tasks.busy)
    wait_until(QDeadlineTimer(pause).hasExpired)

    def act():
        analysis.tasks.cancel()
        wait_until(lambda: not analysis.tasks.busy)

    return act


def measure(mapper, path):
    def open_map():
        mapper.window.open_path(path)
        wait_until(lambda: mapper.lab.path == path)

    times = {"open": [timed(mapper, open_map)]}
    times["solved"] = [timed(mapper, lambda: wait_until(lambda: mapper.grid.analysis.up_to_date))]
    floor_y, floor_x = np.argwhere(mapper.document.tiles == 0).T
    for repeat in range(REPEATS):
        # The middle of a pixel may lie on the next tile, so look for one that is on floor.
        view = mapper.canvas.view
        cells = (view.cell_at(view.centre(x, y).toPoint().toPointF()) for x, y in zip(floor_x, floor_y, strict=True))
        floor = next(cell for cell in cells if view.contains(*cell) and not mapper.document.tiles[cell[::-1]])
        steps = [
            ("", mapper.press, "B", "2"),
            ("stroke", mapper.drag, (repeat, 0), (MAX_SIDE - 1, MAX_SIDE - 1)),
            ("", mapper.press, "Ctrl+Z", "F", "6"),
            ("", mapper.point_at, (-9, 0)),
            ("fill", mapper.drag, floor),
            ("undo", mapper.press, "Ctrl+Z"),
            ("redo", mapper.press, "Ctrl+Shift+Z"),
            ("", mapper.press, "Ctrl+Z"),
        ]
        for name, act, *arguments in steps:
            before, analysis = mapper.document.world, mapper.grid.analysis
            if name:
                wait_until(lambda analysis=analysis: analysis.tasks.busy or analysis.up_to_date)
                pause = QDeadlineTimer(150 * repeat)
                wait_until(pause.hasExpired)
            taken = timed(mapper, lambda act=act, arguments=arguments: act(*arguments))
            if name:
                assert mapper.document.world != before, f"{name} changed nothing"
                times.setdefault(name, []).append(taken)
    times["cancel"] = [timed(mapper, cancel(mapper, pause)) for pause in CANCELLED_AFTER_MS]
    times["save"] = [timed(mapper, lambda: save_map(mapper.lab.world, path))]
    return {name: np.max(taken, axis=0) for name, taken in times.items()}


def main(folder):
    os.environ["RELOCLAB_HOME"] = str(folder)
    theme.apply("light")
    window = MainWindow(Lab(load_experiment("room-25"), "room-25"))
    window.show()
    focus(window)
    # As at launch. Watch then hears of every edit.
    watch = window.show_workspace("watch")
    wait_until(lambda: not watch.tasks.busy)
    mapper = Mapper(window, User())
    wait_until(lambda: mapper.grid.analysis.up_to_date)
    results = []
    for kind in KINDS:
        save_map(GridWorld.generated(kind, MAX_SIDE, MAX_SIDE, seed=1), folder / f"{kind}.toml")
        results.append(measure(mapper, folder / f"{kind}.toml"))
    window.shut_down()
    print(f"{'worst, in ms':14}{''.join(f'{kind:>16}' for kind in KINDS)}{'target':>10}")
    for name in results[0]:
        cells = ("{:,.0f} ({:,.0f})".format(*times[name]) for times in results)
        print(f"{name:14}{''.join(f'{cell:>16}' for cell in cells)}{TARGETS_MS.get(name, ''):>10}")
    print("In brackets: the interface thread's own processor time.")


if __name__ == "__main__":
    application = QApplication([])
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))

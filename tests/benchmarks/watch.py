"""Watch on grids while training runs flat out. It needs a display of at least 1280×720, such as Xvfb.

An argument gives the minutes for which memory is followed (default 10, and 0 for none).
"""

import math
import os
import sys
import tempfile
import time

import numpy as np
import psutil
from bicycle import SECONDS, unwatched_speed
from PySide6.QtCore import Qt, QTimer
from waiting import until, wait

from reloclab.domains.grid.generators import generate
from reloclab.domains.grid.world import GridWorld
from reloclab.experiments.experimentfile import load_experiment
from reloclab_app.shell import application
from reloclab_app.worlds.grid.drawing.canvas import GridCanvas


def endless(domain, every, steps):
    maze = load_experiment("paper-maze")
    return maze.changed(domain=domain or maze.domain, steps=steps, test=maze.test.changed(every=every))


def measure(window, experiment, painted):
    """Frames a second, and the longest stall in ms from opening the world onwards, and the share of the speed."""
    watch, beats = window.show_workspace("watch"), [time.perf_counter()]
    timer = QTimer(interval=10, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: beats.append(time.perf_counter()))
    timer.start()
    window.lab.open_experiment(experiment, "benchmark")
    until(lambda: watch.frame and not watch.tasks.busy)
    watch.controls.speed.set_speed(math.inf)
    watch.controls.start()
    painted.clear()
    wait(SECONDS)
    frames, steps = painted.count(watch.stage.maps[0]), sum(run.clock for run in watch.frame.runs)
    assert not watch.frame.finished
    watch.controls.pause()
    until(lambda: not watch.tasks.busy)
    timer.stop()
    speed = steps / SECONDS
    return frames / SECONDS, 1000 * np.diff(beats).max(), speed, speed / unwatched_speed(watch.session.conditions)


def follow_memory(window, minutes):
    window.lab.open_experiment(endless(None, 10**6, 10**12), "benchmark")
    window.show_workspace("watch").controls.start()
    sizes = []
    for _ in range(10):
        wait(6 * minutes)
        sizes.append(psutil.Process().memory_info().rss / 1e6)
    print(f"Memory at each tenth of {minutes:g} minutes, MB:", *(f"{size:.0f}" for size in sizes))


def main(minutes):
    painted, paint = [], GridCanvas.paintEvent
    GridCanvas.paintEvent = lambda canvas, event: (painted.append(canvas), paint(canvas, event))[1]
    application.make_application()
    window = application.make_window()
    window.resize(1280, 720)
    window.show()
    window.guide.hide()
    watch = window.show_workspace("watch")
    until(lambda: watch.frame and not watch.tasks.busy)
    large = GridWorld(generate("empty_room", 1024, 1024, 0))
    cases = {
        "Maze, the paper's tests": endless(None, 500, 10**9),
        "Maze, hardly any tests": endless(None, 10**7, 10**11),
        "1,024², a test every 500,000 steps": endless(large, 500_000, 10**11),
    }
    print(f"{'':36}{'frames/s (30)':>15}{'stall, ms (100)':>17}{'M steps/s':>11}{'of unwatched (70%)':>20}")
    for name, experiment in cases.items():
        frames, stall, speed, share = measure(window, experiment, painted)
        print(f"{name:36}{frames:15.1f}{stall:17.0f}{speed / 1e6:11.1f}{share:20.0%}")
    GridCanvas.paintEvent = paint
    if minutes:
        follow_memory(window, minutes)
    window.shut_down()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["RELOCLAB_HOME"]:
        main(float(sys.argv[1]) if len(sys.argv) > 1 else 10)

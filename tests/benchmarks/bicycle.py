"""The Bicycle in Watch while training runs flat out. It needs a display of at least 1280×720, such as Xvfb."""

import math
import os
import tempfile
import time

import numpy as np
from PySide6.QtCore import Qt, QTimer
from waiting import until, wait

from reloclab.engine.run import Run
from reloclab_app.shell import application
from reloclab_app.worlds.bicycle.view.view import RideView

SECONDS = 6


def measure(watch, painted):
    """Frames a second, the longest stall in ms, and the charged steps a second of all the runs."""
    beats, timer = [time.perf_counter()], QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: beats.append(time.perf_counter()))
    timer.start()
    painted.clear()
    clock = sum(run.clock for run in watch.frame.runs)
    wait(SECONDS)
    timer.stop()
    steps = sum(run.clock for run in watch.frame.runs) - clock
    return painted.count(watch.stage.view) / SECONDS, 1000 * np.diff(beats).max(), steps / SECONDS


def unwatched_speed(conditions):
    runs = [Run(condition) for condition in conditions]
    started = time.perf_counter()
    while time.perf_counter() - started < SECONDS:
        for run in runs:
            run.advance(50_000)
    return sum(run.clock for run in runs) / (time.perf_counter() - started)


def main():
    painted, paint = [], RideView.paintEvent
    RideView.paintEvent = lambda view, event: (painted.append(view), paint(view, event))[1]
    application.make_application()
    window = application.make_window()
    window.resize(1280, 720)
    window.show()
    window.guide.hide()
    window.open_built_in("paper-bicycle")
    experiment = window.lab.experiment
    window.lab.set_experiment(experiment.changed(steps=10**9, test=experiment.test.changed(every=50_000)))
    watch = window.show_workspace("watch")
    stage = watch.stage
    until(lambda: watch.frame and stage.graphics.renderer and stage.showing.animated)
    rows = {"Before and after, from its start": measure(watch, painted)}
    watch.controls.speed.set_speed(math.inf)
    watch.controls.start()
    wait(0.5)
    rows["Flat out"] = measure(watch, painted)
    stage.controls.policy.trigger()
    until(lambda: stage.slice_panel.map.shown)
    rows["Flat out, with the policy slice"] = measure(watch, painted)
    stage.controls.policy.trigger()
    stage.controls.cameras["2D"].trigger()
    rows["Flat out, in 2D"] = measure(watch, painted)
    conditions = [run.condition for run in watch.frame.runs]
    window.shut_down()
    unwatched = unwatched_speed(conditions)
    print(f"{'':34}{'frames/s (25)':>15}{'stall, ms (100)':>17}{'of unwatched speed (70%)':>26}")
    for name, (frames, stall, speed) in rows.items():
        print(f"{name:34}{frames:15.1f}{stall:17.0f}{f'{speed / unwatched:.0%}' if speed else '':>26}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["RELOCLAB_HOME"]:
        main()

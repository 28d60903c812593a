"""The Bicycle's speed.

python tests/benchmarks/bicycle.py steps     a step on the oval against one on the straight lane, in CPU time
python tests/benchmarks/bicycle.py window    Watch on the oval; it needs a display of 1280×720, such as Xvfb
"""

import math
import os
import sys
import tempfile
import time

import numpy as np
from PySide6.QtCore import Qt, QTimer
from waiting import until, wait

from reloclab import Run, load_experiment, load_world
from reloclab.engine.group import Group
from reloclab_app.shell import application
from reloclab_app.worlds.bicycle.view.view import RideView

SECONDS = 6


def step_times(track):
    """In ns: training alone, training in a group, and testing."""
    paper = load_experiment("paper-bicycle").changed(domain=load_world(track))

    def timed(runs, steps, every, episodes=1):
        test = paper.test.changed(every=every, episodes=episodes)
        group = Group(paper.changed(steps=steps, test=test).conditions()[0], range(runs))
        started = time.thread_time()
        group.advance()
        return 1e9 * (time.thread_time() - started) / (runs * steps), group.runs[0].curve

    alone, grouped = timed(1, 200_000, 200_000)[0], timed(16, 100_000, 100_000)[0]
    both, curve = timed(1, 40_000, 1000, 300)
    return alone, grouped, (both - alone) * 40_000 / (300 * (curve["performance"] + 1).sum())


def compare_steps():
    straight, oval = np.min([[step_times(track) for track in ("straight", "oval")] for _ in range(15)], 0)
    print(f"{'ns a step':22}{'straight':>10}{'oval':>10}{'ratio':>10}")
    for name, ours, theirs in zip(("Training one run", "Training a group", "Testing"), straight, oval, strict=True):
        print(f"{name:22}{ours:10.1f}{theirs:10.1f}{theirs / ours:10.2f}")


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
    while time.perf_counter() - started < SECONDS / 2:
        for run in runs:
            run.advance(50_000)
    return sum(run.clock for run in runs) / (time.perf_counter() - started)


def watch_the_oval():
    painted, paint = [], RideView.paintEvent
    RideView.paintEvent = lambda view, event: (painted.append(view), paint(view, event))[1]
    application.make_application()
    window = application.make_window()
    window.resize(1280, 720)
    window.show()
    window.guide.hide()
    window.lab.guards.clear()

    def play(name, speed=None, **changes):
        window.lab.open_experiment(load_experiment(name).changed(domain=load_world("oval"), **changes), "oval")
        watch = window.show_workspace("watch")
        until(lambda: watch.frame and watch.stage.graphics.renderer)
        if speed:
            watch.controls.speed.set_speed(speed)
        watch.controls.start()
        until(lambda: watch.frame.runs[0].actions > 20_000)
        return watch

    rows = {"The quick rider, at its own pace": (*measure(play("quick-rider"), painted)[:2], 0)}
    watch = play("paper-bicycle", math.inf, steps=10**9, test={"every": 50_000})
    rows["A race, flat out"] = measure(watch, painted)
    watch.stage.controls.cameras["2D"].trigger()
    rows["The same in 2D"] = measure(watch, painted)
    conditions = [run.condition for run in watch.frame.runs]
    window.shut_down()
    unwatched = unwatched_speed(conditions)
    print(f"{'':34}{'frames/s':>10}{'stall, ms':>11}{'of unwatched speed':>20}")
    for name, (frames, stall, speed) in rows.items():
        print(f"{name:34}{frames:10.1f}{stall:11.0f}{f'{speed / unwatched:.0%}' if speed else '':>20}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["RELOCLAB_HOME"]:
        {"steps": compare_steps, "window": watch_the_oval}[sys.argv[-1] if sys.argv[1:] else "window"]()

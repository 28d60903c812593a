"""The Bicycle's speed.

python tests/benchmarks/bicycle.py steps     a step on tracks against one on the straight lane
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

from reloclab import Bicycle, Run, load_experiment, load_world
from reloclab.engine.group import Group
from reloclab_app.shell import application
from reloclab_app.worlds.bicycle.view.view import RideView

SECONDS = 6


def step_timer(world):
    """Each call gives the ns of a step: in training alone, in training in a group, and in tests."""
    paper = load_experiment("paper-bicycle").changed(domain=world, steps=10**8)
    training = paper.changed(test={"every": 10**8}).conditions()[0]
    alone, grouped = Group(training, range(1)), Group(training, range(16))
    tested = Run(paper.changed(steps=10**5, test={"every": 100, "episodes": 2000}).conditions()[0])

    def nanoseconds(runs, steps):
        started = time.perf_counter_ns()
        runs.advance(steps)
        return time.perf_counter_ns() - started

    return lambda: (
        nanoseconds(alone, 200_000) / 200_000,
        nanoseconds(grouped, 100_000) / (16 * 100_000),
        nanoseconds(tested, 100) / (2000 * (tested.curve["performance"][-1] + 1)),
    )


def compare_steps():
    """The lanes take turns, so that each meets the same load."""
    worlds = {name: load_world(name) for name in ("straight", "gentle-bend", "slalom", "oval")}
    worlds |= {name: Bicycle.from_table(recipe) for name, recipe in Bicycle.generators().items()}
    worlds["5,000 points"] = Bicycle(points=[(3 * math.sin(y / 15), y) for y in np.arange(5000) * 3.9])
    timers = [step_timer(world) for world in worlds.values()]
    times = np.array([[timer() for timer in timers] for _ in range(15)])
    print(f"{'ns a step (ratio)':20}{'one run':>14}{'in a group':>14}{'in tests':>14}")
    for name, medians, ratios in zip(worlds, np.median(times, 0), np.median(times / times[:, :1], 0), strict=True):
        print(f"{name:20}" + "".join(f"{ns:7.1f} ({ratio:.2f})" for ns, ratio in zip(medians, ratios, strict=True)))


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

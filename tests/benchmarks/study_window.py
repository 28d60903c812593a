"""Opening and redrawing large results in Study. It needs a display of at least 1280×720, such as Xvfb."""

import os
import tempfile
import time
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEventLoop, Qt, QTimer

from reloclab import load_experiment, run_experiment
from reloclab_app.shell import application
from reloclab_app.study.curve_picture import Landmarks

RUNS = 1400


def timed(act, finished):
    """The seconds until it has finished, and the longest stall of the window in ms."""
    beats, loop, timer = [time.perf_counter()], QEventLoop(), QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)

    def beat():
        beats.append(time.perf_counter())
        if finished():
            loop.quit()

    timer.timeout.connect(beat)
    act()
    timer.start()
    loop.exec()
    timer.stop()
    return beats[-1] - beats[0], 1000 * np.diff(beats).max()


def main(folder):
    # The paper's 4,000 checkpoints, on runs short enough to make 1,400 of them in seconds.
    room = load_experiment("room-25")
    test = room.test.changed(every=20, episodes=1, max_steps=100)
    experiment = room.changed(runs=RUNS // 2, methods=room.methods[:2], steps=80_000, test=test)
    sweep = {"mu": [0.1, 0.2, 0.3, 0.4], "nu": [0.1, 0.2, 0.3, 0.4, 0.5]}
    run_experiment(experiment.changed(runs=5, sweep=sweep), folder / "sweep")
    application.make_application()
    window = application.make_window()
    window.resize(1280, 720)
    window.show()
    window.lab.open_experiment(experiment, "benchmark")
    study = window.show_workspace("study")
    view, curves = study.view, study.view.curves
    timed(lambda: None, lambda: "to do" in study.setup.needs.text())

    def shown():
        return not study.job.running and view.summary and view.up_to_date

    def opening(path):
        study.show_studies([])
        return timed(lambda: window.open_path(path), shown)

    def redrawing():
        return timed(
            lambda: (curves.plot.show_curves(curves.plot.curves, 0, Landmarks()), curves.plot.grab()), lambda: True
        )

    rows = {f"Run {RUNS:,} runs, with live curves": timed(study.run, shown)}
    rows["Open them"] = opening(view.studies[0].folder)
    rows["Change the smoothing"] = timed(lambda: curves.smoothing.setValue(curves.smoothing.value() + 1), shown)
    rows["Redraw"] = redrawing()
    rows["Show single runs"] = timed(curves.singles.click, shown)
    rows["Redraw with single runs"] = redrawing()
    curves.singles.click()
    rows["Open a sweep of 21 curves"] = opening(folder / "sweep")
    rows["Redraw it"] = redrawing()
    window.shut_down()
    print(f"{'':36}{'seconds':>9}{'stall, ms (100)':>17}")
    for name, (seconds, stall) in rows.items():
        print(f"{name:36}{seconds:9.2f}{stall:17.0f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["RELOCLAB_HOME"]:
        main(Path(os.environ["RELOCLAB_HOME"]))

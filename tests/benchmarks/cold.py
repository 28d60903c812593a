"""A first launch from a checkout, with no kernel compiled. It needs a display, such as Xvfb, and takes some minutes.

With the argument `short`, it does not wait for the background compiler to finish.
"""

import os
import sys
import tempfile
import time
from contextlib import contextmanager, suppress

import psutil
from PySide6.QtCore import QProcess, Qt, QTimer
from waiting import until, wait

PLAYING_SECONDS = 20


@contextmanager
def timing(title):
    beats = [time.perf_counter()]
    timer = QTimer(interval=10, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: beats.append(time.perf_counter()))
    timer.start()
    yield
    timer.stop()
    stall = max(map(float.__sub__, beats[1:], beats))
    print(f"{title:48}{beats[-1] - beats[0]:7.1f} s, longest stall {1000 * stall:.0f} ms", flush=True)


def follow(preparer):
    """Until it ends. On Windows the work is done by a child of the process that was started."""
    process, most = psutil.Process(preparer.processId()), 0
    while preparer.state() != QProcess.ProcessState.NotRunning:
        with suppress(psutil.Error):
            most = max(most, sum(each.memory_info().rss for each in (process, *process.children(True))))
        wait(0.5)
    print(f"It took {os.times().children_user:.0f} s of CPU, and at most {most / 1e6:.0f} MB.")


def main(short):
    from reloclab.compiling.cache import cache_folder
    from reloclab_app.shell import application, preparing
    from reloclab_resources import built_in

    def take_a_step():
        watch = window.show_workspace("watch")
        until(lambda: watch.frame and not watch.tasks.busy)
        watch.controls.take_step()
        until(lambda: watch.frame.runs[0].clock)
        return watch

    preparer = preparing.Preparer(application.make_application())
    window = application.make_window()
    window.lab.guards.clear()
    window.resize(1280, 720)
    window.show()
    window.show_workspace("watch")
    with timing("The first step, which the window compiles"):
        watch = take_a_step()
    with timing("Playing while the rest compiles"):
        preparer.start_if_needed()
        watch.controls.start()
        wait(PLAYING_SECONDS)
    watch.controls.pause()
    if not short:
        follow(preparer)
        kernels = set(cache_folder().iterdir())
        for name, path in built_in("lessons").items():
            with timing(f"The first step of {name}"):
                window.open_path(path)
                take_a_step()
        print(f"The lessons compiled {len(set(cache_folder().iterdir()) - kernels)} more kernels.")
    preparer.shut_down()
    window.shut_down()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        # numba reads this as it is imported.
        os.environ |= {"RELOCLAB_HOME": home, "NUMBA_CACHE_DIR": home}
        main(sys.argv[1:] == ["short"])

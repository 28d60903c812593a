import os
import subprocess
import sys

import psutil

from reloclab_app.shell import preparing

ONE_LESSON = """
import sys
from dataclasses import replace
from pathlib import Path
from reloclab import GridWorld, Run, load_lesson
from reloclab.domains.grid.tiles import Tile
from reloclab_app.shell import application, preparing, rehearsal
from reloclab_resources import built_in

lesson = load_lesson(built_in("lessons")["09-relocation"])
rehearsal._lessons, rehearsal._every_algorithm = lambda: [lesson], lambda: lesson.experiment
preparing.stamp = lambda: Path(sys.argv[1])
rehearsal.rehearse()

from reloclab.compiling.cache import KernelCache
load, loaded = KernelCache.load_overload, []
KernelCache.load_overload = lambda *given: loaded.append(given[0]._kernel) or load(*given)
run = Run(lesson.experiment.conditions()[-1], watched=True)
run.advance(5000)
run.play()
tiles = run.domain.tiles.copy()
tiles[2:-2, 2:-2] = Tile.WALL
run.change(replace(run.condition, domain=GridWorld(tiles, run.domain.rules)))
run.advance()
print(loaded)
"""


def test_after_preparing_with_no_screen_a_lesson_needs_no_further_kernel_even_if_edited(tmp_path):
    environment = {name: value for name, value in os.environ.items() if name != "DISPLAY"}
    environment["PYTHONPATH"] = os.pathsep.join(sys.path)
    command = [sys.executable, "-c", ONE_LESSON, str(tmp_path / "stamp")]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=600)
    assert done.stdout == "[]\n" and (tmp_path / "stamp").exists(), done.stderr


def started():
    preparer = preparing.Preparer(None)
    preparer.start_if_needed()
    return preparer


def test_one_window_prepares_at_the_lowest_priority_until_it_closes(tmp_path, monkeypatch, qtbot):
    monkeypatch.setattr(preparing, "cache_folder", lambda: tmp_path)
    first, second = started(), started()
    assert first.waitForStarted() and not second.waitForStarted()
    launcher, lowest = psutil.Process(first.processId()), getattr(psutil, "IDLE_PRIORITY_CLASS", 19)

    def worker():
        """On Windows it is the launcher's child."""
        return [launcher, *launcher.children()][-1]

    qtbot.waitUntil(lambda: worker().nice() == lowest, timeout=60_000)
    compiling = worker()
    first.shut_down()
    qtbot.waitUntil(lambda: not compiling.is_running(), timeout=60_000)


def test_nothing_is_prepared_twice(tmp_path, monkeypatch):
    monkeypatch.setattr(preparing, "cache_folder", lambda: tmp_path)
    preparing.stamp().touch()
    assert not started().waitForStarted()

import os
import subprocess
import sys

import psutil
import pytest

from reloclab_app.shell import preparing

ONE_LESSON = """
import sys
from pathlib import Path
from reloclab import Run, load_lesson
from reloclab_app.shell import application, preparing, rehearsal
from reloclab_resources import built_in

lesson = load_lesson(built_in("lessons")["04-q-learning"])
rehearsal._lessons, rehearsal._every_algorithm = lambda: [lesson], lambda: lesson.experiment
preparing.stamp = lambda: Path(sys.argv[1])
rehearsal.rehearse()

from reloclab.compiling.cache import KernelCache
load, loaded = KernelCache.load_overload, []
KernelCache.load_overload = lambda *given: loaded.append(given[0]._kernel) or load(*given)
run = Run(lesson.experiment.conditions()[0], watched=True)
run.advance()
run.play()
print(loaded)
"""


def test_after_preparing_with_no_screen_a_lesson_needs_no_further_kernel(tmp_path):
    environment = {name: value for name, value in os.environ.items() if name != "DISPLAY"}
    environment["PYTHONPATH"] = os.pathsep.join(sys.path)
    command = [sys.executable, "-c", ONE_LESSON, str(tmp_path / "stamp")]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=600)
    assert done.stdout == "[]\n" and (tmp_path / "stamp").exists(), done.stderr


@pytest.mark.parametrize("prepared", [False, True])
def test_it_runs_once_at_the_lowest_priority_and_ends_with_the_window(tmp_path, monkeypatch, prepared):
    monkeypatch.setattr(preparing, "cache_folder", lambda: tmp_path)
    if prepared:
        preparing.stamp().touch()
    preparer = preparing.Preparer(None)
    preparer.start_if_needed()
    assert preparer.waitForStarted() != prepared
    if not prepared:
        child = psutil.Process(preparer.processId())
        assert child.nice() == getattr(psutil, "IDLE_PRIORITY_CLASS", 19)
        preparer.shut_down()
        preparer.waitForFinished()
        assert not child.is_running()

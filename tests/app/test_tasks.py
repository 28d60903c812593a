import threading
import weakref

import pytest

from reloclab.errors import InputError
from reloclab_app.services.collector import Collector
from reloclab_app.services.tasks import Tasks


@pytest.fixture
def tasks():
    tasks = Tasks()
    yield tasks
    tasks.shut_down()


def test_progress_and_the_result_arrive_in_order_on_the_interface_thread(tasks, qtbot):
    seen = []

    def note(value):
        seen.append((value, threading.current_thread() is threading.main_thread()))

    tasks.start(lambda task: (task.report("half"), threading.current_thread().name)[1], note, progress=note, key="sum")
    qtbot.waitUntil(lambda: not tasks.busy)
    assert seen == [("half", True), ("reloclab sum", True)]


def test_a_newer_job_with_the_same_key_silences_the_older(tasks, qtbot):
    seen = []
    tasks.start(lambda task: task.stop.wait(5) and "old", seen.append, key="solve")
    tasks.start(lambda task: "new", seen.append, key="solve")
    qtbot.waitUntil(lambda: not tasks.busy)
    assert seen == ["new"]


def test_bad_input_is_shown_in_a_dialog(window, tasks, qtbot, dialogs):
    def work(task):
        raise InputError("<b>x</b>: no start")

    dialogs.press("OK")
    tasks.start(work)
    qtbot.waitUntil(lambda: dialogs.messages == ["<b>x</b>: no start"])


def test_any_other_error_is_raised_on_the_interface_thread(tasks, qtbot):
    with qtbot.captureExceptions() as errors:
        tasks.start(float)
        qtbot.waitUntil(lambda: not tasks.busy)
    assert [error[0] for error in errors] == [TypeError]


def test_no_job_starts_after_shutting_down(tasks):
    tasks.shut_down()
    assert tasks.start(lambda task: task.stop.wait(5)).stop.is_set()
    assert not tasks.busy


def test_garbage_is_collected_by_the_interface_thread(qtbot):
    class Cycle:
        def __init__(self):
            self.itself = self

    collector, freed_in = Collector(None), []
    # Its first turn only sets aside what imports have left.
    with qtbot.waitSignal(collector.timeout):
        pass
    weakref.finalize(Cycle(), lambda: freed_in.append(threading.current_thread()))
    maker = threading.Thread(target=lambda: [Cycle() for _ in range(50_000)])
    maker.start()
    maker.join()
    assert freed_in == []
    qtbot.waitUntil(lambda: freed_in == [threading.main_thread()])
    collector.stop()

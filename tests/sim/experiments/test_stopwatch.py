import time

from reloclab.experiments.running.stopwatch import Stopwatch


def test_the_briefest_work_counts_and_waiting_does_not():
    for _ in range(20):
        watch = Stopwatch()
        sum(range(1000))
        assert watch.cpu_seconds() > 0
    time.sleep(0.2)
    assert watch.cpu_seconds() < 0.1

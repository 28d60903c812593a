"""Random use ends with no exception, hang or leaked thread.

For a long run: RELOCLAB_RANDOM_ACTIONS=20000 packaging/test -n0 -s tests/app/test_random_use.py
"""

import os
import traceback
from collections import Counter

import pytest

from random_user import RandomUser
from reloclab_app.services.collector import Collector

LONG_RUN = int(os.environ.get("RELOCLAB_RANDOM_ACTIONS", "0"))
SEED = int(os.environ.get("RELOCLAB_RANDOM_SEED", "1"))


def test_random_use(window, dialogs, qtbot, tmp_path, monkeypatch):
    dialogs.timer.stop()
    Collector(window)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sketch.txt").write_text("S..#\n.X.A\n")
    (tmp_path / "noise.toml").write_bytes(bytes(range(200)))
    study, watch = window.show_workspace("study"), window.show_workspace("watch")
    user = RandomUser(window, SEED, tmp_path)
    failures, busy = {}, Counter()
    # What the actions meet depends on timing, so chance alone may never start either.
    qtbot.waitUntil(lambda: bool(watch.frame), timeout=120_000)
    watch.controls.start()
    study.run()

    with qtbot.captureExceptions() as raised:

        def look():
            busy.update({"training": watch.controls.playing, "a study": study.job.running})
            while raised:
                _, error, trace = raised.pop()
                story = "".join([*traceback.format_exception(error), "\nafter:\n", "\n".join(user.history)])
                failures.setdefault("".join(traceback.format_tb(trace)[-2:]), story)

        user.play(LONG_RUN or 300, look)
    print(
        dict(user.tally),
        f"with work running: {dict(busy)}",
        f"longest stall: {max(user.stalls, default=None)}",
        sep="\n",
    )
    if failures:
        pytest.fail("\n\n".join(failures.values()), pytrace=False)
    assert busy["training"] and busy["a study"], "the test never acted while work was running"

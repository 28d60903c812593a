"""How soon the window shows. Needs a screen and xdotool: xvfb-run python tests/benchmarks/launch.py [PROGRAM]"""

import os
import statistics
import subprocess
import sys
import tempfile
import time

from PIL import ImageGrab

LAUNCHES = 5
TARGET_SECONDS = 2


def workspace_is_drawn():
    """An empty frame is one colour below the toolbar and the welcome panel."""
    return len(ImageGrab.grab((0, 160, 640, 480)).getcolors(2**24)) > 20


def launch(command):
    with tempfile.TemporaryDirectory() as home:
        start = time.perf_counter()
        with subprocess.Popen(command, env=os.environ | {"RELOCLAB_HOME": home}) as program:
            try:
                search = ["xdotool", "search", "--onlyvisible", "--name", "Relocation Lab"]
                times = []
                for reached in (lambda: subprocess.run(search, capture_output=True).stdout, workspace_is_drawn):
                    while not reached():
                        assert program.poll() is None and time.perf_counter() - start < 60, "no window appeared"
                        time.sleep(0.03)
                    times.append(time.perf_counter() - start)
            finally:
                program.kill()
    return times


if __name__ == "__main__":
    command = sys.argv[1:] or [sys.executable, "-m", "reloclab_app"]
    results = zip(*(launch(command) for _ in range(LAUNCHES)), strict=True)
    print(f"{'':24}{'median':>8}{'slowest':>9}{'target':>8}")
    for title, times in zip(("Window shown", "First workspace drawn"), results, strict=True):
        print(f"{title:24}{statistics.median(times):7.2f}s{max(times):8.2f}s{TARGET_SECONDS:7}s")

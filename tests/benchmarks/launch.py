"""How soon the first step shows. Needs xdotool and a bare screen of at least 1280 × 720, such as Xvfb's.

Usage: launch.py [PROGRAM]
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time

from PIL import Image
from PySide6.QtGui import QGuiApplication

LAUNCHES = 5
STEP_BUTTON = ("585", "48")
COLOUR_SCALE = (425, 540, 10, 70)


def colours(*area):
    """Pillow's own grab takes the whole screen, and a third of a second."""
    image = QGuiApplication.primaryScreen().grabWindow(0, *area).toImage()
    pixels = Image.frombytes("RGB", (image.width(), image.height()), bytes(image.constBits()), "raw", "BGRX")
    return [colour for _, colour in pixels.getcolors(2**16)]


def window_is_shown():
    search = ["xdotool", "search", "--onlyvisible", "--name", "Relocation Lab"]
    return subprocess.run(search, capture_output=True).stdout


def workspace_is_drawn():
    """An empty frame is one colour below the toolbar and the welcome panel."""
    return len(colours(0, 160, 320, 160)) > 20


def step_is_drawn():
    """It clicks until then. The first value brings the colour scale, in a place that was grey."""
    subprocess.run(["xdotool", "mousemove", *STEP_BUTTON, "mousedown", "1", "mouseup", "1"], check=True)
    return any(max(colour) - min(colour) > 80 for colour in colours(*COLOUR_SCALE))


STAGES = {"Window shown": window_is_shown, "Workspace drawn": workspace_is_drawn, "First step drawn": step_is_drawn}


def launch(command):
    with tempfile.TemporaryDirectory() as home:
        start = time.perf_counter()
        with subprocess.Popen(command, env=os.environ | {"RELOCLAB_HOME": home}) as program:
            try:
                times = []
                for reached in STAGES.values():
                    while not reached():
                        assert program.poll() is None and time.perf_counter() - start < 60, f"never: {reached.__name__}"
                        time.sleep(0.03)
                    times.append(time.perf_counter() - start)
            finally:
                program.kill()
    return times


if __name__ == "__main__":
    application = QGuiApplication([])
    command = sys.argv[1:] or [sys.executable, "-m", "reloclab_app"]
    results = zip(*(launch(command) for _ in range(LAUNCHES)), strict=True)
    print(f"{'':24}{'median':>8}{'slowest':>9}")
    for title, times in zip(STAGES, results, strict=True):
        print(f"{title:24}{statistics.median(times):7.2f}s{max(times):8.2f}s")

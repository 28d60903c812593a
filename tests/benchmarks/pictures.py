"""Makes the manual's pictures from the real window, on a display of at least 1280×720.

Arguments choose among watch (watch.png and grid.gif), bicycle, map and study.
"""

import os
import sys
import tempfile
import time
from pathlib import Path

from PySide6.QtCore import Qt
from waiting import until, wait

from reloclab import load_experiment, load_world
from reloclab_app.shell import application
from reloclab_app.watch.pictures import write_gif

IMAGES = Path(__file__).parents[2] / "docs" / "images"


def film_grid(window):
    """Posed a picture at a time, so that a busy machine makes the same clip."""
    watch, pictures = window.show_workspace("watch"), []

    def do(command):
        watch.trainer.send(command)
        until(lambda: not watch.tasks.busy)

    def take(seconds):
        picture = watch.grab().toImage().scaledToWidth(960, Qt.TransformationMode.SmoothTransformation)
        pictures.append((take.clock, picture))
        take.clock += seconds

    def seek(jump):
        watch.trainer.play(lambda pacer: pacer.seek(jump))
        until(lambda: not watch.tasks.busy)
        wait(1)

    take.clock = 0.0
    until(lambda: watch.frame and not watch.tasks.busy)
    for jump in (30, 100):
        seek(jump)
        take(1.8)
    photographed = False
    while not watch.frame.finished:
        steps = 150 if watch.frame.runs[0].clock < 1500 else 1500
        do(lambda pacer, steps=steps: (pacer.return_to_training("Learning, sped up."), pacer.race.advance(steps)))
        wait(0.2)
        take(0.3)
        if watch.frame.runs[0].clock >= 6000 and not photographed:
            seek(100)
            photographed = window.grab().save(str(IMAGES / "watch.png"))
    watch.controls.greedy.trigger()
    until(lambda: not watch.tasks.busy)
    take(2)
    write_gif([*pictures, (take.clock, pictures[-1][1])], IMAGES / "grid.gif", colours=128)


def film_bicycle(window):
    window.lab.open_experiment(load_experiment("quick-rider").changed(domain=load_world("oval")), "Oval")
    watch, pictures = window.show_workspace("watch"), []
    stage = watch.stage
    until(lambda: watch.frame and stage.graphics.renderer)
    watch.controls.start()
    until(lambda: len(stage.shows[0].playhead.ride) > 3000 and stage.shows[0].playhead.moment > 300)
    for _ in range(45):
        picture = stage.picture().scaledToWidth(600, Qt.TransformationMode.SmoothTransformation)
        pictures.append((time.perf_counter(), picture))
        wait(0.08)
    write_gif(pictures, IMAGES / "bicycle.gif", colours=128)


def photograph_map(window):
    window.open_built_in("three-keys")
    editor = window.show_workspace("map")
    until(lambda: editor.page.analysis.up_to_date)
    wait(0.5)
    window.grab().save(str(IMAGES / "map.png"))


def photograph_study(window):
    window.open_built_in("first-race")
    study = window.show_workspace("study")
    study.setup.methods.list.setCurrentRow(1)
    study.run()
    until(lambda: not study.job.running and not study.tasks.busy and study.view.up_to_date)
    wait(2)
    window.lab.say("The study has finished")
    window.grab().save(str(IMAGES / "study.png"))


PICTURES = {"watch": film_grid, "bicycle": film_bicycle, "map": photograph_map, "study": photograph_study}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["RELOCLAB_HOME"]:
        application.make_application()
        window = application.make_window()
        window.resize(1280, 720)
        window.show()
        window.guide.hide()
        for name in sys.argv[1:] or PICTURES:
            window.lab.mark_saved("lesson")
            PICTURES[name](window)
        window.shut_down()

"""What a study costs beyond its kernels: memory at 1,400 runs, opening, exporting, tuning and exact measures."""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from reloclab import Experiment, judge, load_experiment, open_results, save_experiment
from reloclab.experiments.export.figures import save_curves
from reloclab.experiments.export.spreadsheet import export_spreadsheet


def command(*words):
    """The wall seconds, CPU seconds and peak megabytes of one command."""
    before, started, peak = psutil.Process().cpu_times(), time.perf_counter(), 0
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = psutil.Popen([sys.executable, "-m", "reloclab.cli", *map(str, words)], **quiet)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, process.memory_info().rss)
        time.sleep(0.01)
    assert process.returncode == 0, words
    after = psutil.Process().cpu_times()
    return time.perf_counter() - started, sum(after[2:4]) - sum(before[2:4]), peak / 1e6


def show(work, measured, target=""):
    print(f"{work:<58}{measured:>22}  {target}", flush=True)


def many_runs(folder):
    # The paper's 4,000 checkpoints, with little training between them.
    room = load_experiment("room-25")
    light = room.changed(steps=20_000, test={"every": 5, "episodes": 1, "max_steps": 10})
    save_experiment(light, folder / "light.toml")
    command("run", folder / "light.toml", "--runs", 14, "--out", folder / "compiling")
    for count in (14, 140, 1400):
        out = folder / f"runs-{count}"
        _, cpu, peak = command("run", folder / "light.toml", "--runs", count, "--out", out)
        show(
            f"3 methods, 4,000 checkpoints, {count:,} runs: peak memory, CPU",
            f"{peak:.0f} MB, {cpu:.1f} s",
            "flat memory",
        )
    started = time.process_time()
    results = open_results(out)
    show("  opening those", f"{time.process_time() - started:.2f} s")
    for work, do in {
        "verdicts": lambda: judge(results),
        "spreadsheet": lambda: export_spreadsheet(results, folder / "means.csv"),
        "figure, smoothed afresh": lambda: save_curves(results, folder / "curves.pdf"),
    }.items():
        started = time.process_time()
        do()
        show(f"  {work}", f"{time.process_time() - started:.2f} s")


def second_run(folder, name, experiment):
    """The CPU seconds of a study whose kernels a short one has compiled."""
    for label, study in {"short": experiment.changed(steps=1000), "whole": experiment}.items():
        save_experiment(study, folder / "study.toml")
        cpu = command("run", folder / "study.toml", "--out", folder / f"{name}-{label}")[1]
    return f"{cpu:.1f} s"


def tuning(folder):
    methods = [{"when": when} for when in ("never", "in_trouble", "bored")]
    methods += [{"when": "always", "where": "largest_update"}, {"learner": {"kind": "sarsa"}}]
    worlds = [{"generate": "random_walls", "width": 25, "height": 25, "count": 10}]
    lists = {"alpha": [0.3, 0.7, 1], "epsilon": [0.02, 0.1, 0.2], "initial_value": [0, -30, -100, -300]}
    test = {"every": 5000, "episodes": 10, "max_steps": 300}
    study = Experiment(worlds=worlds, methods=methods, tune=lists, runs=3, steps=150_000, test=test)
    show("10 worlds, 5 methods, 36 settings, 3 runs of 150k steps", second_run(folder, "tuning", study), "240 s")


def exact_measures(folder):
    for exact in (False, True):
        study = load_experiment("room-25").changed(runs=5, exact=exact)
        show(f"room-25, 5 runs, exact = {exact}", second_run(folder, f"exact-{exact}", study))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for work in (many_runs, tuning, exact_measures):
            work(Path(scratch))

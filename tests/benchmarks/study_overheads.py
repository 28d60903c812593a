"""What a study costs beyond its kernels: start-up, two workers, memory at 1,400 runs, opening and exporting.

python tests/benchmarks/study_overheads.py [--runs 140]
"""

import argparse
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from reloclab import judge, load_experiment, open_results, save_experiment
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


def main(folder, runs):
    for word in ("--help", "list"):
        show(f"reloclab {word}", f"{min(command(word)[0] for _ in range(3)):.2f} s", "under 0.2 s")
    command("run", "paper-maze", "--runs", 1, "--out", folder / "compiling")
    walls = []
    for workers in (1, 2):
        out = folder / f"workers-{workers}"
        wall, cpu, _ = command("run", "paper-maze", "--runs", runs, "--workers", workers, "--out", out)
        walls.append(wall)
        kernels = sum(open_results(out).cpu_seconds(arm).sum() for arm in range(3))
        show(f"paper-maze, {runs} runs, {workers} at a time", f"{wall:.1f} s")
        show("  CPU outside the kernels", f"{cpu - kernels:.1f} of {cpu:.1f} s")
    show("Two workers against one", f"{walls[0] / walls[1]:.2f}×", "1.8×")

    # The paper's 4,000 checkpoints, with little training between them.
    room = load_experiment("room-25")
    light = room.changed(steps=20_000, test={"every": 5, "episodes": 1, "max_steps": 10})
    save_experiment(light, folder / "light.toml")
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


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--runs", type=int, default=140)
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), parser.parse_args().runs)

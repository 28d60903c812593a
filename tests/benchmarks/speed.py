"""The lab's speed beside plain C and tuned JAX, all measured in one run.

    python tests/benchmarks/speed.py [--jax PYTHON] [--avx2] [--share X] [--only WORK …]

Ratios are of CPU time, with start-up and output included. It needs a C compiler, and a Python that has JAX.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path

from peer import PEERS, baseline_command, build_baseline

from reloclab import load_experiment, save_experiment

DOMAINS = ("maze", "bicycle")
LAB = [sys.executable, "-m", "reloclab.cli"]
WORK = ("first_run", "jax", "training", "protocol", "two_workers", "quick_commands")


def timed(command, **environment):
    """The CPU seconds, the wall seconds and the output of a command."""
    with tempfile.TemporaryFile("w+") as output:
        before, started = os.times(), time.perf_counter()
        subprocess.run(command, stdout=output, stderr=subprocess.DEVNULL, env=os.environ | environment, check=True)
        wall, after = time.perf_counter() - started, os.times()
        output.seek(0)
        return sum(after[2:4]) - sum(before[2:4]), wall, output.read()


def row(work, measured, must="", aim=""):
    print(f"| {work:<58} | {measured:<32} | {must:<7} | {aim:<7} |", flush=True)


def against(theirs, ours):
    return f"{theirs / ours:.1f}× ({ours:.1f} s against {theirs:.1f} s)"


class Bench:
    def __init__(self, folder, options):
        self.folder, self.options = Path(folder), options
        self.program = build_baseline(folder, "skylake" if options.avx2 else "native")

    def lab(self, experiment, workers=1, **environment):
        name = self.folder / uuid.uuid4().hex
        save_experiment(experiment, name.with_suffix(".toml"))
        command = [*LAB, "run", name.with_suffix(".toml"), "--out", name, "--workers", str(workers)]
        return timed(command, **environment)

    def warm_lab(self, experiment, workers=1):
        """A short study of as many runs compiles the same kernels first."""
        self.lab(experiment.changed(steps=100, runs=min(experiment.runs, 140)), workers)
        return self.lab(experiment, workers)

    def c(self, experiment, domain):
        """The C program's CPU seconds for the same runs. It has no start-up, so a share of them can be scaled up."""
        runs = max(1, round(experiment.runs * self.options.share))
        options = {"domain": domain, "runs": runs, "every": experiment.test.every}
        options["episodes"] = experiment.test.episodes
        methods = [condition.effective_method for condition in experiment.conditions()]
        commands = (baseline_command(self.program, when=m.when.kind, reading=m.reading, **options) for m in methods)
        return sum(timed(command)[0] for command in commands) * experiment.runs / runs

    def first_run(self):
        experiment, cache = load_experiment("room-25").changed(runs=1), str(self.folder / "cache")
        first, later = (self.lab(experiment, NUMBA_CACHE_DIR=cache)[0] for _ in range(2))
        row("A later run of room-25, against the first ever", against(first, later), "≤ 6×", "≤ 3×")

    def jax(self):
        paper, runs, steps = load_experiment("paper-maze"), 1440, 1_500_000
        flags = {"XLA_FLAGS": "--xla_cpu_max_isa=AVX2"} if self.options.avx2 else {}
        try:
            theirs, _, output = timed([self.options.jax, PEERS / "jax_maze.py", str(runs), str(steps)], **flags)
        except subprocess.CalledProcessError:
            row("Maze training, against JAX", "give --jax a Python with JAX")
            return
        test = paper.test.changed(every=steps, episodes=1)
        ours = self.warm_lab(paper.changed(methods=paper.methods[:1], runs=runs, steps=steps, test=test))[0]
        row(f"Maze training, {runs} runs, against {output.split(',')[0]}", against(theirs, ours), "1.5×", "2×")

    def training(self):
        for domain in DOMAINS:
            paper, runs = load_experiment(f"paper-{domain}"), 140
            test = paper.test.changed(every=paper.steps, episodes=1)
            experiment = paper.changed(methods=paper.methods[1:], runs=runs, test=test)
            ratio = against(self.c(experiment, domain), self.warm_lab(experiment)[0])
            row(f"Training with relocation, {runs} runs, {domain}, against C", ratio, "3×", "5×")

    def protocol(self):
        for domain in DOMAINS:
            experiment = load_experiment(f"paper-{domain}").changed(runs=30)
            ratio = against(self.c(experiment, domain), self.warm_lab(experiment)[0])
            row(f"The paper's protocol, {experiment.runs} runs, {domain}, against C", ratio, "10×", "16×")

    def two_workers(self):
        experiment = load_experiment("paper-maze").changed(runs=140)
        one, two = (self.warm_lab(experiment, workers)[1] for workers in (1, 2))
        row("Two workers against one, paper-maze, wall time", against(one, two), "1.8×", "2×")

    def quick_commands(self):
        for command in ("--help", "list"):
            row(f"reloclab {command}", f"{min(timed([*LAB, command])[1] for _ in range(5)):.2f} s", "0.5 s", "0.2 s")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--jax", metavar="PYTHON", default=sys.executable, help="a Python that has JAX")
    parser.add_argument("--avx2", action="store_true", help="compile every side for AVX2 alone")
    parser.add_argument("--share", type=float, default=1, help="of the runs that C really does; all take it 5 minutes")
    parser.add_argument("--only", nargs="+", choices=WORK, default=WORK, metavar="WORK", help=", ".join(WORK))
    options = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed lab has its bytecode, and so has JAX.
    if options.avx2:
        os.environ |= {"NUMBA_CPU_NAME": "skylake", "NUMBA_CPU_FEATURES": ""}
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(folder, options)
        row("Work", "Measured", "Must", "Aim")
        for work in options.only:
            getattr(bench, work)()


if __name__ == "__main__":
    main()

"""The lab's speed beside plain C and tuned JAX, all measured in one run.

    python tests/benchmarks/speed.py [--runs N] [--avx2] [--jax PYTHON]

Ratios are of CPU time, with start-up and output included. It needs a C compiler, and a Python that has JAX.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path

from peer import PEERS, baseline_command, build_baseline

from reloclab import load_experiment, save_experiment

DOMAINS = ("maze", "bicycle")
TRIGGERS = ("never", "in_trouble", "bored")
LAB = [sys.executable, "-m", "reloclab.cli"]
PRINT_ASSEMBLY = """
import sys
from reloclab import load_experiment
from reloclab.compiling import kernel
from reloclab.engine.loop import advance
from reloclab.engine.parts import build_parts
loop = kernel(advance, cached=False, allocates=False)
loop(*build_parts(load_experiment(sys.argv[1]).conditions()[0], 0, False), 0.0, True)
print(loop.inspect_asm(loop.signatures[0]))
"""


def timed(command, **environment):
    """The CPU seconds, the wall seconds and the output of a command."""
    with tempfile.TemporaryFile("w+") as output:
        before, started = os.times(), time.perf_counter()
        subprocess.run(command, stdout=output, stderr=subprocess.DEVNULL, env=os.environ | environment, check=True)
        wall, after = time.perf_counter() - started, os.times()
        output.seek(0)
        return sum(after[2:4]) - sum(before[2:4]), wall, output.read()


def row(work, measured, must="", aim=""):
    print(f"| {work:<58} | {measured:<44} | {must:<7} | {aim:<7} |", flush=True)


def against(theirs, ours):
    return f"{theirs / ours:.1f}× ({ours:.1f} s against {theirs:.1f} s)"


class Bench:
    def __init__(self, folder, runs, architecture):
        self.folder, self.runs = Path(folder), runs
        self.program = build_baseline(folder, architecture)

    def lab(self, experiment, workers=1, **environment):
        name = self.folder / uuid.uuid4().hex
        save_experiment(experiment, name.with_suffix(".toml"))
        command = [*LAB, "run", name.with_suffix(".toml"), "--out", name, "--workers", str(workers)]
        return timed(command, **environment)

    def c(self, triggers, **options):
        return sum(timed(baseline_command(self.program, when=when, **options))[0] for when in triggers)

    def first_run(self):
        for domain in DOMAINS:
            experiment = load_experiment(f"paper-{domain}").changed(runs=1)
            wall = self.lab(experiment, workers=2, NUMBA_CACHE_DIR=str(self.folder / domain))[1]
            row(f"First run ever, three methods, {domain}", f"{wall:.1f} s", "15 s", "8 s")
            self.lab(experiment)

    def protocol(self):
        """Returns the C program's CPU seconds for one run of each method in both domains."""
        total = 0
        for domain in DOMAINS:
            theirs = self.c(TRIGGERS, domain=domain, runs=self.runs)
            ours = self.lab(load_experiment(f"paper-{domain}").changed(runs=self.runs))[0]
            row(f"The paper's protocol, {self.runs} runs, {domain}, against C", against(theirs, ours), "5×", "10×")
            total += theirs / self.runs
        return total

    def training(self):
        for domain in DOMAINS:
            paper = load_experiment(f"paper-{domain}")
            theirs = self.c(TRIGGERS[1:], domain=domain, runs=140, every=paper.steps, episodes=1)
            ours = self.lab(paper.changed(methods=paper.methods[1:], test={"every": paper.steps, "episodes": 1}))[0]
            row(f"Training with relocation, 140 runs, {domain}, against C", against(theirs, ours), "1.2×", "2×")

    def jax(self, python):
        paper, runs, steps = load_experiment("paper-maze"), 1440, 1_500_000
        theirs, _, output = timed([python, PEERS / "jax_maze.py", str(runs), str(steps)])
        test = {"every": steps, "episodes": 1}
        ours = self.lab(paper.changed(methods=paper.methods[:1], runs=runs, steps=steps, test=test))[0]
        row(f"Maze training, {runs} runs, against {output.split(',')[0]}", against(theirs, ours), "2×", "4×")

    def two_workers(self):
        experiment = load_experiment("paper-maze")
        one, two = (self.lab(experiment, workers)[1] for workers in (1, 2))
        row("Two workers against one, paper-maze, wall time", against(one, two), "1.8×", "2×")

    def figures(self, c_seconds_per_run):
        experiments = [load_experiment(f"paper-{name}").changed(sweep={"cost": [0, 1, 5]}) for name in DOMAINS]
        wall = sum(self.lab(experiment, workers=2)[1] for experiment in experiments)
        estimate = c_seconds_per_run * 140 * 3 / 2
        row(
            "Figures 4 to 6 on two cores, wall time",
            f"{wall / 60:.1f} min (C, scaled up: {estimate / 60:.0f})",
            "7 min",
            "3.5 min",
        )


def quick_commands():
    for command in ("--help", "list"):
        row(f"reloclab {command}", f"{min(timed([*LAB, command])[1] for _ in range(5)):.2f} s", "0.5 s", "0.2 s")


def vector_instructions():
    """On x86-64. Only the test lanes multiply packed numbers."""
    for domain, multiply in (("maze", "vpmulld"), ("bicycle", "vmulpd")):
        assembly = timed([sys.executable, "-c", PRINT_ASSEMBLY, f"paper-{domain}"])[2]
        counts = [f"{len(re.findall(f'{multiply}.*%{register}', assembly))} {register}" for register in ("zmm", "ymm")]
        row(
            f"Vector instructions in the {domain}'s lanes",
            f"{multiply}: {', '.join(counts)}; {assembly.count('gather')} gathers",
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=30, help="of the paper's protocol; C takes 8 s for each")
    parser.add_argument("--avx2", action="store_true", help="compile both for AVX2 alone, and time the protocol only")
    parser.add_argument("--jax", metavar="PYTHON", default=sys.executable, help="a Python that has JAX")
    options = parser.parse_args()
    if options.avx2:
        os.environ |= {"NUMBA_CPU_NAME": "skylake", "NUMBA_CPU_FEATURES": ""}
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(folder, options.runs, "skylake" if options.avx2 else "native")
        row("Work", "Measured", "Must", "Aim")
        bench.first_run()
        vector_instructions()
        c_seconds_per_run = bench.protocol()
        if options.avx2:
            return
        bench.training()
        try:
            bench.jax(options.jax)
        except subprocess.CalledProcessError:
            row("Maze training, against JAX", "not measured: give --jax a Python with JAX")
        bench.two_workers()
        bench.figures(c_seconds_per_run)
        quick_commands()


if __name__ == "__main__":
    main()

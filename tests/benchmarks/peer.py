"""The C program in peers/, and the same conditions in the lab."""

import io
import subprocess
from pathlib import Path

import numpy as np

from reloclab import Bicycle, GridWorld, Method, QLearning, Run, Testing
from reloclab.engine.condition import Condition

PEERS = Path(__file__).parent / "peers"


def build_baseline(folder, architecture="native"):
    program = Path(folder) / "baseline"
    subprocess.run(["cc", "-O3", f"-march={architecture}", PEERS / "baseline.c", "-o", program, "-lm"], check=True)
    return program


def baseline_command(program, **options):
    return [program, *(f"{name}={value}" for name, value in options.items())]


def baseline_curves(program, **options):
    """Records indexed [run, checkpoint]."""
    output = subprocess.run(baseline_command(program, **options), capture_output=True, text=True, check=True).stdout
    return np.genfromtxt(io.StringIO(output), delimiter=",", names=True).reshape(options["runs"], -1)


def lab_condition(domain, when, steps, every, **options):
    """The condition that the C program runs with these options."""
    if domain == "bicycle":
        world, measure = Bicycle(lane_width=options.get("lane_width", 4)), "successful_steps"
    else:
        size = options.get("size", 50)
        rows = ["S".ljust(size, "."), *["." * size] * (size - 2), "A".rjust(size, ".")]
        slip = 1 - options.get("success", 0.9)
        world, measure = GridWorld.from_text("\n".join(rows), slip_probability=slip), "negative_steps"
    own = {"never": [], "in_trouble": ["mu", "nu", "reading"], "bored": ["phi", "reading"]}[when]
    method = Method.parse({"name": when, "when": when} | {name: options[name] for name in own if name in options})
    learner = QLearning(
        alpha=options.get("alpha", 0.2 if domain == "bicycle" else 0.7), epsilon=options.get("epsilon", 0.1)
    )
    test = Testing(every=every, episodes=options.get("episodes", 30), measure=measure)
    return Condition(world, method, steps, learner, options.get("cost", 0), test, options.get("seed", 0))


def lab_curves(runs, **options):
    """Records indexed [run, checkpoint]."""
    condition, curves = lab_condition(**options), []
    for number in range(runs):
        run = Run(condition, number)
        run.advance()
        curves.append(run.curve)
    return np.array(curves)


def mean_and_error(samples):
    return samples.mean(axis=0), samples.std(axis=0, ddof=1) / np.sqrt(len(samples))


def z_scores(samples, mean, error):
    """How many standard errors apart the samples' mean is from another, at each checkpoint."""
    own_mean, own_error = mean_and_error(samples)
    # Published means are rounded to 0.1, and some checkpoints have no spread at all.
    return (own_mean - mean) / np.sqrt(own_error**2 + error**2 + 0.05**2)

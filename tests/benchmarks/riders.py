"""How soon riders master generated tracks whose tightest bends have a radius of 8 m. No setting was tuned on them.

Usage: riders.py [quick | relocation | lspi | pole]
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from reloclab import DOMAINS, Bicycle, Method, Run, Testing, load_experiment, load_plugins

TRIALS = Path(__file__).parent / "rider_trials"
EVERY, LEVEL, FIRST_SEED = 10_000, 1900, 1000
QUICK = load_experiment("quick-rider").changed(test=Testing(every=EVERY, episodes=4)).conditions()[0]
LSPI = {"kind": "lspi", "alpha": 0.001, "epsilon": 0.5, "every": 500, "keep": 0.9, "ridge": 0.01}


def tracks(count, **settings):
    recipes = [{"seed": FIRST_SEED + index, "closed": index % 2 == 0, "radius": 8} for index in range(count)]
    return [Bicycle.from_table({"generate": "track", **recipe}).changed(**settings) for recipe in recipes]


def report(method, worlds, runs, steps=QUICK.steps):
    curves = []
    for index, world in enumerate(worlds):
        for number in range(runs):
            run = Run(replace(QUICK, domain=world, method=method, steps=steps), index * runs + number)
            run.advance()
            curves.append(run.curve["performance"])
    curves, checkpoints = np.array(curves), run.curve["step"]
    below = np.flatnonzero(curves.mean(0) < LEVEL)
    stays = checkpoints[below[-1] + 1 :] if len(below) else checkpoints
    means = curves.mean(1)
    print(
        f"{method.name}: mean {means.mean():,.0f} ± {1.96 * means.std(ddof=1) / len(means) ** 0.5:.0f};",
        f"at 50k {curves[:, 4].mean():,.0f}; last {curves[:, -1].mean():,.0f};",
        f"stays above {LEVEL:,} from {stays[0]:,};" if len(stays) else f"does not stay above {LEVEL:,};",
        f"worst world's last {curves[:, -1].reshape(len(worlds), runs).mean(1).min():,.0f}",
        flush=True,
    )


def quick():
    report(QUICK.method, tracks(40), runs=4)


def relocation():
    load_plugins(TRIALS / "before_failure.py")
    worlds, search = tracks(40), {"kind": "relocating_search"}
    report(QUICK.method, worlds, runs=4, steps=100_000)
    for lead in (100, 250, 500):
        settings = {"when": "always", "where": "before_failure", "lead": lead, "learner": search}
        report(Method(name=f"From {lead} steps before the failure", **settings), worlds, runs=4, steps=100_000)


def lspi(worlds=None):
    load_plugins(TRIALS / "lspi.py")
    for when in ("never", "in_trouble", "bored"):
        report(Method(name=f"LSPI, {when}", when=when, learner=LSPI), worlds or tracks(10, gamma=0.98), 2, 150_000)


def pole():
    load_plugins(TRIALS / "pole.py")
    lspi([DOMAINS["pole"](gamma=0.95)] * 10)


if __name__ == "__main__":
    {trial.__name__: trial for trial in (quick, relocation, lspi, pole)}[(sys.argv[1:] or ["quick"])[0]]()

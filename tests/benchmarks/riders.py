"""How soon riders master generated tracks whose tightest bends have a radius of 8 m.

Usage: riders.py [quick | relocation | values | lspi | pole]

Rivals get the same number of tries at their settings, on other tracks and seeds than those that are reported.
"""

import math
import random
import sys
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np

from reloclab import DOMAINS, Bicycle, Method, Run, Testing, load_experiment, load_plugins

TRIALS = Path(__file__).parent / "rider_trials"
LEVEL, TUNING_SEED, REPORTING_SEED = 1900, 0, 1000
QUICK = load_experiment("quick-rider").changed(test=Testing(every=10_000, episodes=4)).conditions()[0]
LSPI = {"kind": "lspi", "alpha": 0.001, "epsilon": 0.5, "every": 500, "keep": 0.9, "ridge": 0.01}


def tracks(count, first=REPORTING_SEED, **settings):
    recipes = [{"seed": first + index, "closed": index % 2 == 0, "radius": 8} for index in range(count)]
    return [Bicycle.from_table({"generate": "track", **recipe}).changed(**settings) for recipe in recipes]


def curves_of(condition, worlds, runs=1, seed=REPORTING_SEED):
    curves = []
    for number, (world, _) in enumerate(product(worlds, range(runs))):
        run = Run(replace(condition, domain=world, seed=seed), number)
        run.advance()
        curves.append(run.curve)
    return np.array(curves)


def tuned(conditions, runs=1):
    """All on a few tracks, and then the best four on more."""
    for kept, worlds in ((4, tracks(8, TUNING_SEED)), (1, tracks(16, TUNING_SEED + 8))):
        means = [curves_of(each, worlds, runs, TUNING_SEED)["performance"].mean() for each in conditions]
        conditions = [conditions[place] for place in np.argsort(means)[::-1][:kept]]
    return conditions[0]


def report(condition, worlds, runs=1, name=""):
    curves = curves_of(condition, worlds, runs)
    scores, checkpoints = curves["performance"], curves["step"][0]
    below = np.flatnonzero(scores.mean(0) < LEVEL)
    stays = checkpoints[below[-1] + 1 :] if len(below) else checkpoints
    means, last = scores.mean(1), scores[:, -1]
    margin = 1.96 * means.std(ddof=1) / len(means) ** 0.5
    print(
        f"{name or condition.method.name}: mean {means.mean():,.0f} ± {margin:.0f};",
        f"last {last.mean():,.0f}, and {(last >= LEVEL).sum()} of {len(last)} runs end at {LEVEL:,} or more;",
        f"stays there from {stays[0]:,};" if len(stays) else "does not stay there;",
        f"worst world's last {last.reshape(len(worlds), runs).mean(1).min():,.0f};",
        f"{curves['relocations'][:, -1].mean():,.0f} relocations",
        flush=True,
    )


def quick():
    for width in (4, 1.5, 2.5, 8, 20):
        report(QUICK, tracks(40, lane_width=width), runs=4, name=f"A lane of {width} m")


def relocation():
    """Short episodes cost less, and a jump could put the hard part within them."""
    load_plugins(TRIALS / "before_failure.py")
    brief, limits = replace(QUICK, steps=80_000, test=Testing(every=2500, episodes=2)), (500, 750, 1000, 2000)
    jump = {"when": "always", "where": "before_failure", "learner": {"kind": "relocating_search"}}
    rivals = (
        [Method(learner={"kind": "cross_entropy", "elites": e, "noise": n}) for e in (2, 3, 4) for n in (0.15, 0.3)],
        [Method(lead=lead, replays=replays, **jump) for lead in (150, 250, 400) for replays in (1, 3)],
    )
    report(brief, tracks(80), runs=4)
    for methods in rivals:
        best = tuned([replace(brief, method=each, episode_limit=limit) for each in methods for limit in limits], runs=4)
        report(best, tracks(80), runs=4, name=f"{best.method.name}, episodes of {best.episode_limit}")


def values():
    """Each method at its best; the triggers' learners without them; and the triggers with the paper's settings."""
    load_plugins(TRIALS / "value_net.py")
    dice, budget = random.Random(0), replace(QUICK, steps=150_000, test=Testing(every=10_000, episodes=2))

    def between(low, high):
        return float(f"{math.exp(dice.uniform(math.log(low), math.log(high))):.1g}")

    learners = [
        {"kind": "value_net", "alpha": between(0.003, 0.3), "epsilon": between(0.2, 0.8)}
        | {"rate": between(0.005, 0.03), "trace_decay": 1 - between(0.01, 0.1)}
        for _ in range(24)
    ]
    triggers = {
        "never": dict,
        "in_trouble": lambda: {"mu": between(0.001, 0.1), "nu": between(1e-5, 0.1)},
        "bored": lambda: {"phi": between(25, 1e5)},
    }
    best = {
        when: tuned([replace(budget, method=Method(when=when, learner=each, **settings())) for each in learners])
        for when, settings in triggers.items()
    }
    controls = [Method(learner=best[when].method.learner) for when in ("in_trouble", "bored")]
    papers = [Method(when=when, learner=best["never"].method.learner) for when in ("in_trouble", "bored")]
    for condition in (*best.values(), *(replace(budget, method=method) for method in controls + papers)):
        report(condition, tracks(80))


def lspi(worlds=None):
    load_plugins(TRIALS / "lspi.py")
    for when in ("never", "in_trouble", "bored"):
        method = Method(name=f"LSPI, {when}", when=when, learner=LSPI)
        report(replace(QUICK, method=method, steps=150_000), worlds or tracks(10, gamma=0.98), runs=2)


def pole():
    load_plugins(TRIALS / "pole.py")
    lspi([DOMAINS["pole"](gamma=0.95)] * 10)


if __name__ == "__main__":
    {trial.__name__: trial for trial in (quick, relocation, values, lspi, pole)}[(sys.argv[1:] or ["quick"])[0]]()

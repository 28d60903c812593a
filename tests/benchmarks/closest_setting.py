"""Which setting, among those that the paper leaves open, gives most of its 14 claims?

    python tests/benchmarks/closest_setting.py FOLDER [--runs 20] [--confirm 140] [--mazes NAME …] [--lanes NAME …]

It tries every combination of the three switches with each maze and each lane below, testing every 10,000 steps.
The best is then judged again on fresh seeds, since the best of many is partly lucky, and so are claims 8 to 11 on
each curved lane under the literal reading. Runs are kept in FOLDER.
"""

import argparse
from collections import Counter
from itertools import product
from pathlib import Path

import numpy as np

from reloclab import Bicycle, GridWorld, Results, load_experiment
from reloclab.domains.grid.generators import generate
from reloclab.errors import never
from reloclab.experiments.paper.claims import judge_claims
from reloclab.experiments.paper.design import DomainResults, eager_experiment, main_experiment
from reloclab.experiments.running.runner import compute_missing
from reloclab.experiments.storage.folder import locking
from reloclab.relocation.readings import Switches


def circle(radius):
    """The paper's riders fall within 10 m, so only a lane that bends from its very start can make a difference."""
    turn = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    return Bicycle(points=(radius * np.column_stack([np.cos(turn) - 1, np.sin(turn)])).round(3), closed=True)


MAZES = {
    "open": {},
    "four rooms": {"domain": GridWorld(generate("four_rooms", 50, 50, 1))},
    "braided maze": {"domain": GridWorld(generate("braided_maze", 49, 49, 1))},
    "open, 4M steps": {"steps": 4_000_000},
}
CURVED = {f"circle {radius} m": {"domain": circle(radius)} for radius in (20, 8)}
LANES = {
    "4 m": {},
    "2 m": {"domain": Bicycle(lane_width=2)},
    "8 m": {"domain": Bicycle(lane_width=8)},
    "4 m, 4M steps": {"steps": 4_000_000},
    **CURVED,
}
SWITCHES = [Switches(*on) for on in product((False, True), repeat=3)]


def trials(store, workers, name, switches, **changes):
    paper = load_experiment(name)
    base = paper.changed(test=paper.test.changed(every=10_000), **changes)
    studies = []
    for design in (main_experiment, eager_experiment):
        studies.append(Results(design(base, switches), store))
        compute_missing(studies[-1], workers, None, lambda progress: None, never)
    return DomainResults(*studies)


def findings(maze, bicycle):
    return judge_claims({"Maze": maze, "Bicycle": bicycle}, "", maze.main.experiment.steps)


def holding(found):
    return [finding.claim for finding in found if finding.verdict == "holds"]


def merit(found):
    verdicts = Counter(finding.verdict for finding in found)
    return verdicts["holds"], verdicts["partly"], -verdicts["fails"]


def title(setting):
    switches, maze, lane = setting
    on = ", ".join(name for name, on in switches._asdict().items() if on) or "no switch"
    return f"{on} | {maze} | {lane}"


def search(store, arguments):
    found = {}
    for switches in SWITCHES:
        mazes, lanes = (
            {
                name: trials(store, arguments.workers, paper, switches, runs=arguments.runs, **table[name])
                for name in names
            }
            for paper, table, names in (
                ("paper-maze", MAZES, arguments.mazes),
                ("paper-bicycle", LANES, arguments.lanes),
            )
        )
        found |= {(switches, maze, lane): findings(mazes[maze], lanes[lane]) for maze, lane in product(mazes, lanes)}
    return found


def confirm(store, arguments, setting, claims):
    """The Maze's runs are the search's own unless one of its claims is wanted."""
    switches, maze, lane = setting
    fresh = {"runs": arguments.confirm, "seed": 1}
    mazes = fresh if 1 in claims else {"runs": arguments.runs}
    found = findings(
        trials(store, arguments.workers, "paper-maze", switches, **mazes, **MAZES[maze]),
        trials(store, arguments.workers, "paper-bicycle", switches, **fresh, **LANES[lane]),
    )
    print(f"\n{title(setting)}, on {arguments.confirm} fresh runs:")
    for claim in claims:
        print(f"  {claim:2} {found[claim - 1].verdict}: {found[claim - 1].evidence}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--confirm", type=int, default=140, help="the fresh runs of the best setting")
    parser.add_argument("--mazes", nargs="+", choices=MAZES, default=list(MAZES))
    parser.add_argument("--lanes", nargs="+", choices=LANES, default=list(LANES))
    parser.add_argument("--workers", type=int)
    arguments = parser.parse_args()
    with locking(arguments.folder) as store:
        found = search(store, arguments)
        ranked = sorted(found, key=lambda setting: merit(found[setting]), reverse=True)
        print(f"The claims that hold with the best maze for each set of switches and lane, in {arguments.runs} runs:")
        for switches, lane in product(SWITCHES, arguments.lanes):
            best = next(setting for setting in ranked if setting[::2] == (switches, lane))
            print(f"  {title(best)} | {holding(found[best])}")
        print(f"\nOf {len(found)} settings, those in which each claim holds:")
        for claim in range(1, 15):
            settings = [setting for setting in found if claim in holding(found[setting])]
            mazes, lanes = (dict(Counter(setting[place] for setting in settings)) for place in (1, 2))
            print(f"  {claim:2} {len(settings):3} {mazes} {lanes}")
        for lane in (lane for lane in arguments.lanes if lane in CURVED):
            confirm(store, arguments, (SWITCHES[0], arguments.mazes[0], lane), range(8, 12))
        print("\nThe best setting:", flush=True)
        confirm(store, arguments, ranked[0], range(1, 15))


if __name__ == "__main__":
    main()

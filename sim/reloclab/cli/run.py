"""`reloclab run`."""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from typing import TYPE_CHECKING

from reloclab.cli.terminal import add_running_arguments, advising, showing_progress, whole_number
from reloclab.errors import Cancelled, InputError, never
from reloclab.files import naming

if TYPE_CHECKING:
    from reloclab.domains.domain import Domain, Problem
    from reloclab.experiments.experiment import Experiment
    from reloclab.experiments.results import Results

MOST_VERDICTS, MOST_SOLVED_STATES = 24, 25_000


def add_arguments(parser: ArgumentParser) -> None:
    about = "an experiment, a lesson, a map or a track: a file, or a name from reloclab list"
    parser.add_argument("experiment", metavar="EXPERIMENT", help=about)
    add_running_arguments(parser)
    parser.add_argument(
        "--runs", metavar="N", type=whole_number, help="the runs of each method, in place of the file's"
    )
    parser.add_argument("--seed", metavar="N", type=whole_number, help="the seed, in place of the file's")
    parser.add_argument("--map", metavar="MAP", help="run on this map or track, with its own rules")


def run(arguments: Namespace) -> None:
    from reloclab.experiments.picks import picks_in_words
    from reloclab.experiments.running.study import run_experiment

    experiment = _load(arguments.experiment)
    if arguments.map is not None:
        experiment = _on_map(experiment, arguments.map)
    given = {name: value for name in ("runs", "seed") if (value := getattr(arguments, name)) is not None}
    experiment = experiment.changed(**given)
    for warning in _warnings(experiment):
        print(f"Warning: {warning}", file=sys.stderr)
    varied = {*experiment.sweep, *(experiment.tune.lists if experiment.tune else ())}
    if picked := picks_in_words({name: value for name, value in experiment.picked.items() if name not in varied}):
        print(f"Picked for {'the first' if experiment.worlds else 'this'} world: {picked}", file=sys.stderr)
    with showing_progress() as report:
        results = run_experiment(
            experiment, arguments.out, workers=arguments.workers, scheduler=arguments.scheduler, progress=report
        )
    _print_findings(results)
    print(f"The results are in {arguments.out}", file=sys.stderr)


def _load(source: str) -> "Experiment":
    from reloclab.domains.domain import Domain
    from reloclab.experiments.proposal import load_source, propose_experiment

    with advising(source):
        loaded = load_source(source)
    if not isinstance(loaded, Domain):
        return loaded
    with naming(source):
        loaded.check_ready()
    return propose_experiment(loaded)


def _on_map(experiment: "Experiment", source: str) -> "Experiment":
    from reloclab.domains.registry import load_world

    with advising(source):
        world, own = load_world(source), experiment.domain
    with naming(source):
        if world.kind != own.kind:
            raise InputError(f"--map needs an experiment on a {world.kind}, and this one's domain is {own.kind}")
        world.check_ready()
        return experiment.in_world(world)


def _warnings(experiment: "Experiment") -> list[str]:
    """The editor's checks, of every world and of every version of it."""
    worlds: dict[str, Domain] = {f"{name}: ": world for name, world in experiment.worlds} or {"": experiment.domain}
    worlds |= {f"from step {at:,}: ": world for at, world in experiment.changes}
    worlds |= {f"tuning on {name}: ": world for name, world in (experiment.tune.worlds if experiment.tune else ())}
    warnings = [place + problem.message for place, world in worlds.items() for problem in _problems(world)]
    if late := [at for at, _ in experiment.changes if experiment.steps and at >= experiment.steps]:
        warnings.append(f"The change at step {late[0]:,} comes too late for a budget of {experiment.steps:,} steps.")
    return warnings


def _problems(world: "Domain") -> "list[Problem]":
    """What is wrong with its best policy is told only where that is found at once."""
    from reloclab.experiments.yardsticks import impatient

    if (problems := world.problems()) or world.state_count > MOST_SOLVED_STATES:
        return problems
    with suppress(InputError, Cancelled):
        return world.policy_problems(world.solve(impatient(never)))
    return []


def _print_findings(results: "Results") -> None:
    from reloclab.experiments.analysis.aggregate import aggregate
    from reloclab.experiments.analysis.tuning import edge_warnings
    from reloclab.experiments.analysis.verdicts import judge

    for trial in results.trials:
        if trial.chosen and trial.settings:
            print(f"Tuning chose {trial.words} for {trial.method}.")
    for warning in edge_warnings(results):
        print(f"Warning: {warning}", file=sys.stderr)
    too_many = results.worlds and len(results.arms) > MOST_VERDICTS
    for statistic in ("mean", "arrival"):
        if statistic in results.statistics and not too_many:
            print(*(verdict.sentence for verdict in judge(results, statistic)), sep="\n")
    for row in aggregate(results):
        print(row.sentence)
    if too_many:
        print("comparison.csv has the verdicts in each world.")

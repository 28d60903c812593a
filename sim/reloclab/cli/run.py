"""`reloclab run`."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from reloclab.cli.terminal import add_running_arguments, showing_progress
from reloclab.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("experiment", metavar="EXPERIMENT", help="an experiment file, or a name from reloclab list")
    add_running_arguments(parser)
    parser.add_argument("--runs", metavar="N", type=int, help="the runs of each method, in place of the file's")
    parser.add_argument("--seed", metavar="N", type=int, help="the seed, in place of the file's")
    parser.add_argument("--map", metavar="MAP", help="run on this map with its own rules, and the same budget")


def run(arguments: Namespace) -> None:
    from reloclab.domains.grid.mapfile import load_map
    from reloclab.domains.grid.world import GridWorld
    from reloclab.experiments.analysis.verdicts import judge
    from reloclab.experiments.experimentfile import load_experiment
    from reloclab.experiments.running.study import run_experiment
    from reloclab.files import naming

    experiment = load_experiment(arguments.experiment)
    changes = {name: value for name in ("runs", "seed") if (value := getattr(arguments, name)) is not None}
    if arguments.map is not None:
        if not isinstance(experiment.domain, GridWorld):
            raise InputError(f"{arguments.experiment}: --map needs an experiment on a grid")
        try:
            changes["domain"] = world = load_map(arguments.map)
        except InputError as error:
            foreign = Path(arguments.map).suffix.lower() not in ("", ".toml")
            raise InputError(f"{error}" + foreign * ". Import another tool's map with reloclab convert") from None
        with naming(arguments.map):
            world.check_ready()
    experiment = experiment.changed(**changes)
    with showing_progress() as report:
        results = run_experiment(
            experiment, arguments.out, workers=arguments.workers, scheduler=arguments.scheduler, progress=report
        )
    for statistic in ("mean", "arrival"):
        if statistic in results.statistics:
            print(*(verdict.sentence for verdict in judge(results, statistic)), sep="\n")
    print(f"The results are in {arguments.out}", file=sys.stderr)

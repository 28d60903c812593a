"""`reloclab reproduce`."""

import sys
from argparse import ArgumentParser, Namespace

from reloclab.cli.terminal import add_running_arguments, showing_progress


def add_arguments(parser: ArgumentParser) -> None:
    add_running_arguments(parser)
    parser.add_argument("--quick", action="store_true", help="use few runs and tests, and end within a minute")


def run(arguments: Namespace) -> None:
    from reloclab.experiments.paper.reproduce import reproduce

    with showing_progress() as report:
        reproduction = reproduce(
            arguments.out, arguments.quick, workers=arguments.workers, scheduler=arguments.scheduler, progress=report
        )
    for finding in reproduction.findings:
        print(f"{finding.claim:2}  {finding.reading:7}  {finding.verdict:19}  {finding.text}")
    if arguments.quick:
        print("With so few runs, real differences may not show. Leave out --quick to judge the paper.", file=sys.stderr)
    print(f"The figures and claims.csv are in {arguments.out}", file=sys.stderr)

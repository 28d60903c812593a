"""`reloclab solve`."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from reloclab.cli.terminal import advising
from reloclab.errors import InputError
from reloclab.files import naming
from reloclab.numbers import parse_number

if TYPE_CHECKING:
    from reloclab.domains.domain import Domain


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("world", metavar="MAP", help="a map, an experiment or a lesson: a file, or a built-in name")
    parser.add_argument("--sweeps", metavar="K", help="the values after K synchronous sweeps from 0")
    parser.add_argument(
        "--policy", metavar="POLICY", help='evaluate a policy: "random", or a CSV file like the one that this prints'
    )


def run(arguments: Namespace) -> None:
    from reloclab.domains.solver.backups import best_actions
    from reloclab.domains.solver.planning import PlanningState
    from reloclab.domains.solver.solution import policy_values, solve
    from reloclab.experiments.export.value_tables import read_policy, value_lines

    with naming("--sweeps"):
        sweeps = None if arguments.sweeps is None else int(parse_number(arguments.sweeps, whole=True))
        if sweeps is not None and sweeps < 0:
            raise InputError(f"must be 0 or more, not {sweeps}")
    world = _load(arguments.world)
    with naming(arguments.world):
        world.check_ready()
        model, problems, remarks = world.exact_model(), world.problems(), []
    policy = None
    if arguments.policy is not None:
        is_random = arguments.policy.strip().lower() == "random"
        policy = model.all_actions() if is_random else read_policy(Path(arguments.policy), world, model)

    if sweeps is not None:
        plan = PlanningState.begin(model, "value_iteration" if policy is None else "policy_evaluation", policy).after(
            sweeps
        )
        values, best = plan.values, plan.greedy
    elif policy is not None:
        values = policy_values(model, policy)
        best = best_actions(model, values)
    else:
        solution = solve(model)
        values, best, remarks = solution.values, solution.best, solution.remarks
        problems = problems or world.policy_problems(solution)
    sys.stdout.writelines(value_lines(world, values, best))
    for message in (*(f"Warning: {problem.message}" for problem in problems), *remarks):
        print(message, file=sys.stderr)


def _load(source: str) -> "Domain":
    from reloclab.domains.domain import Domain
    from reloclab.domains.registry import built_in_worlds, load_world
    from reloclab.experiments.proposal import load_source

    with advising(source):
        loaded = load_world(source) if source.lower() in built_in_worlds() else load_source(source)
    if isinstance(loaded, Domain):
        return loaded
    if len(loaded.worlds) > 1 or loaded.changes:
        print("The experiment has several worlds or versions, and this is the first.", file=sys.stderr)
    return loaded.domain

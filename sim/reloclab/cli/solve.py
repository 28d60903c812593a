"""`reloclab solve`."""

import sys
from argparse import ArgumentParser, Namespace


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("map", metavar="MAP", help="a map file, or the name of a built-in map")


def run(arguments: Namespace) -> None:
    import numpy as np

    from reloclab.domains.grid.mapfile import load_map
    from reloclab.domains.grid.solver import solve
    from reloclab.files import naming

    world = load_map(arguments.map)
    with naming(arguments.map):
        world.check_ready()
        solution = solve(world)
    names = [" ".join(name for a, name in enumerate(world.action_names) if bits >> a & 1) for bits in range(16)]
    print("x,y,memory,value,actions")
    for memory, values, actions in zip(world.rules.memories, solution.values, solution.actions, strict=True):
        for y in range(world.height):
            columns = np.flatnonzero(actions[y])
            states = zip(columns.tolist(), values[y, columns].tolist(), actions[y, columns].tolist(), strict=True)
            sys.stdout.write("".join(f"{x},{y},{memory},{value:z.12g},{names[bits]}\n" for x, value, bits in states))
    for remark in solution.remarks:
        print(remark, file=sys.stderr)

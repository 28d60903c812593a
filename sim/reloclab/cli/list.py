"""`reloclab list`."""

from argparse import ArgumentParser, Namespace

from reloclab_resources import built_in, describe


def add_arguments(parser: ArgumentParser) -> None:
    pass


def run(arguments: Namespace) -> None:
    width = max(map(len, [*built_in("maps"), *built_in("experiments")]))
    for folder in ("maps", "experiments"):
        print(f"{folder.capitalize()}:")
        for name in built_in(folder):
            print(f"  {name:<{width}}  {describe(folder, name).title}")

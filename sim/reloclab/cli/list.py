"""`reloclab list`."""

from argparse import ArgumentParser, Namespace

from reloclab_resources import Folder, built_in, describe

FOLDERS: tuple[Folder, ...] = ("maps", "tracks", "experiments")


def add_arguments(parser: ArgumentParser) -> None:
    pass


def run(arguments: Namespace) -> None:
    width = max(len(name) for folder in FOLDERS for name in built_in(folder))
    for folder in FOLDERS:
        print(f"{folder.capitalize()}:")
        for name in built_in(folder):
            print(f"  {name:<{width}}  {describe(folder, name).title}")

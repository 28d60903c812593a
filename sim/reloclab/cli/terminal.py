"""What the commands share: options, advice on files, and a progress bar on standard error."""

import sys
import time
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from reloclab.errors import InputError
from reloclab.numbers import parse_number

if TYPE_CHECKING:
    from reloclab.experiments.running.runner import Progress, Report

LOG_SECONDS = 10


def number(text: str, whole: bool = False) -> float:
    """An option's value, as people type it."""
    try:
        return parse_number(text, whole)
    except InputError as error:
        raise ArgumentTypeError(error) from None


def whole_number(text: str) -> int:
    return int(number(text, whole=True))


def add_running_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--out", metavar="DIR", type=Path, required=True, help="the folder to write, or to resume")
    parser.add_argument("--workers", metavar="N", type=whole_number, help="how many cores to use (default: all)")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on the Dask cluster with this scheduler")


@contextmanager
def advising(source: str) -> Iterator[None]:
    """Say what to do with a file of another sort than the command reads."""
    try:
        yield
    except InputError as error:
        path, suffix = Path(source), Path(source).suffix.lower()
        if (inner := path / "experiment.toml").is_file():
            advice = f"Give the file {inner}"
        elif not path.is_file() or suffix in ("", ".toml", ".reloclab"):
            raise
        elif suffix == ".npz":
            advice = f'Name a table in an experiment: [domain], with kind = "table" and file = "{path.name}"'
        else:
            advice = "Import another tool's map with reloclab convert"
        raise InputError(f"{str(error).rstrip('.')}. {advice}") from None


@contextmanager
def showing_progress() -> Iterator["Report"]:
    """A bar in a terminal, and a line now and then in a log."""
    try:
        with _bar() if sys.stderr.isatty() else _log() as report:
            yield report
    except KeyboardInterrupt:
        print("The finished runs are kept: the same command resumes.", file=sys.stderr)
        raise


@contextmanager
def _bar() -> Iterator["Report"]:
    from rich import progress as bars
    from rich.console import Console

    columns = ("{task.description}", bars.BarColumn(), bars.TaskProgressColumn(), "{task.fields[count]}")
    with bars.Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=4) as bar:
        task = bar.add_task("Starting", total=1, count="")
        yield lambda now: bar.update(task, completed=now.fraction, description=now.stage, count=_count(now))


@contextmanager
def _log() -> Iterator["Report"]:
    stage, logged = "", 0.0

    def report(progress: "Progress") -> None:
        nonlocal stage, logged
        if progress.stage != stage or time.monotonic() > logged + LOG_SECONDS:
            stage, logged = progress.stage, time.monotonic()
            print(f"{stage}: {_count(progress)}", file=sys.stderr)

    yield report


def _count(progress: "Progress") -> str:
    from reloclab.experiments.running.estimate import format_duration

    left = "" if progress.seconds_left is None else f", about {format_duration(progress.seconds_left)} left"
    return f"{progress.done:,} of {progress.total:,} runs{left}"

"""What was done to a race's runs on the way, as the JSON that a saved run holds."""

from collections.abc import Callable, Sequence
from functools import partial

from pydantic import BaseModel, ConfigDict, NonNegativeInt, ValidationError

from reloclab.engine.condition import Condition
from reloclab.errors import InputError
from reloclab.experiments.experimentfile import FORMAT, format_experiment, parse_experiment
from reloclab.experiments.watching.race import experiment_of
from reloclab.experiments.watching.replay import History, Intervention
from reloclab.files import MAX_FILE_BYTES, naming, parse_toml


class _Histories(BaseModel):
    model_config = ConfigDict(defer_build=True)

    runs: list[tuple[str, list[tuple[NonNegativeInt, NonNegativeInt | str]]]]
    """As in `History`, with each condition as an experiment file."""


def format_histories(histories: Sequence[History]) -> bytes | None:
    """None if they pass the limit for a file, as dozens of edits to the largest map do."""
    room = MAX_FILE_BYTES

    def text_of(unpack: Callable[[], Condition]) -> str:
        nonlocal room
        text = format_experiment(experiment_of([unpack()])) if room > 0 else ""
        room -= len(text)
        return text

    runs = [
        (text_of(first), [(after, what if isinstance(what, int) else text_of(what)) for after, what in later])
        for first, later in histories
    ]
    content = _Histories(runs=runs).model_dump_json().encode()
    return content if room > 0 and len(content) <= MAX_FILE_BYTES else None


def parse_histories(content: bytes, count: int) -> list[History]:
    """Of so many runs. A condition is read only when a replay comes to it."""
    try:
        runs = _Histories.model_validate_json(content).runs
    except ValidationError:
        runs = []
    if len(runs) != count:
        raise InputError("its history cannot be read")
    return [
        History(
            partial(_condition, first),
            tuple(Intervention(at, what if isinstance(what, int) else partial(_condition, what)) for at, what in later),
        )
        for first, later in runs
    ]


def _condition(text: str) -> Condition:
    with naming("the run's history"):
        experiment = parse_experiment(parse_toml(text, FORMAT), None)
        return experiment.condition(experiment.methods[0])

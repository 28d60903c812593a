"""The CSV of `solve`: a value and some actions for each state. The same file, read back, is a policy."""

import csv
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np

from reloclab.domains.domain import Domain
from reloclab.domains.solver.model import Flags, Floats, Model
from reloclab.errors import InputError, suggest
from reloclab.experiments.export.csv_files import cell
from reloclab.files import naming, read_text

_ROWS_AT_ONCE = 50_000


def value_lines(world: Domain, values: Floats, actions: Flags) -> Iterator[str]:
    """A header, then rows for the states that have a value."""
    states, action_names, quoted = np.flatnonzero(~np.isnan(values)), world.action_names, cache(cell)

    @cache
    def listed(bits: int) -> str:
        return cell(" ".join(name for action, name in enumerate(action_names) if bits >> action & 1))

    yield ",".join([*world.solution_columns(states[:0]), "value", "actions"]) + "\n"
    for first in range(0, len(states), _ROWS_AT_ONCE):
        some = states[first : first + _ROWS_AT_ONCE]
        columns = [list(map(quoted, column.tolist())) for column in world.solution_columns(some).values()]
        columns.append([f"{value:z.12g}" for value in values[some].tolist()])
        columns.append(list(map(listed, (actions[some] @ 2 ** np.arange(len(action_names), dtype=np.uint64)).tolist())))
        yield "\n".join(map(",".join, zip(*columns, strict=True))) + "\n"


def read_policy(path: Path, world: Domain, model: Model) -> Flags:
    """The agent picks at random among a row's actions, and among all in a state that has no row."""
    states, policy = np.flatnonzero(model.acts), model.all_actions()
    columns = world.solution_columns(states)
    names = zip(*(column.tolist() for column in columns.values()), strict=True)
    numbers = {tuple(str(part).lower() for part in name): state for name, state in zip(names, states, strict=True)}
    actions = {name.lower(): action for action, name in enumerate(world.action_names)}
    with naming(path):
        if not path.suffix and not path.exists():
            raise InputError('a policy is "random", or a CSV file')
        rows = list(_rows(read_text(path), [*columns, "actions"]))
        if not any(cells[-1] for _, cells in rows):
            raise InputError("no row names an action")
        for line, (*place, listed) in rows:
            with naming(f"line {line}"):
                if tuple(place) not in numbers:
                    raise InputError(f"the agent cannot act in the state {', '.join(place):.60}")
                if unknown := [name for name in listed.split() if name not in actions]:
                    raise InputError(f'unknown action "{unknown[0]:.60}". {suggest(unknown[0], actions)}')
                if listed:
                    policy[numbers[tuple(place)]] = [name in listed.split() for name in actions]
    return policy


def _rows(text: str, wanted: list[str]) -> Iterator[tuple[int, list[str]]]:
    lines = text.lower().split("\n")
    header = next((number for number, line in enumerate(lines) if all(name in line for name in wanted)), 0)
    reader = csv.reader(lines[header:], delimiter=max(",;\t", key=lines[header].count))
    try:
        rows = [(header + reader.line_num, [text.strip() for text in row]) for row in reader if "".join(row).strip()]
    except csv.Error as error:
        raise InputError(f"this is not a CSV file ({error})") from None
    names = rows[0][1] if rows else []
    if not set(wanted) <= set(names):
        raise InputError(f"a policy needs a header with the columns {', '.join(wanted)}")
    for line, row in rows[1:]:
        if len(row) != len(names):
            raise InputError(f"line {line}: it has {len(row)} cells, and the header has {len(names)}")
        yield line, [row[names.index(name)].removesuffix(".0") for name in wanted]

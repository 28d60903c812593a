"""The values that the lab picks for a world, wherever the user has set none."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any

from reloclab.domains.domain import Domain
from reloclab.errors import InputError, suggest
from reloclab.experiments.sweeps import format_value, plain
from reloclab.files import fold_keys, naming
from reloclab.numbers import parse_number
from reloclab.settings import Settings

PICKABLE = {
    "alpha": "learner",
    "epsilon": "learner",
    "steps": "",
    "episode_limit": "",
    "every": "test",
    "max_steps": "test",
    "measure": "test",
}
"""Each with the table that holds it."""
RATES = ("alpha", "epsilon")
CHECKPOINTS = 200


def with_picks(table: Mapping[str, Any], domain: Domain) -> dict[str, Any]:
    """An experiment's table with its gaps filled in, and with those values also under `picked`.

    A value counts as picked only while it equals its copy there, so an edit by any means makes it the user's.
    """
    earlier = _earlier_picks(table.get("picked", {}))
    given = stated(table)
    picked = {name: value for name, value in earlier.items() if name in given and plain(given[name]) == value}
    # A stated budget of steps keeps the paper's tests, and its episodes are never cut unasked.
    wanted = {*RATES, "every"} if table.get("episodes") is not None else RATES if "steps" in given else PICKABLE
    gaps = {*wanted, *earlier} - given.keys() - ({"steps"} if table.get("episodes") is not None else set())
    fresh = {name: value for name, value in _suggested(domain, table).items() if name in gaps} if gaps else {}
    picked |= fresh
    return _with_values(table, fresh) | {"picked": {name: picked[name] for name in PICKABLE if name in picked}}


def stated(table: Mapping[str, Any]) -> dict[str, Any]:
    """The pickable values that an experiment's table sets."""
    holders = {holder: _as_table(table.get(holder, {})) if holder else table for holder in set(PICKABLE.values())}
    values = {name: holders[holder].get(name) for name, holder in PICKABLE.items()}
    return {name: value for name, value in values.items() if value is not None}


def without(table: Mapping[str, Any], names: Collection[str]) -> dict[str, Any]:
    """The table with gaps, which will be picked afresh."""
    if unknown := [name for name in names if name not in PICKABLE]:
        raise InputError(f'the lab does not pick "{unknown[0]}". {suggest(unknown[0], PICKABLE)}')
    gaps = dict.fromkeys(names)
    return _with_values(table, gaps) | {"picked": table.get("picked", {}) | gaps}


def picks_in_words(picked: Mapping[str, Any]) -> str:
    """As a file would state them."""
    values = {name: value for name, value in picked.items() if value is not None}
    return ", ".join(f"{'test.' * (PICKABLE[name] == 'test')}{name} = {format_value(values[name])}" for name in values)


def _earlier_picks(given: object) -> dict[str, Any]:
    with naming("picked"):
        if not isinstance(given, dict):
            raise InputError("must be a table, as the lab writes it. It can be deleted")
        if unknown := [name for name in given if name not in PICKABLE]:
            raise InputError(f'unknown key "{unknown[0]}". {suggest(unknown[0], PICKABLE)}')
    return given


def _suggested(domain: Domain, table: Mapping[str, Any]) -> dict[str, Any]:
    suggestion = domain.suggestion()
    budget, cost = _whole_part(table.get("episodes") or table.get("steps")), _whole_part(table.get("cost"))
    every = suggestion.test_every if budget in (0, suggestion.steps) else max(1, budget // CHECKPOINTS)
    return {
        "alpha": suggestion.alpha,
        "epsilon": suggestion.epsilon,
        "steps": max(suggestion.steps, cost + 1),
        "episode_limit": suggestion.episode_limit,
        "every": every,
        "max_steps": suggestion.max_steps,
        "measure": suggestion.measure or domain.measures[0],
    }


def _whole_part(given: Any) -> int:
    """0 for anything but a number, which is explained later, when the table is checked."""
    with suppress(InputError, TypeError, ValueError, OverflowError):
        return int(parse_number(given, whole=True) if isinstance(given, str) else given)
    return 0


def _with_values(table: Mapping[str, Any], values: Mapping[str, Any]) -> dict[str, Any]:
    """None takes a value out."""
    result = dict(table)
    for name, value in values.items():
        holder = result
        if key := PICKABLE[name]:
            if not isinstance(result.get(key, {}), dict | Settings):
                continue
            holder = result[key] = _as_table(result.get(key, {}))
        holder.pop(name, None)
        if value is not None:
            holder[name] = value
    return result


def _as_table(given: object) -> dict[str, Any]:
    if isinstance(given, Settings):
        kind = {"kind": given.kind} if hasattr(given, "kind") else {}
        return kind | {name: getattr(given, name) for name in given.model_fields_set}
    return fold_keys(given) if isinstance(given, dict) else {}

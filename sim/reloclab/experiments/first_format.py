"""What release 0.1.0 can read. An experiment that uses nothing more is still saved in its format."""

from collections.abc import Mapping
from typing import Any

_TABLES = ("domain", "learner", "test", "sweep", "method")
_KEYS = {"format", "version", "runs", "seed", "steps", "cost", "threshold", *_TABLES}
_LEARNERS = {
    "q_learning": (),
    "sarsa_lambda": ("trace_decay",),
    "dyna_q": ("planning",),
    "prioritized_sweeping": ("planning", "threshold"),
    "count_based": ("bonus",),
    "tile_coding": ("tiles",),
}
_LEARNER_KEYS = {"kind", "alpha", "epsilon", *(key for keys in _LEARNERS.values() for key in keys)}
_CHOICES = {
    "when": {"never", "in_trouble", "bored", "adaptive", "fixed_rate", "always"},
    "where": {"uncertain", "uncertain_update", "random", "latest", "start", "least_visited"}
    | {"largest_update", "misranked"},
    "kind": set(_LEARNERS),
    "slip": {"random", "sideways", "diagonal"},
}
_METHOD_KEYS = {"name", "when", "where", "reading", "cost", "learner", "mu", "nu", "phi", "rho", "tries"}
_SWITCHES = {"clear_on_relocation", "value_before_update", "clip_rho"}


def in_first_format(document: Mapping[str, Any]) -> dict[str, Any] | None:
    """The document in format 1, or None if it needs a later one."""
    known = _METHOD_KEYS | _SWITCHES
    swept = known | _LEARNER_KEYS | document["domain"].keys() | {"reward_floor"}
    fits = (
        document.keys() <= _KEYS
        and _fits(document["learner"], _LEARNER_KEYS)
        and all(_fits(method, known) for method in document["method"])
        and all(_fits({name: value}, swept) for name, values in document.get("sweep", {}).items() for value in values)
    )
    return {**document, "format": 1} if fits else None


def _fits(table: Mapping[str, Any], keys: set[str]) -> bool:
    return table.keys() <= keys and all(_is_known(key, value) for key, value in table.items())


def _is_known(key: str, value: Any) -> bool:
    if key == "learner":
        return _fits(value if isinstance(value, dict) else {"kind": value}, _LEARNER_KEYS)
    if isinstance(value, dict):
        return value.keys() == {"start", "end", "decay"}
    return key not in _CHOICES or value in _CHOICES[key]

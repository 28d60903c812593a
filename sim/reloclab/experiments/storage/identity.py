"""What decides a run's numbers, as plain data. Its hash names the folder of runs, so equal conditions share them."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

from reloclab.domains.domain import Domain
from reloclab.engine.condition import Condition
from reloclab.experiments.sweeps import format_value
from reloclab.plugins.own_code import OwnCode, own_code

_LONGEST_TEXT = 40


class Describer:
    """It remembers worlds and code, so it should not outlive one look at an experiment."""

    def __init__(self, exact: bool = False) -> None:
        self._exact = exact
        self._domains: dict[int, tuple[Domain, dict[str, Any]]] = {}
        self._codes: dict[tuple[type, ...], dict[str, OwnCode]] = {}

    @property
    def code(self) -> dict[str, OwnCode]:
        """Of the kinds so far that are not built in."""
        return {name: code for codes in self._codes.values() for name, code in codes.items()}

    def run(self, condition: Condition) -> dict[str, Any]:
        """All but a run's own number and the release. What is not in use is left out, so new settings orphan none."""
        method, learner = condition.effective_method, condition.effective_learner
        table = {key: value for key, value in method.to_table().items() if key not in ("name", "reading")}
        kinds = tuple(map(type, (condition.domain, learner, method.when, method.where)))
        if kinds not in self._codes:
            self._codes[kinds] = own_code(condition)
        optional = {name: getattr(condition, name) for name in ("steps", "episodes", "episode_limit")}
        optional |= {"exact": self._exact, "code": {name: code.digest for name, code in self._codes[kinds].items()}}
        return {
            **{name: value for name, value in optional.items() if value},
            **self._world(condition),
            "seed": condition.seed,
            "test": condition.test.model_dump() | {"measure": condition.measure},
            **(table | method.switches._asdict() if method.relocates else {"when": method.when.kind}),
            "cost": condition.effective_cost,
            "learner": learner.to_table(),
        }

    def task(self, condition: Condition) -> str:
        """Conditions with the same task have the same optimal score."""
        return hash_of([self._world(condition), condition.measure, condition.test.max_steps])

    def _world(self, condition: Condition) -> dict[str, Any]:
        changes = {str(at): self._domain(version) for at, version in condition.changes}
        return {"domain": self._domain(condition.domain), **({"change": changes} if changes else {})}

    def _domain(self, domain: Domain) -> dict[str, Any]:
        if id(domain) not in self._domains:
            table = {key: _shortened(key, value) for key, value in domain.to_table().items()}
            content = domain.content_hash
            self._domains[id(domain)] = domain, table | ({"content": f"#{content}"} if content else {})
        return self._domains[id(domain)][1]


def _shortened(key: str, value: Any) -> Any:
    brief = isinstance(value, int | float) or (isinstance(value, str) and len(value) < _LONGEST_TEXT and key != "tiles")
    return value if brief else f"#{hash_of(value)}"


def hash_of(description: object) -> str:
    return hashlib.sha256(json.dumps(description, sort_keys=True, default=str).encode()).hexdigest()[:16]


def key_of(condition: Condition, exact: bool = False) -> str:
    return hash_of(Describer(exact).run(condition))


def difference(held: Mapping[str, Any], wanted: Mapping[str, Any]) -> str:
    """The first thing in which two descriptions differ, in words."""
    names = [name for name in ("code", *held, *wanted) if _differ(held.get(name), wanted.get(name))]
    name = names[0] if names else "something"
    was, now = held.get(name, "unset"), wanted.get(name, "unset")
    if name == "code" and isinstance(was, dict) and isinstance(now, dict) and was.keys() == now.keys():
        return f"the code of {next(kind for kind in was if was[kind] != now[kind])} has changed"
    if isinstance(was, dict) and isinstance(now, dict):
        return f"{name}.{difference(was, now)}"
    if name in ("code", "change") or str(was).startswith("#") or str(now).startswith("#"):
        return f"{name} differ{'' if name.endswith('s') else 's'}"
    return f"{name} is {format_value(was)}, not {format_value(now)}"


def _differ(one: object, other: object) -> bool:
    return hash_of(one) != hash_of(other)

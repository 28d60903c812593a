"""The code of the kinds in a condition that are not built in: to record with results, and to send to workers."""

import linecache
import pickle
import sys
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, NamedTuple, cast

from reloclab.compiling.content import Content, count_as_users, is_built_in
from reloclab.engine.condition import Condition
from reloclab.learning import LEARNERS
from reloclab.learning.learner import Learner


class OwnCode(NamedTuple):
    digest: str
    """Of the kind's class and all that it reaches. Comments, and the rest of its file, do not count."""
    sources: dict[str, str]
    """The text of the files or notebook cells that hold it, by their names. It is for reading, and is never run."""


def own_code(condition: Condition) -> dict[str, OwnCode]:
    """By names such as "when.surprised". It is empty if every kind is built in."""
    contents = {name: Content(kind) for name, kind in _own_kinds(condition).items()}
    return {name: OwnCode(content.digest, _sources(content)) for name, content in contents.items()}


def pack(condition: Condition) -> bytes:
    """The condition with its users' code inside, so that a worker needs neither the files nor the same disk."""
    import cloudpickle

    kinds = list(_own_kinds(condition).values())
    names = {item.__name__ if isinstance(item, ModuleType) else item.__module__ for item in Content(kinds).users_code}
    for name in names & sys.modules.keys() - {"builtins"}:
        cloudpickle.register_pickle_by_value(sys.modules[name])
    return bytes(cloudpickle.dumps((kinds, condition)))


def unpack(packed: bytes) -> Condition:
    kinds, condition = pickle.loads(packed)
    for kind in kinds:
        count_as_users(kind)
        if issubclass(kind, Learner):
            LEARNERS.register(kind)  # A method names its learner by kind.
    return cast(Condition, condition)


def _own_kinds(condition: Condition) -> dict[str, type]:
    method = condition.method
    used: dict[str, Any] = {"domain": condition.domain, "learner": condition.effective_learner}
    used |= {"when": method.when, "where": method.where} if method.relocates else {}
    kinds = {f"{role}.{item.kind}": type(item) for role, item in used.items() if not is_built_in(type(item))}
    for kind in kinds.values():
        count_as_users(kind)
    return kinds


def _sources(content: Content) -> dict[str, str]:
    files = {
        item.__code__.co_filename
        if isinstance(item, FunctionType)
        else getattr(item if isinstance(item, ModuleType) else sys.modules.get(item.__module__), "__file__", None)
        for item in content.users_code
    }
    sources: dict[str, str] = {}
    for file in sorted(filter(None, files)):
        if text := "".join(linecache.getlines(file)):
            name = Path(file).name
            sources[f"{len(sources)}-{name}" if name in sources else name] = text
    return sources

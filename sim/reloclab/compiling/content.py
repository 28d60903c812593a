"""The hash of what some code does: its instructions, and every function, class and constant that they reach.

Comments, line numbers and the names of files do not count.
"""

import builtins
import dis
import hashlib
import inspect
import sys
from collections.abc import Iterable, Mapping
from enum import Enum
from functools import cache, cached_property, partial
from pathlib import Path
from types import CodeType, FunctionType, ModuleType, NoneType, SimpleNamespace
from typing import Any

import numpy as np

_PLAIN = (NoneType, bool, int, float, complex, str, bytes, range, slice, Path, Enum, np.generic, np.dtype)
_installed_by_users: set[str] = set()


def is_built_in(item: object) -> bool:
    return _package(item) in ("reloclab", "reloclab_app", "reloclab_resources")


def is_users(item: Any) -> bool:
    """Whether a function, class or module is neither the lab's nor a library's."""
    package = _package(item)
    if package == "builtins":  # So say the classes that `exec` makes, too.
        return isinstance(item, type) and not hasattr(builtins, item.__name__)
    return not is_built_in(item) and (package in _installed_by_users or not _is_library(package))


def count_as_users(item: object) -> None:
    """A package that defines a kind or a part is no mere library, even if it is installed."""
    if not is_built_in(item):
        _installed_by_users.add(_package(item))


@cache
def names_used(code: CodeType) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The globals that the code reads, and all the names in it, which include attributes."""
    read = {step.argval for step in dis.get_instructions(code) if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
    inner = [names_used(constant) for constant in code.co_consts if isinstance(constant, CodeType)]
    every = set(code.co_names).union(*(names[1] for names in inner))
    return tuple(sorted(read.union(*(names[0] for names in inner)))), tuple(sorted(every))


class Content:
    """Libraries count by name alone, and so does the lab itself unless `built_in` is set."""

    def __init__(self, *roots: object, built_in: bool = False) -> None:
        self.users_code: list[Any] = []
        """The functions, classes and modules of users that were reached."""
        self._built_in = built_in
        self._hash = hashlib.sha256()
        self._seen: dict[int, tuple[int, object]] = {}
        self._add_all(roots)

    @property
    def digest(self) -> str:
        return self._hash.hexdigest()[:32]

    def _write(self, *words: object) -> None:
        self._hash.update(repr(words).encode(errors="backslashreplace"))

    def _add_all(self, items: Iterable[object], attributes: tuple[str, ...] = ()) -> None:
        for item in items:
            self._add(item, attributes)
        self._write("end")

    def _add(self, item: Any, attributes: tuple[str, ...] = ()) -> None:
        if isinstance(item, _PLAIN):
            self._write(item)
        elif isinstance(item, tuple):
            self._add_all([type(item), *item], attributes)
        elif isinstance(item, set | frozenset):
            self._write(sorted(Content(member, built_in=self._built_in).digest for member in item))
        elif isinstance(item, CodeType):
            self._write(item.co_code, item.co_names, item.co_varnames, item.co_argcount, item.co_exceptiontable)
            self._add_all(item.co_consts)
        elif isinstance(item, ModuleType):
            self._add_module(item, attributes)
        elif id(item) in self._seen:
            self._write("again", self._seen[id(item)][0])
        else:
            self._seen[id(item)] = len(self._seen), item
            self._add_all(self._inside(item))

    def _add_module(self, module: ModuleType, attributes: tuple[str, ...]) -> None:
        if not self._follows(module):
            self._write(module.__name__)
            return
        for name in attributes:
            if name in vars(module):
                self._add(vars(module)[name], tuple(other for other in attributes if other != name))

    def _inside(self, item: Any) -> Iterable[object]:
        if isinstance(item, np.ndarray):
            contents = item.tolist() if item.dtype.hasobject else hashlib.sha256(item.tobytes()).digest()
            return item.dtype, item.shape, contents
        if isinstance(item, list | Mapping):
            return item.items() if isinstance(item, Mapping) else item
        if isinstance(item, FunctionType | type) and self._follows(item):
            return self._inside_function(item) if isinstance(item, FunctionType) else _inside_class(item)
        if isinstance(item, property | cached_property | partial):
            return [getattr(item, name, None) for name in ("fget", "func", "args", "keywords")]
        if inspect.ismethod(item):
            return item.__func__, item.__self__
        if hasattr(item, "__wrapped__"):
            return item.__wrapped__, getattr(item, "targetoptions", None)
        if hasattr(item, "__name__"):
            return _package(item), str(item.__name__)
        holds_settings = isinstance(item, SimpleNamespace) or is_users(type(item)) or is_built_in(type(item))
        return type(item), getattr(item, "__dict__", None) if holds_settings else None

    def _inside_function(self, function: FunctionType) -> Iterable[object]:
        read, attributes = names_used(function.__code__)
        self._add_all((function.__globals__.get(name) for name in read), attributes)
        self._add_all((cell.cell_contents for cell in function.__closure__ or ()), attributes)
        taught = extensions_in(function.__module__) if is_built_in(function) else None
        return function.__code__, function.__defaults__, function.__kwdefaults__, taught

    def _follows(self, item: Any) -> bool:
        if is_users(item):
            self.users_code.append(item)
            return True
        return self._built_in and is_built_in(item)


@cache
def extensions_in(module_name: str) -> str:
    """A module that uses numba itself can teach it what no function refers to, so all its text and constants count."""
    module = sys.modules[module_name]
    members = [item for name, item in vars(module).items() if not name.startswith("__")]
    if not any(_package(item) in ("numba", "llvmlite") for item in members):
        return ""
    return Content(inspect.getsource(module), [item for item in members if isinstance(item, int | float)]).digest


def _inside_class(cls: type) -> Iterable[object]:
    members = {
        name: member
        for name, member in sorted(vars(cls).items())
        if isinstance(member, FunctionType) or not name.startswith(("__", "_abc"))
    }
    return cls.__module__ if is_built_in(cls) else None, cls.__name__, cls.__bases__, members


def _package(item: Any) -> str:
    module = item.__name__ if isinstance(item, ModuleType) else getattr(item, "__module__", "builtins")
    return str(module or "__main__").partition(".")[0]


@cache
def _is_library(package: str) -> bool:
    if package in sys.stdlib_module_names or package.startswith("namedtuple_"):
        return True
    file = Path(getattr(sys.modules.get(package), "__file__", None) or "")
    bundled = hasattr(sys, "_MEIPASS") and file.is_relative_to(sys._MEIPASS)
    usual = not {"site-packages", "dist-packages"}.isdisjoint(file.parts)
    # `pip install --target` and a cluster's modules put libraries anywhere, but beside their record.
    return package != "__main__" and (bundled or usual or any(file.parent.parent.glob(f"{package}-*.dist-info")))

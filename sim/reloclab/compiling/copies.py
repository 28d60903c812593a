"""Copies of users' code as it stands, for the compiler.

numba compiles a function once, with the values that its globals had then, and tells NamedTuples apart by name. A
notebook can redefine any of them at any time. So each new content of a part gets a subclass with a new name, and
copies of all the functions that it reaches.
"""

import itertools
from collections.abc import Callable
from types import CellType, FunctionType, ModuleType
from typing import Any

import numba
from numba.extending import is_jitted

from reloclab.compiling.content import is_users, names_used

_numbers = itertools.count(1)
_INHERITED = ("_asdict", "_replace", "_new_tuple")


class Copier:
    def __init__(self, compile_: Callable[[Any], Any], plain: bool) -> None:
        self.methods: dict[tuple[type, str], FunctionType] = {}
        self._compile, self._plain = compile_, plain
        self._copies: dict[Any, Any] = {}

    def part(self, cls: Any) -> Any:
        if cls not in self._copies:
            members = {
                "__slots__": (),
                "__module__": cls.__module__,
                "__new__": cls._new_tuple,
                "__reduce__": lambda self: (cls, tuple(self)),
                "_runs_as_python": self._plain,
            }
            copy = self._copies[cls] = type(f"{cls.__name__}_v{next(_numbers)}", (cls,), members)
            for name in dir(cls):
                method = getattr(cls, name)
                if isinstance(method, FunctionType) and not name.startswith("__") and name not in _INHERITED:
                    self.methods[copy, name] = self._copy(method, ()) if is_users(method) else self._compile(method)
        return self._copies[cls]

    def _copy(self, item: Any, attributes: tuple[str, ...]) -> Any:
        if isinstance(item, type) and hasattr(item, "_new_tuple"):
            return self.part(item)
        if isinstance(item, FunctionType) and is_users(item):
            return self._function(item, self._compile)
        if is_jitted(item) and is_users(item):
            return self._function(item.py_func, numba.jit(**item.targetoptions))
        if isinstance(item, ModuleType) and is_users(item):
            module = ModuleType(item.__name__)
            for name in vars(item).keys() & attributes:
                vars(module)[name] = self._copy(vars(item)[name], tuple(set(attributes) - {name}))
            return module
        return item

    def _function(self, function: FunctionType, compile_: Callable[[Any], Any]) -> Any:
        if function not in self._copies:
            read, attributes = names_used(function.__code__)
            names, cells = dict(function.__globals__), tuple(CellType() for _ in function.__closure__ or ())
            self._copies[function] = compile_(
                FunctionType(function.__code__, names, None, function.__defaults__, cells)
            )
            names |= {name: self._copy(names[name], attributes) for name in read if name in names}
            for cell, original in zip(cells, function.__closure__ or (), strict=True):
                cell.cell_contents = self._copy(original.cell_contents, attributes)
        return self._copies[function]

"""Mistakes in users' code, told as their own line and the cause."""

import dis
import linecache
import re
import traceback
from collections.abc import Sequence
from numbers import Number
from types import CodeType, ModuleType
from typing import Any

import numpy as np
from numba.core import errors
from numba.core.callconv import CPUCallConv
from numba.core.compiler import Compiler
from numba.core.cpu import CPUContext

from reloclab.compiling.content import is_users
from reloclab.errors import InputError


class CodeError(InputError):
    """A mistake in a kind or a part of one's own."""


def at_line(file: str, line: int, cause: str) -> CodeError:
    source = linecache.getline(file, line).strip()
    return CodeError(f"{file}, line {line}: {cause}" + (f"\n    {source}" if source else ""))


def blame(error: BaseException) -> CodeError | None:
    """The error at the last line of a user's code that it came through, below where it was caught."""
    if isinstance(error, SyntaxError) and error.filename:
        return at_line(error.filename, error.lineno or 1, f"{type(error).__name__}: {error.msg}")
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        if is_users(ModuleType(frame.f_globals.get("__name__", ""))):
            return at_line(frame.f_code.co_filename, line, _last_words(error))
    return None


def explain_plain_error(error: Exception) -> CodeError:
    """A bad number that a part returns, such as an action, fails only later, in the lab's own code."""
    last = traceback.extract_tb(error.__traceback__)[-1]
    hint = "Check the states, actions and slots that your part returns."
    return blame(error) or CodeError(f"{_last_words(error)}, in the lab's {last.name}. {hint}")


def explain_misfit(error: Exception, parts: Sequence[Any]) -> CodeError:
    """For parts whose methods compile, but are not what the loop calls for."""
    for part in parts:
        name = _name(part)
        if not hasattr(part, "_new_tuple") and f"of type {name}(" in str(error):
            return CodeError(f"{name} needs @part above its class")
        for field, value in part._asdict().items():
            if not isinstance(value, Number | np.generic | np.ndarray | tuple | None):
                return CodeError(f"{name}.{field} is a {type(value).__name__}, but must be a number, array or part")
    names = " or ".join(dict.fromkeys(map(_name, parts)))
    return CodeError(f"{names} does not take or return what the lab expects: {compilers_reason(error)}")


def _name(part: object) -> str:
    return re.sub(r"_v\d+$", "", type(part).__name__)


def _last_words(error: BaseException) -> str:
    return re.sub(r"_v\d+\b", "", f"{type(error).__name__}: {error}")


def compilers_reason(error: Exception) -> str:
    """The cause alone, out of numba's account of every call that led to it."""
    text = re.sub(r"\x1b\[[\d;]*m", "", str(error))
    if found := re.search(r"Unknown attribute '(\w+)' of type (?:Module\(<module ')?(\w+?)(?:_v\d+)?\b", text):
        return f'{found[2]} has no "{found[1]}"'
    if found := re.search(r"NameError: (name '\w+' is not defined)", text):
        return found[1]
    if "NRT required but not enabled" in text or "Only accept returning of array" in text:
        return "a part's methods cannot make arrays, lists or text, as many NumPy calls do. Write a loop"
    if found := re.search(r"missing a required argument: '\w+'|too many positional arguments", text):
        return f"a call does not match its method: {found[0]}"
    if found := re.search(r"found for signature:\s+>>> (.*)", text):
        return f"these types do not go together: {found[1]:.200}"
    lines = [line.strip() for line in text.splitlines() if line.strip() and not line.startswith("Failed in ")]
    return f"{lines[0]:.300}" if lines else type(error).__name__


class CheckingCompiler(Compiler):  # type: ignore[misc]
    """Compiles a user's function, so that a typo, or later a bad index, is reported with its line."""

    def compile_extra(self, function: Any) -> Any:
        code = function.__code__
        self.state.targetctx.__class__ = _LocatingContext  # Each compiler has a copy of its own.
        try:
            return super().compile_extra(function)
        except (errors.ForceLiteralArg, CodeError):
            raise
        except Exception as error:
            raise at_line(code.co_filename, _line_of(error, code), compilers_reason(error)) from None


def _line_of(error: Exception, code: CodeType) -> int:
    """numba's errors give their place in their text, in an attribute, or only by the name that is wrong."""
    if found := re.search(rf"at {re.escape(code.co_filename)} \((\d+)\)", str(error)):
        return int(found[1])
    if (place := getattr(error, "loc", None)) and place.filename == code.co_filename:
        return int(place.line)
    name = getattr(error, "name", "")
    lines = [step.positions.lineno for step in dis.get_instructions(code) if step.argval == name and step.positions]
    return next(filter(None, lines), code.co_firstlineno)


class _LocatingCalls(CPUCallConv):  # type: ignore[misc]
    def return_user_exc(self, builder: Any, exc: Any, exc_args: Any = None, *rest: Any, **keywords: Any) -> None:
        place = errors.loc_info.get("loc")
        if exc is IndexError and exc_args and place:
            exc, exc_args = CodeError, at_line(place.filename, place.line, f"IndexError: {exc_args[0]}").args
        super().return_user_exc(builder, exc, exc_args, *rest, **keywords)


class _LocatingContext(CPUContext):  # type: ignore[misc]
    call_conv = property(_LocatingCalls)

import errno
import math
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import ModuleType

import numba
import numpy as np
import pytest

from reloclab.compiling import cache, kernel
from reloclab.compiling.content import Content

SOURCE = """
from typing import NamedTuple
from reloclab.compiling import inlined, part

FACTOR = 2

@inlined
def helper(x):
    return x * FACTOR

def unused():
    return 5

@part
class Example(NamedTuple):
    offset: int

    def apply(self, x):
        return helper(x) + self.offset

def run(item, x):
    return item.apply(x) + 0
"""
EDITS = [("FACTOR = 2", "FACTOR = 3"), ("x * FACTOR", "x - FACTOR"), ("+ self.offset", "- self.offset"), ("+ 0", "+ 9")]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    return tmp_path / "kernels"


@pytest.fixture
def module(monkeypatch):
    """Makes a module that passes for one of the lab's own."""

    def make(source=SOURCE):
        made = ModuleType("reloclab.example")
        monkeypatch.setitem(sys.modules, made.__name__, made)
        exec(source, vars(made))
        return made

    return make


def double():
    """A fresh kernel, as another program would have it."""
    names = {"__name__": "reloclab.errors"}
    exec("def double(x): return 2 * x", names)
    return kernel(names["double"])


def key(made):
    compiled = kernel(made.run)
    signature = numba.types.NamedUniTuple(numba.int64, 1, made.Example), numba.int64
    return compiled._cache.paths(signature, compiled.targetctx.codegen())


@pytest.mark.parametrize(("old", "new"), EDITS)
def test_the_hash_follows_all_the_code_that_a_kernel_reaches(module, old, new):
    assert key(module()) != key(module(SOURCE.replace(old, new)))


def test_the_hash_ignores_what_a_kernel_does_not_use(module):
    assert key(module()) == key(module("# A comment.\n\n" + SOURCE.replace("return 5", "return 6"))) != []


def test_the_hash_tells_values_apart():
    values = [0, 0.0, -0.0, False, None, "0", (0,), [0], np.zeros(1), np.ones(1), np.zeros(1, int), math.sin, math.cos]
    assert len({Content(value).digest for value in [*values, ((0,), 1), ((0, 1),), np.uint8, np.uint32]}) == 17


def test_the_loops_hash_is_the_same_in_every_program():
    code = "from reloclab.compiling.content import Content; from reloclab.engine import loop;"
    code += "from reloclab.relocation.where.candidates import Candidates;"
    code += "print(Content(loop.advance, Candidates, built_in=True).digest)"

    def digest(seed):
        variables = os.environ | {"PYTHONHASHSEED": seed, "PYTHONPATH": os.pathsep.join(sys.path)}
        return subprocess.run([sys.executable, "-c", code], env=variables, capture_output=True, check=True).stdout

    assert len(set(ThreadPoolExecutor().map(digest, "12"))) == 1


def test_each_set_of_types_has_a_file_that_is_used_again(folder):
    assert (double()(2), double()(0.25)) == (4, 0.5)
    again = double()
    assert (again(2), again(0.25)) == (4, 0.5)
    assert (len(list(folder.iterdir())), again.stats.cache_hits.total()) == (2, 2)


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: bytes(len(data)),
        lambda data: data[:300] + bytes(600) + data[900:],
    ],
)
def test_a_damaged_file_is_compiled_again_and_mended(folder, damage):
    double()(1)
    [file] = folder.iterdir()
    file.write_bytes(damage(file.read_bytes()))
    second, third = double(), double()
    assert (second(4), third(4)) == (8, 8)
    assert (second.stats.cache_hits.total(), third.stats.cache_hits.total()) == (0, 1)


def test_swapped_files_are_not_believed(folder):
    double()(1), double()(1.0)
    first, second = folder.iterdir()
    contents = first.read_bytes(), second.read_bytes()
    first.write_bytes(contents[1]), second.write_bytes(contents[0])
    again = double()
    assert (again(2), again(0.25), again.stats.cache_hits.total()) == (4, 0.5, 0)


def test_no_folder_is_needed(folder):
    folder.write_text("a file where the folder should be")
    assert double()(4) == 8


def test_a_full_disk_leaves_nothing_behind(folder, monkeypatch):
    def fill(path, data):
        path.touch()
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill)
    assert double()(4) == 8
    assert not list(folder.iterdir())


def test_kernels_shipped_for_a_class_of_processors_are_used_where_they_fit(folder, tmp_path, monkeypatch):
    code = "from reloclab.compiling import kernel; names = {'__name__': 'reloclab.errors'};"
    code += "exec('def double(x): return 2 * x', names); kernel(names['double'])(1)"
    variables = os.environ | cache.shipping_variables(tmp_path / "built") | {"PYTHONPATH": os.pathsep.join(sys.path)}
    subprocess.run([sys.executable, "-c", code], env=variables, check=True)
    monkeypatch.setattr(cache, "SHIPPED", tmp_path / "built" / "kernels")
    if not cache._runs_shipped():
        pytest.skip("this processor is too old for shipped kernels")
    here = double()
    assert (here(4), here.stats.cache_hits.total(), folder.exists()) == (8, 1, False)
    monkeypatch.setattr(cache, "_SHIPPED_NEEDS", ("a feature to come",))
    elsewhere = double()
    assert (elsewhere(4), elsewhere.stats.cache_hits.total()) == (8, 0)


def test_users_code_is_not_kept(folder):
    assert kernel(lambda x: x + 1)(1) == 2
    assert not folder.exists()

import pickle
from typing import NamedTuple

import numpy as np
import pytest

from reloclab import InputError
from reloclab.compiling import DEBUG_VARIABLE, int64, kernel, part, uint32, uint64
from reloclab.streams import draw, draw32, stream_key

CELLS = """
import math
from typing import NamedTuple
import numpy as np
from reloclab.compiling import part

FACTOR = 2.0
def helper(x):
    return x * FACTOR

@part
class Mine(NamedTuple):
    table: object

    def apply(self, x):
        y = helper(x)
        return y + self.table[x]
"""


@kernel
def apply(item, x):
    return item.apply(x)


@pytest.fixture
def notebook(tmp_path):
    """Runs a cell, and then uses the part."""
    names = {"__name__": "__main__"}

    def run(cell, x=1, table=(10.0, 20.0)):
        path = tmp_path / f"cell{len(list(tmp_path.iterdir()))}.py"
        path.write_text(cell)
        exec(compile(cell, str(path), "exec"), names)
        return apply(names["Mine"](np.array(table) if isinstance(table, tuple) else table), x)

    return run


@pytest.fixture(params=["0", "1"], ids=["compiled", "debugging"])
def either_way(request, monkeypatch):
    monkeypatch.setenv(DEBUG_VARIABLE, request.param)


def test_edited_code_runs(notebook):
    assert notebook(CELLS) == 22
    assert notebook(CELLS.replace("y + self", "y - self")) == -18
    assert notebook("FACTOR = 3.0") == -17
    assert notebook("def helper(x): return x + FACTOR") == -16
    assert notebook("WEIGHTS = np.ones(2)\ndef helper(x): return WEIGHTS[x]") == -19
    assert notebook("WEIGHTS[1] = 5") == -15


def test_unchanged_code_is_not_compiled_again(notebook):
    notebook(CELLS)
    compiled = len(apply.signatures)
    assert notebook("table = y = 'globals with the names of its fields and variables'") == 22
    assert len(apply.signatures) == compiled


def test_a_helper_in_another_module_counts(notebook, tmp_path, monkeypatch):
    (tmp_path / "my_helpers.py").write_text("GAIN = 4\ndef times(x): return GAIN * x")
    monkeypatch.syspath_prepend(tmp_path)
    assert notebook(CELLS + "import my_helpers\ndef helper(x): return my_helpers.times(x)") == 24
    assert notebook("my_helpers.GAIN = 5") == 25


@pytest.mark.parametrize(
    ("right", "wrong", "line", "cause"),
    [
        ("self.table[x]", "self.tabel[x]", 17, "Mine.* has no .*tabel"),
        ("x * FACTOR", "x * FACTRO", 9, "name 'FACTRO' is not defined"),
        ("helper(x)\n", "math.sqr(x)\n", 16, "math.* has no .*sqr"),
        ("self.table[x]", "self.table[x + 1]", 17, "IndexError: index .*out of bounds"),
        ("y + self.table[x]", "y[0]", 17, "getitem|not subscriptable"),
    ],
)
def test_a_mistake_shows_its_own_line_and_cause(notebook, either_way, right, wrong, line, cause):
    with pytest.raises(InputError, match=rf"cell0.py, line {line}: .*({cause})") as caught:
        notebook(CELLS.replace(right, wrong))
    assert wrong.strip() in str(caught.value).splitlines()[1]
    assert len(str(caught.value).splitlines()) == 2


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("@part\n", "", "Mine needs @part"),
        ("def apply", "def aply", 'Mine has no "apply"'),
        ("(self, x)", "(self, x, z)", "Mine does not take or return what the lab expects: .*argument"),
        ("helper(x)\n", "np.ones(3).sum()\n", "line 16: .*cannot make arrays"),
    ],
)
def test_a_part_of_the_wrong_shape_is_explained(notebook, right, wrong, message):
    with pytest.raises(InputError, match=message):
        notebook(CELLS.replace(right, wrong))


def test_a_field_of_the_wrong_type_is_named(notebook):
    with pytest.raises(InputError, match=r"Mine\.table is a dict"):
        notebook(CELLS, table={1: 2.0})


def test_debugging_runs_any_python(notebook, monkeypatch, capsys):
    monkeypatch.setenv(DEBUG_VARIABLE, "1")
    assert notebook(CELLS.replace("y = helper(x)", "y = print(f'{x=:03}', {'a': [x]}) or 1")) == 21
    assert capsys.readouterr().out == "x=001 {'a': [1]}\n"


@part
class Pair(NamedTuple):
    first: int
    second: int = 2

    def apply(self, x):
        return Pair(x, self.second)._sum()

    def _sum(self):
        return self.first + self.second


def test_a_part_is_still_an_ordinary_tuple():
    pair = pickle.loads(pickle.dumps(Pair(first=1)))._replace(second=5)
    assert isinstance(pair, Pair)
    assert (pair, apply(pair, 3)) == ((1, 5), 8)


@pytest.mark.filterwarnings("ignore:overflow encountered")
def test_whole_numbers_wrap_in_python_as_in_kernels():
    def wrapped(x):
        return uint32(x), uint64(x), int64(uint64(x)), draw32(uint32(x), 7)

    assert all(kernel(wrapped)(x) == wrapped(x) for x in (-1, 2**40 + 3))
    assert draw(np.uint64(5), -3) == stream_key(np.uint64(5), -3)

import os
import subprocess
import sys

import numpy as np
import pytest

from reloclab import GridWorld, InputError, Method, Run, plugins
from reloclab.cli import main
from reloclab.engine.condition import Condition
from reloclab.learning import LEARNERS
from reloclab.plugins.own_code import own_code, pack
from reloclab.relocation.when import TRIGGERS

PLUGIN = '''
from typing import NamedTuple
from reloclab import QLearning
from reloclab.compiling import part
from reloclab.learning import LEARNERS
from reloclab.relocation.when import TRIGGERS
from reloclab.relocation.when.trigger import Trigger
from reloclab.settings import setting

LIMIT = 0.5
RUNS = 10

@part
class KeenRho(NamedTuple):
    gain: float

    def fresh(self):
        return 0.0

    def update(self, rho, step, relocated):
        return min(LIMIT, rho + self.gain)

@TRIGGERS.register
class Keen(Trigger):
    """Ever keener."""
    kind = "keen"
    title = "Keen"
    gain: float = setting(0.1, "Gain", "How fast.", "g", ge=0)

    def build(self, context):
        return KeenRho(self.gain)

@LEARNERS.register
class Mine(QLearning):
    kind = "mine"
'''
EXPERIMENT = 'steps = 500\nruns = 2\n[domain]\ntiles = "S..A"\n[[method]]\nname = "Keen"\nwhen = "keen"\n'


@pytest.fixture(autouse=True)
def forgetting(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setenv("RELOCLAB_DEBUG", "0")
    yield
    TRIGGERS.pop("keen", None), LEARNERS.pop("mine", None)
    plugins._load_installed.cache_clear()


@pytest.fixture
def loaded(tmp_path):
    def load(source=PLUGIN, **method):
        (tmp_path / "keen.py").write_text(source)
        plugins.load_plugins(tmp_path / "keen.py")
        return Condition(GridWorld.from_text("S..A"), Method.parse({"when": "keen"} | method), 500)

    return load


def test_own_code_is_known_by_what_it_does(loaded):
    [(name, code)] = own_code(loaded()).items()
    assert (name, code.sources) == ("when.keen", {"keen.py": PLUGIN})
    for old, new in [("LIMIT = 0.5", "LIMIT = 0.4"), ("rho + self", "rho - self"), ("(self.gain)", "(2 * self.gain)")]:
        assert own_code(loaded(PLUGIN.replace(old, new)))[name].digest != code.digest
    condition = loaded("# A remark\n" + PLUGIN.replace("RUNS = 10", "RUNS = 20"))
    condition.method.when.build(None)
    assert own_code(condition)[name].digest == code.digest
    assert own_code(loaded(when="bored")) == {}


def test_a_worker_needs_no_file(loaded, tmp_path):
    condition = loaded(learner={"kind": "mine"})
    (tmp_path / "keen.py").unlink()
    code = "import sys; from reloclab import Run; from reloclab.plugins.own_code import unpack;"
    code += "run = Run(unpack(sys.stdin.buffer.read())); run.advance(); sys.stdout.buffer.write(run.q.tobytes())"
    variables = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    worker = subprocess.run([sys.executable, "-c", code], input=pack(condition), env=variables, capture_output=True)
    assert worker.stderr.decode() == ""
    # The same numbers as plain Python, too.
    os.environ["RELOCLAB_DEBUG"] = "1"
    run = Run(condition)
    run.advance()
    assert run.relocations > 10
    assert np.array_equal(np.frombuffer(worker.stdout), run.q.ravel())


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("RUNS = 10", "RUNS = = 10", "keen.py, line 11: SyntaxError"),
        ("RUNS = 10", "RUNS = tne", "keen.py, line 11: NameError: name 'tne' is not defined\n    RUNS = tne"),
        ("(self.gain)", "(self.gian)", "keen.py, line 31: AttributeError: 'Keen' object has no attribute 'gian'"),
        ("+ self.gain", "+ step.gain", 'keen.py, line 21: Step has no "gain"'),
    ],
)
def test_a_command_shows_the_line_of_a_mistake(tmp_path, capsys, old, new, message):
    (tmp_path / "keen.py").write_text(PLUGIN.replace(old, new))
    (tmp_path / "e.toml").write_text(EXPERIMENT)
    assert main(["--plugin", f"{tmp_path}/keen.py", "run", f"{tmp_path}/e.toml", "--out", f"{tmp_path}/out"]) == 2
    assert message in (said := capsys.readouterr().err)
    assert "Traceback" not in said


@pytest.mark.parametrize(("name", "message"), [("none.py", "none.py: No such file"), ("e.toml", "ends in .py")])
def test_a_plugin_that_is_none_is_refused(tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        plugins.load_plugins(tmp_path / name)


def test_installed_packages_offer_their_kinds_and_a_broken_one_is_left_out(tmp_path, capsys):
    site = tmp_path / "site-packages"
    (info := site / "keenness-1.0.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Name: keenness\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[reloclab.plugins]\nbroken = no_such_module\nkeen = keenness\n")
    (site / "keenness.py").write_text(PLUGIN)
    sys.path.append(str(site))
    plugins._load_installed.cache_clear()
    assert main(["list"]) == 0
    assert 'plugin "broken" was left out' in capsys.readouterr().err
    condition = Condition(GridWorld.from_text("S..A"), Method(when="keen"), 500)
    assert own_code(condition)["when.keen"].sources == {"keenness.py": PLUGIN}

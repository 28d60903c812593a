"""The examples in the pages on maps and Gymnasium."""

import re
from pathlib import Path

import pytest

from reloclab.domains.grid.mapfile import load_map
from reloclab.experiments.experimentfile import load_experiment


def example(page, language):
    text = (Path(__file__).parents[2] / "docs" / page).read_text(encoding="utf-8")
    return re.search(f"```{language}\n(.*?)```", text, re.DOTALL)[1]


def test_the_page_on_maps(tmp_path, capsys):
    (tmp_path / "a.toml").write_text(example("maps.md", "toml"))
    assert load_map(tmp_path / "a.toml").width == 8
    code = example("maps.md", "python")
    exec(code, {})
    promised = re.findall(r"print.*# (.*?)\.*$", code, re.MULTILINE)
    assert all(map(str.startswith, capsys.readouterr().out.split(), promised)) and len(promised) == 3


def test_the_page_on_gymnasium(tmp_path):
    pytest.importorskip("gymnasium")
    names = {}
    exec(example("gymnasium.md", "python"), names)
    assert names["observation"] == names["before"].observation
    (tmp_path / "a.toml").write_text(example("gymnasium.md", "toml"))
    assert load_experiment(tmp_path / "a.toml").domain.state_count == 64

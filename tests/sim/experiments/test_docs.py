import re
from pathlib import Path

from reloclab import load_experiment

PAGE = (Path(__file__).parents[3] / "docs" / "experiments.md").read_text(encoding="utf-8")


def blocks(language):
    return re.findall(f"```{language}\n(.*?)```", PAGE, re.DOTALL)


def test_the_file_and_its_sweep_give_the_curves_that_the_page_says(tmp_path):
    (tmp_path / "e.toml").write_text("".join(blocks("toml")), encoding="utf-8")
    names = [arm.name for arm in load_experiment(tmp_path / "e.toml").arms()]
    assert names == ["Baseline"] * 3 + ["In Trouble"] * 3 + ["Bored"] * 12


def test_the_python_example_runs(capsys):
    names = {}
    exec(blocks("python")[0].replace("runs=10", "runs=2"), names)
    assert names["curves"].shape == (2, len(names["results"].steps))
    assert len(capsys.readouterr().out.splitlines()) == 4

import json
import re
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from reloclab import GridWorld, load_experiment
from reloclab.experiments.policies import Policy

DOCS = Path(__file__).parents[3] / "docs"
PAGE = (DOCS / "experiments.md").read_text(encoding="utf-8")


def blocks(language):
    return re.findall(f"```{language}\n(.*?)```", PAGE, re.DOTALL)


def test_the_file_and_its_sweep_give_the_curves_that_the_page_says(tmp_path):
    (tmp_path / "e.toml").write_text("".join(blocks("toml")[:2]), encoding="utf-8")
    names = [arm.name for arm in load_experiment(tmp_path / "e.toml").arms()]
    assert names == ["Baseline"] * 3 + ["In Trouble"] * 3 + ["Bored"] * 12


def test_the_tuning_example_loads(tmp_path):
    (tmp_path / "e.toml").write_text(blocks("toml")[2], encoding="utf-8")
    experiment = load_experiment(tmp_path / "e.toml")
    assert (len(experiment.arms()), len(experiment.search_arms())) == (10 * 2, 3 * (9 + 18))


def test_the_python_example_runs(capsys):
    names = {}
    exec(blocks("python")[0].replace("runs=10", "runs=2"), names)
    assert names["curves"].shape == (2, len(names["results"].steps))
    assert len(capsys.readouterr().out.splitlines()) == 4


def test_the_example_notebook_runs_and_its_objects_draw_themselves(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    matplotlib.use("agg")
    names, pictures = {}, []
    for cell in json.loads((DOCS / "examples" / "notebook.ipynb").read_text(encoding="utf-8"))["cells"]:
        if cell["cell_type"] == "code":
            *statements, last = "".join(cell["source"]).split("\n")
            exec("\n".join(statements), names)
            shown = eval(last, names)
            if hasattr(shown, "_repr_mimebundle_"):
                pictures.append(shown._repr_mimebundle_()["image/png"])
            elif hasattr(shown, "_repr_png_"):
                pictures.append(shown._repr_png_())
    assert [picture[:4] for picture in pictures] == [b"\x89PNG"] * 4
    assert len(set(pictures)) == 4
    legend = [text.get_text() for text in names["panels"][1].get_legend().get_texts()]
    assert legend == ["Baseline (c = 5)", "Bored (c = 5)", "Optimal policy"]
    assert (tmp_path / "costs.pdf").is_file() and "\\begin{tabular}" in capsys.readouterr().out


def test_a_policys_arrows_point_along_the_best_moves():
    axes = Figure().add_subplot()
    Policy.optimal(GridWorld.from_text("S.\n#A", slip_probability=0)).draw(axes)
    (arrows,) = axes.collections
    assert np.c_[arrows.X, arrows.Y, np.sign(arrows.U), np.sign(arrows.V)].tolist() == [[0, 0, 1, 0], [1, 0, 0, 1]]

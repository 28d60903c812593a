"""The manual's examples run, and its links lead somewhere."""

import re
import runpy
from pathlib import Path

import pytest

from reloclab import load_experiment

ROOT = Path(__file__).parents[1]


def run_example(page, folder):
    script = folder / "example.py"
    script.write_text(re.search("```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)[1], "utf-8")
    return runpy.run_path(script)


def test_the_readmes_example(tmp_path, capsys):
    run = run_example("README.md", tmp_path)["run"]
    assert capsys.readouterr().out.startswith("(10, 40)\n")
    assert run.clock == 5000
    assert (run.q[0] < 0).all()
    assert run.relocations > 0


def test_the_researchers_example(tmp_path):
    text = re.search("```toml\n(.*?)```", (ROOT / "docs/researchers.md").read_text("utf-8"), re.DOTALL)[1]
    (tmp_path / "comparison.toml").write_text(text, "utf-8")
    experiment = load_experiment(tmp_path / "comparison.toml")
    assert len(experiment.search_arms()) == 5 * 2 * 6 and len(experiment.arms()) == 10 * 2
    assert not {world.domain for world in experiment.worlds} & {world.domain for world in experiment.tune.worlds}


def test_the_manual_stays_short():
    assert sum(len(page.read_text("utf-8").split()) for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]) < 20_000


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name)
def test_links(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / (target or page.name)
        assert path.exists()
        if anchor:
            headings = re.findall("^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]

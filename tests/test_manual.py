"""The manual's examples run, and its links lead somewhere."""

import re
import runpy
from pathlib import Path

import pytest

from reloclab.relocation.when import TRIGGERS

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


def test_a_trigger_of_ones_own(tmp_path, capsys):
    try:
        results = run_example("docs/extending.md", tmp_path)["results"]
    finally:
        del TRIGGERS["surprised"]
    assert capsys.readouterr().out.startswith("Surprised")
    assert results.scores("Surprised", "relocations").min() > 100


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name)
def test_links(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / (target or page.name)
        assert path.exists()
        if anchor:
            headings = re.findall("^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]

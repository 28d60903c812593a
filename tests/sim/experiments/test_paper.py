import numpy as np
import pytest

from reloclab import InputError
from reloclab.experiments.paper import paper_figures, reproduce
from reloclab.experiments.paper.claims import judge_claims
from reloclab.experiments.paper.design import BASELINE, BORED, EAGER_BORED, EAGER_IN_TROUBLE, IN_TROUBLE
from studies import read_rows, small_experiment


class Effects:
    """Scores that are 0 give or take a little, but for the effects given."""

    def __init__(self, effects, scale):
        self.effects, self.scale = effects, scale

    def scores(self, method, statistic, cost=0):
        noise = np.linspace(-1, 1, 20) * (statistic != "high_rho_share")
        return noise + self.scale * self.effects.get((method, statistic, cost), 0)


MAZE = {
    (IN_TROUBLE, "mean", 0): 5,
    (BORED, "mean", 0): 5,
    (BORED, "arrival", 0): -5,
    (EAGER_IN_TROUBLE, "mean", 0): 10,
    (EAGER_BORED, "mean", 0): 10,
    (EAGER_BORED, "relocation_rate", 0): 40,
    (BORED, "early", 5): -5,
}
BICYCLE = {
    (IN_TROUBLE, "mean", 0): 10,
    (IN_TROUBLE, "mean", 5): 5,
    (EAGER_BORED, "mean", 0): 5,
    (IN_TROUBLE, "early", 0): 5,
    (BORED, "early", 0): -5,
    (BORED, "late", 0): 5,
}


def verdicts(maze=MAZE, bicycle=BICYCLE, scale=1):
    findings = judge_claims({"Maze": Effects(maze, scale), "Bicycle": Effects(bicycle, scale)}, "fitted", 1000)
    return {finding.claim: finding.verdict for finding in findings}


def test_verdicts_follow_the_data():
    assert list(verdicts().values()) == ["holds"] * 14
    assert [claim for claim, verdict in verdicts(scale=-1).items() if verdict != "fails"] == [13, 14]
    nothing = dict.fromkeys(range(1, 15), "no clear difference") | {6: "fails", 8: "holds", 13: "holds", 14: "holds"}
    assert verdicts(scale=0) == nothing


@pytest.mark.parametrize(
    ("effect", "claim", "verdict"),
    [
        ({(IN_TROUBLE, "mean", 0): 0}, 1, "partly"),
        ({(EAGER_BORED, "relocation_rate", 0): 51}, 6, "fails"),
        ({(BASELINE, "mean", 10): 3}, 13, "fails"),
        ({(IN_TROUBLE, "high_rho_share", 0): 0.01}, 14, "partly"),
        ({(BORED, "arrival", 0): np.nan}, 2, "fails"),
    ],
)
def test_one_contrary_result_in_the_maze(effect, claim, verdict):
    assert verdicts(MAZE | effect)[claim] == verdict


def test_a_reproduction_in_miniature(tmp_path, monkeypatch):
    monkeypatch.setattr(reproduce, "load_experiment", lambda name: small_experiment(seed=len(name)))
    monkeypatch.setattr(reproduce, "FULL", reproduce.Scale("full", 2, 1, 500))
    monkeypatch.setattr(paper_figures, "FIRST_STEP", {"Maze": 0, "Bicycle": 0})
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda figure, path, **options: path.touch())
    reports = []
    reproduction = reproduce.reproduce(tmp_path, progress=reports.append)
    rows = read_rows(tmp_path / "claims.csv")
    assert list(rows[0])[:4] == ["claim", "reading", "verdict", "evidence"]
    assert [(row["claim"], row["reading"]) for row in rows] == [
        (str(claim), reading) for claim in range(1, 15) for reading in ("fitted", "literal")
    ]
    assert [path.name for path in reproduction.figures.values()][:5] == [f"figure-{n}.png" for n in range(2, 7)]
    # For each domain: 24 conditions with both runs, and 20 more under each reading with one.
    assert len(list(tmp_path.rglob("*.npy"))) == reports[-1].total == 2 * (24 * 2 + 2 * 20)
    with pytest.raises(InputError, match="holds a full reproduction"):
        reproduce.reproduce(tmp_path, quick=True)

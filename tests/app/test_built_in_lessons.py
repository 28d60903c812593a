"""Each lesson is opened and followed as its notes say, and must reach what they promise."""

import numpy as np
import pytest

from reloclab import load_experiment, run_experiment
from reloclab_app.guide.spotlight import find_control
from reloclab_resources import built_in, describe_file
from study_driving import Researcher, choose
from watch_driving import Viewer


class Student(Viewer):
    def begin(self, title):
        choose(self.user, self.window.guide.lessons, title)
        self.wait(lambda: self.window.lab.notes.startswith(f"# {title}"))
        self.watch = self.window.pages.workspace(self.window.current)
        if self.window.current == "watch":
            self.settle()

    def promises(self, *phrases):
        notes = " ".join(self.window.lab.notes.split())
        assert all(phrase in notes for phrase in phrases)

    def plan(self, *keys):
        """The values on the map after these keys."""
        page = self.watch.page
        for key in ("", *keys):
            if key:
                self.user.press(key, page.canvas)
            self.wait(lambda: page.planning.planner.shown and not page.planning.planner.busy)
            self.wait(lambda: not page.planning.play.isChecked())
        return page.planning.heat.values

    def study(self):
        if self.window.current == "watch":
            self.user.click(find_control(self.window, "make_study"))
        researcher = Researcher(self.window, self.user, self.qtbot)
        if not researcher.study.job.running:
            self.user.press("Ctrl+R")
        researcher.settle()
        return researcher


@pytest.fixture
def student(window, user, qtbot):
    window.show_workspace("map")
    return Student(window, user, qtbot)


def test_there_are_ten_and_each_asks_a_question():
    paths = built_in("lessons").values()
    assert len({describe_file(path).title for path in paths}) == 10
    assert all("?" in path.read_text(encoding="utf-8").partition("## Try it")[2] for path in paths)


def test_values_and_policies(student):
    student.begin("Values and policies")
    student.promises("3.3, 8.8, 4.4, 5.3 and 1.5", "24.4")
    # Sutton and Barto, Examples 3.5 and 3.8.
    assert student.plan("G")[0] == pytest.approx([3.3090, 8.7893, 4.4276, 5.3224, 1.4922], abs=5e-3)
    page = student.watch.page
    student.user.press("D", page.canvas)
    student.wait(lambda: page.solution.heat in page.canvas.layers and page.solution.heat.values is not None)
    assert page.solution.heat.values[0] == pytest.approx([21.9775, 24.4194, 21.9775, 19.4194, 17.4775], abs=1e-3)


def test_value_iteration(student):
    student.begin("Value iteration")
    student.promises("0.64, 0.74, 0.85 and 1", "0.49")
    assert list(student.plan("N", "N", "N")[0] > 0) == [False, True, True, True]
    values = student.plan("G")
    assert [*values[0], values[2, 0]] == pytest.approx([0.645, 0.744, 0.848, 1, 0.4907], abs=1e-3)


def test_policy_iteration(student):
    student.begin("Policy iteration")
    student.promises("0.705")
    assert student.plan(*"JJJJJJ")[2] == pytest.approx([0.705, 0.655, 0.611, 0.388], abs=1e-3)


def test_q_learning(student):
    student.begin("Q-learning")
    student.promises("15 steps")
    assert "Q + α(" in str(student.press(".").story)
    (run,) = student.train().runs
    assert run.curve["performance"][-1] == -15
    assert run.episode_log["steps"][:5].mean() > 5 * run.episode_log["steps"][-50:].mean()


def test_the_cliffs_plot_takes_three_clicks(student):
    student.begin("SARSA against Q-learning")
    student.promises("−49 an episode, SARSA −28 and Expected SARSA −21")
    student.click("run_study")
    researcher = Researcher(student.window, student.user, student.qtbot)
    researcher.settle()
    # Sutton and Barto, Example 6.6.
    means = {curve.label: curve.raw[100:].mean() for curve in researcher.curves.plot.curves}
    assert means == pytest.approx({"Q-learning": -49.3, "SARSA": -27.9, "Expected SARSA": -21.1}, abs=1.2)
    assert researcher.curves.plot.limits == [-100, 0]
    assert researcher.cells("Verdict") == ["Reference", "Better", "Better"]


def test_exploration(student):
    student.begin("Exploration")
    assert [run.curve["performance"][-1] for run in student.train().runs] == [1, 10]


def test_models(student):
    student.begin("Models and the blocking maze")
    for run in student.train().runs:
        before, blocked, after = np.interp([1020, 1200, 3000], run.curve["step"], run.curve["total_reward"])
        assert before > 10 and blocked - before <= 1
        assert after > blocked + 20 or run.condition.method.name == "Dyna-Q"
    assert student.study().cells("Verdict") == ["Reference", "Better"]


def test_noisy_rewards(student):
    student.begin("Noisy rewards and policy loops")
    high, decaying = (run.curve["performance"] for run in student.train().runs)
    assert (high < 0).sum() > 3 * (decaying < 0).sum() and decaying[-50:].min() > 5


def test_relocation(student):
    student.begin("Relocation")
    assert student.press("J").runs[0].relocations == 1
    bored, baseline = (run.curve["performance"].mean() for run in student.train().runs)
    assert bored > baseline
    assert student.study().cells("Verdict") == ["Reference", "Better", "Better"]


def test_the_bicycle(student):
    student.begin("The Bicycle")
    search, table = (run.curve["performance"] for run in student.train().runs)
    assert search[-1] == 2000 and table.max() < 500


def test_the_first_race_has_a_clear_gain_on_most_seeds():
    results = run_experiment(load_experiment("first-race").changed(seed=2027, runs=20))
    plain, relocating = (np.nan_to_num(results.scores(arm, "arrival"), nan=20_000) for arm in (0, 1))
    assert (plain > 4 * relocating).mean() >= 0.9

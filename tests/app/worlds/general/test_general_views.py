from pathlib import Path

import numpy as np
import pytest
from PySide6.QtWidgets import QDialogButtonBox

import reloclab
from reloclab import DOMAINS, Experiment, Method, RiverSwim, Run, TableWorld
from reloclab.domains.gym_table import GymTable
from study_driving import Researcher
from watch_driving import Viewer

EXAMPLES = Path(__file__).parents[4] / "docs" / "examples"
BORED = Method(name="Bored", when="bored")


@pytest.fixture
def viewer(window, user, qtbot):
    return Viewer(window, user, qtbot)


@pytest.fixture
def car():
    reloclab.load_plugins(EXAMPLES / "mountain_car.py")
    yield reloclab.load_experiment(EXAMPLES / "mountain-car.toml").changed(steps=20_000, runs=2, methods=[BORED])
    del DOMAINS["mountain_car"]


def short(domain):
    return Experiment(domain=domain, methods=[BORED], steps=20_000, episode_limit=200, test={"every": 5000})


def taxi():
    return short(GymTable(id=next(name for name in GymTable.known_ids() if name.startswith("Taxi"))))


@pytest.mark.parametrize("world", ["taxi", "river", "car"])
def test_a_run_is_watched_saved_reopened_and_resumed(viewer, dialogs, tmp_path, request, world):
    if world == "taxi":
        pytest.importorskip("gymnasium")
    experiment = {"taxi": taxi, "river": lambda: short(RiverSwim()), "car": lambda: request.getfixturevalue("car")}[
        world
    ]()
    viewer.open(experiment)
    actions = viewer.press("E").runs[0].actions
    view = viewer.watch.stage.views[0]
    assert np.nansum(view.readings.visits) == actions > 0
    assert len(view.marks.jumps) > 0 or not viewer.watch.frame.runs[0].relocations
    dialogs.choose(tmp_path / "run.npz")
    viewer.user.menu(viewer.window, "File", "Save a part", "The run alone")
    viewer.open(short(reloclab.DeepSea()))
    viewer.window.open_path(tmp_path / "run.npz")
    viewer.wait(lambda: viewer.watch.session.origin)
    assert viewer.settle().runs[0].actions == actions
    alone = Run(experiment.condition(BORED))
    alone.advance()
    resumed = viewer.train().runs[0]
    assert (resumed.snapshot.tolist(), resumed.relocations) == (alone.snapshot.tolist(), alone.relocations)
    assert resumed.curve["performance"].tolist() == alone.curve["performance"].tolist()


def test_the_chart_shows_where_the_agent_is_and_what_it_has_learnt(viewer):
    step_right = np.eye(3)[[[0, 1], [0, 2], [2, 2]]]
    world = TableWorld(step_right, [[0, 3], [0, 7], [0, 0]], 0, [2])
    viewer.open(Experiment(domain=world, steps=1000, learner={"alpha": 0.5}))
    stage, user = viewer.watch.stage, viewer.user
    view = stage.views[0]
    user.click(stage.buttons[1])
    viewer.settle()
    assert view.marks.trail[-1].tolist() == [0.5, 0.5]
    user.move(view, view.point(0.2, 0.5).toPoint())
    viewer.wait(lambda: stage.hint.text() == "State 0: discounted value 1.5, best action “1”, visits 1.")
    viewer.press("Left")
    assert stage.buttons[1].text() == "action 1: 1.5"

    values = stage.picture()
    user.pick(stage.shading_chooser, "Visits")
    assert stage.picture() != values and stage.view_state()["shading"] == "visits"
    stage.set_view_state({"shading": "actions", "trail": False, "chart": 7})
    assert (view.shading, len(view.marks.trail)) == ("actions", 1)


def test_mountain_car_is_drawn_over_its_variables_and_studied(viewer, car, user, qtbot):
    viewer.open(car)
    frame = viewer.train()
    run = frame.runs[0]
    position, velocity = run.greedy.snapshots[: frame.greedy_step + 1][-1] if run.greedy else run.snapshot
    view = viewer.watch.stage.views[0]
    assert view.marks.trail[-1] == pytest.approx([(position + 1.2) / 1.8, 0.5 - velocity / 0.14])
    assert (view.chart.across.title, view.chart.down.title) == ("position", "velocity")
    row, column = np.unravel_index(np.nanargmax(view.readings.visits), view.readings.visits.shape)
    assert abs(row - 15.5) < 6 and abs(column - 12) < 6, "most time is spent at the bottom of the valley"
    researcher = Researcher(viewer.window, user, qtbot)
    researcher.run()
    assert researcher.results.curves(0, "performance").shape == (2, 4)


def test_a_policy_search_shows_its_weights(viewer, car):
    search = Method(name="Search", learner={"kind": "cross_entropy"})
    viewer.open(car.changed(methods=[search]))
    viewer.train()
    picture = viewer.watch.stage.searches[0]
    assert picture.isVisible() and picture.report.names[:2] == ("position", "velocity")


def test_map_solves_a_table_and_edits_its_settings(window, user, qtbot, dialogs, tmp_path):
    np.savez(tmp_path / "loop.npz", P=np.ones((1, 1, 1)), R=[[2.0]], start=[1.0])
    dialogs.choose(tmp_path / "loop.npz")
    user.menu(window, "File", "New", "Table from a file")
    page = window.show_workspace("map").page
    qtbot.waitUntil(lambda: "optimal value is 200." in page.facts.text())
    user.enter(page.form.field("gamma"), "0.5")
    qtbot.waitUntil(lambda: "optimal value is 4." in page.facts.text())
    user.press("Ctrl+Z", page)
    assert window.lab.world.discount == 0.99


def test_a_gymnasium_table_is_one_choice_away(window, user, dialogs):
    pytest.importorskip("gymnasium")

    def choose(dialog):
        dialog.setTextValue("CliffWalking-v1")
        user.click(dialog.findChild(QDialogButtonBox).button(QDialogButtonBox.StandardButton.Ok))

    dialogs.handle(choose)
    user.menu(window, "File", "New", "Gymnasium environment")
    assert window.lab.world.state_count == 48

"""Three new users, from launch to result, with mouse and keys."""

import csv

from PIL import Image
from PySide6.QtCore import Qt

from map_driving import Mapper
from reloclab import cli
from reloclab.domains.grid.tiles import Tile
from reloclab.experiments.watching.lessons import load_lesson
from reloclab_app.guide.spotlight import find_control
from reloclab_resources import describe
from study_driving import Researcher


def read_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_a_student_paints_a_maze_with_a_pit_and_hands_in_a_figure_and_a_csv(launch, user, dialogs, qtbot, tmp_path):
    window = launch()
    user.click(find_control(window, "map_tab"))
    mapper = Mapper(window, user)

    def ask_for_a_small_room(dialog):
        user.enter(dialog.form.field("width"), 7)
        user.enter(dialog.form.field("height"), 5)
        user.click(dialog.confirm)

    dialogs.handle(ask_for_a_small_room)
    user.click(find_control(window, "new_map"))
    mapper.drag((2, 0), (2, 3))
    mapper.drag((4, 4), (4, 3))
    user.click(mapper.grid.tiles.buttons.button(Tile.PUNISHMENT))
    mapper.drag((6, 0))
    assert mapper.rows == "S.#...X ..#.... ..#.... ..#.#.. ....#.A"
    dialogs.choose(tmp_path / "my maze")
    user.press("Ctrl+S")

    user.click(find_control(window, "study_tab"))
    student = Researcher(window, user, qtbot)
    student.click_row(student.setup.methods.list, 2)
    user.click(student.setup.methods.remove)
    user.enter(student.setup.size_form.field("runs"), 4)
    user.click(find_control(window, "run_study"))
    student.settle()
    dialogs.press("Save")
    student.export(dialogs, "Figure", tmp_path / "figure")
    student.export(dialogs, "Mean curves with bands (CSV)", tmp_path / "curves")
    user.press("Ctrl+S")
    user.press("Ctrl+Q")

    assert not window.isVisible()
    assert load_lesson(tmp_path / "my maze.reloclab").experiment.domain == student.results.experiment.domain
    with Image.open(tmp_path / "figure.png") as figure:
        colours = {colour for _, colour in figure.convert("RGB").getcolors(2**24)}
    assert {(0x00, 0x72, 0xB2), (0xD5, 0x5E, 0x00)} <= colours
    last = {row["method"]: row for row in read_rows(tmp_path / "curves.csv")}
    assert list(last) == ["Baseline", "In Trouble"]
    # The way round the walls takes 14 moves.
    assert all(row["runs"] == "4" and float(row["mean"]) <= -14 for row in last.values())
    first = {row["method"]: row for row in reversed(read_rows(tmp_path / "curves.csv"))}
    assert all(float(last[name]["mean"]) > float(first[name]["mean"]) for name in last)


def test_a_lecturer_shows_one_relocation_of_the_bicycle_on_a_projector(launch, user, qtbot):
    window = launch()
    window.resize(1024, 768)
    user.pick(window.header.worlds, describe("experiments", "paper-bicycle").title)
    watch = window.show_workspace("watch")
    usual_text = watch.this_step.title.fontMetrics().height()
    user.press("F11")
    assert window.windowState() & Qt.WindowState.WindowFullScreen and not window.guide.isVisible()
    assert watch.this_step.title.fontMetrics().height() > usual_text
    assert window.minimumSizeHint().width() <= 1024 and window.minimumSizeHint().height() <= 768

    qtbot.waitUntil(lambda: watch.frame is not None)
    watch.controls.pause()
    user.press("J")
    qtbot.waitUntil(lambda: watch.frame.runs[0].relocations and not watch.tasks.busy)
    assert "back" in watch.this_step.text
    actions = watch.frame.runs[0].actions
    user.press(".")
    qtbot.waitUntil(lambda: watch.frame.runs[0].actions == actions + 1)
    user.press("Esc")
    assert not window.isFullScreen()


def test_a_researcher_sweeps_an_imported_map_resumes_next_day_and_reruns_it(
    launch, user, dialogs, qtbot, tmp_path, stuck_after_three_runs
):
    (tmp_path / "lake.txt").write_text('["SFFF", "FHFH", "FFFH", "HFFG"]')
    window = launch()
    dialogs.choose(tmp_path / "lake.txt")
    user.press("Ctrl+O")
    qtbot.waitUntil(lambda: window.lab.name == "lake")
    user.press("Ctrl+3")
    researcher = Researcher(window, user, qtbot)
    researcher.click_row(researcher.setup.methods.list, 1)
    user.click(researcher.setup.methods.remove)
    user.enter(researcher.setup.size_form.field("runs"), 3)
    for title, name, values in (("(φ)", "phi", "10, 25"), ("(c)", "cost", "0, 5")):
        researcher.choose(researcher.setup.sweeps.add, title)
        user.enter(researcher.setup.sweeps.lines[name], values)
    dialogs.choose(tmp_path / "sweep")
    user.menu(window, "File", "Save a part", "The experiment alone")
    user.press("Ctrl+R")
    researcher.until(lambda: "3 of 18 runs" in researcher.study.status)
    dialogs.press("Quit")
    user.press("Ctrl+Q")
    assert not window.isVisible()

    stuck_after_three_runs()
    window = launch()
    assert (window.current, window.lab.name) == ("study", "sweep")
    assert window.lab.experiment.sweep == {"phi": (10, 25), "cost": (0, 5)}
    researcher = Researcher(window, user, qtbot)
    researcher.settle()
    assert "3 of 18 runs" in researcher.view.title.text()
    user.click(researcher.view.resume)
    researcher.settle()
    assert researcher.cells("Runs") == ["3"] * 6

    assert cli.main(["run", str(tmp_path / "sweep.toml"), "--out", str(tmp_path / "again")]) == 0
    again = tmp_path / "again" / "curves.csv"
    assert again.read_bytes() == (researcher.view.studies[0].folder / "curves.csv").read_bytes()
    assert {(row["phi"], row["cost"]) for row in read_rows(again) if row["phi"]} == {
        (phi, cost) for phi in ("10", "25") for cost in ("0", "5")
    }

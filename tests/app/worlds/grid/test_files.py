import json
import os
import subprocess
import sys

import numpy as np
import pytest
from PySide6.QtCore import Qt

from map_driving import Mapper
from reloclab.domains.grid.generators import generate
from reloclab.domains.grid.mapfile import load_map, save_map
from reloclab.domains.grid.tiles import Tile
from reloclab.domains.grid.world import GridWorld
from reloclab.experiments.experimentfile import load_experiment, save_experiment
from reloclab_app.model import recovery
from reloclab_app.model.document import document_of
from reloclab_app.services import preferences
from reloclab_resources import GALLERY

CRASH = """
import os
from reloclab.domains.grid.world import GridWorld
from reloclab_app.model.recovery import Backup
backup = Backup()
backup.write(GridWorld.from_text("S#X", gamma=0.5), "a/b: \\u03c1")
os._exit(1)
"""


def copies():
    return list(preferences.data_folder().glob("recovery/*/*.toml"))


def test_an_unfinished_map_is_saved_and_opened(mapper, user, dialogs, tmp_path):
    path = tmp_path / "draft.v2.toml"
    mapper.begin("...", gamma=0.9)
    mapper.drag((0, 0))
    assert mapper.window.isWindowModified()
    dialogs.choose(tmp_path / "draft.v2")
    mapper.press("Ctrl+S")
    mapper.drag((1, 0))
    mapper.press("Ctrl+S")
    assert not mapper.window.isWindowModified()
    assert load_map(path) == GridWorld.from_text("##.", gamma=0.9)
    assert preferences.recent() == [path]
    mapper.begin("S")
    dialogs.choose(path)
    user.menu(mapper.window, "File", "Open")
    assert (mapper.rows, mapper.lab.name) == ("##.", "draft.v2")


def test_saving_the_map_of_an_experiment_leaves_its_file_alone(mapper, dialogs, tmp_path):
    path = tmp_path / "study.toml"
    save_experiment(mapper.lab.experiment, path)
    mapper.lab.open_experiment(load_experiment(path), "study", path)
    mapper.drag((3, 3))
    dialogs.choose(tmp_path / "map.toml")
    mapper.press("Ctrl+S")
    assert load_experiment(path).domain.tiles[3, 3] == Tile.FLOOR
    assert load_map(tmp_path / "map.toml").tiles[3, 3] == Tile.WALL


def test_unsaved_changes_are_asked_about(mapper, dialogs, tmp_path):
    mapper.drag((3, 3))
    dialogs.press("Cancel")
    assert not mapper.window.close()
    dialogs.press("Save")
    dialogs.press("Cancel")
    assert not mapper.window.open_built_in("paper-maze")
    dialogs.press("Save")
    dialogs.choose(tmp_path / "kept.toml")
    assert mapper.window.open_built_in("paper-maze")
    assert load_map(tmp_path / "kept.toml").tiles[3, 3] == Tile.WALL


def test_a_failed_save_keeps_the_work(mapper, dialogs, tmp_path):
    path = tmp_path / "stick" / "map.toml"
    path.parent.mkdir()
    save_map(GridWorld.from_text("S.A"), path)
    mapper.window.open_path(path)
    mapper.drag((1, 0))
    path.unlink()
    path.parent.rmdir()
    dialogs.press("Save")
    dialogs.press("OK")
    assert not mapper.window.close()
    assert "map.toml" in dialogs.messages[-1]
    assert mapper.document.modified


def test_painting_before_map_was_ever_shown_is_asked_about_too(window, dialogs):
    document = document_of(window.lab)
    document.draw((3, 3), Tile.WALL)
    document.finish_stroke()
    dialogs.press("Cancel")
    assert not window.close()


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b'tiles = """\nS.\n..A\n"""', "row 2"), (b"format = 9", "format 9"), (bytes(range(256)), "not a text file")],
)
def test_a_bad_file_is_explained_and_changes_nothing(mapper, dialogs, tmp_path, content, cause):
    (path := tmp_path / "bad.toml").write_bytes(content)
    mapper.begin("S.A")
    dialogs.press("OK")
    mapper.window.open_path(path)
    assert "bad.toml" in dialogs.messages[0]
    assert cause in dialogs.messages[0]
    assert mapper.rows == "S.A"


def test_a_large_map_opens_in_the_background_with_a_budget_to_suit(mapper, qtbot, tmp_path):
    world, methods = GridWorld(generate("empty_room", 400, 300)), mapper.lab.experiment.methods
    save_map(world, tmp_path / "large.toml")
    with qtbot.waitSignal(mapper.lab.opened, timeout=20_000):
        mapper.window.open_path(tmp_path / "large.toml")
    assert (mapper.lab.experiment.domain, mapper.lab.experiment.methods) == (world, methods)
    assert mapper.lab.experiment.steps > 10**7


def test_a_generated_map_follows_its_seed(mapper, user, dialogs):
    def answer(dialog):
        (item,) = dialog.kinds.findItems("Perfect maze", Qt.MatchFlag.MatchExactly)
        user.click(dialog.kinds.viewport(), dialog.kinds.visualItemRect(item).center())
        user.enter(dialog.form.field("width"), 9)
        user.enter(dialog.form.field("seed"), 42)
        user.click(dialog.confirm)

    dialogs.handle(answer)
    mapper.press("Ctrl+N")
    assert np.array_equal(mapper.lab.experiment.domain.tiles, generate("perfect_maze", 9, 25, 42))


def test_a_known_dialect_is_imported_without_a_question(mapper, user, dialogs, tmp_path):
    (path := tmp_path / "lake.txt").write_text("SFH\nFFG\n")
    dialogs.choose(path)
    user.menu(mapper.window, "File", "Import map")
    assert mapper.rows == "S.X ..A"
    assert mapper.document.path is None


def test_unknown_symbols_are_asked_about_with_a_preview(mapper, user, dialogs, tmp_path):
    def answer(dialog):
        for symbol, meaning in {"%": "Wall", "~": "Punishment", "?": "Floor"}.items():
            user.pick(dialog.symbols.choosers[symbol], meaning)
        assert dialog.preview.tiles.tolist() == [[1, 0, 0], [0, 5, 1]]
        user.click(dialog.confirm)

    (path := tmp_path / "odd.txt").write_text("%??\n?~%\n")
    dialogs.handle(answer)
    mapper.window.open_path(path)
    assert mapper.rows == "#.. .X#"


def test_one_layer_of_a_tiled_map_can_be_chosen(mapper, user, dialogs, tmp_path):
    def answer(dialog):
        user.pick(dialog.layers, "“ground”")
        assert set(dialog.symbols.choosers) == {"0", "7"}
        user.pick(dialog.symbols.choosers["7"], "Goal B")
        user.click(dialog.confirm)

    layers = [
        {"type": "tilelayer", "name": name, "width": 3, "height": 1, "data": data}
        for name, data in {"ground": [7, 0, 7], "roof": [2, 2, 0]}.items()
    ]
    (path := tmp_path / "house.tmj").write_text(json.dumps({"layers": layers}))
    dialogs.handle(answer)
    mapper.window.open_path(path)
    assert mapper.rows == "B.B"


def test_a_problem_of_a_scenario_can_be_chosen(mapper, user, dialogs, tmp_path):
    def answer(dialog):
        user.enter(dialog.number, 3)
        assert "no problem 3" in dialog.problem.text()
        assert not dialog.confirm.isEnabled()
        user.enter(dialog.number, 2)
        user.click(dialog.confirm)

    (tmp_path / "hall.map").write_text("type octile\nheight 1\nwidth 4\nmap\n...@\n")
    (path := tmp_path / "hall.scen").write_text("version 1\n0 hall.map 4 1 0 0 1 0 1\n0 hall.map 4 1 2 0 0 0 2\n")
    dialogs.handle(answer)
    mapper.window.open_path(path)
    assert mapper.rows == "A.S#"


def test_the_gallery_shows_every_world_and_opens_one(mapper, user, dialogs, qtbot):
    def answer(dialog):
        cards = [dialog.cards.item(number) for number in range(dialog.cards.count())]
        assert len(cards) == len(GALLERY) + 1
        qtbot.waitUntil(lambda: all(card.data(Qt.ItemDataRole.DecorationRole) for card in cards), timeout=20_000)
        assert all(card.data(Qt.ItemDataRole.AccessibleDescriptionRole).endswith(".") for card in cards)
        user.click(dialog.cards.viewport(), dialog.cards.visualItemRect(cards[1]).center())
        user.press("Return", dialog.cards)

    dialogs.handle(answer)
    mapper.press("Ctrl+G")
    assert mapper.lab.experiment.domain == load_map("maze-50")


def test_unsaved_work_has_a_copy_until_it_is_saved(mapper, qtbot, dialogs, tmp_path):
    mapper.drag((3, 3))
    qtbot.waitUntil(lambda: bool(copies()) and not mapper.workspace.tasks.busy, timeout=10_000)
    assert [load_map(copy) for copy in copies()] == [mapper.document.world]
    assert not recovery.pending(), "a lab that is still open has not crashed"
    dialogs.choose(tmp_path / "safe.toml")
    mapper.press("Ctrl+S")
    assert not copies()


def test_work_is_recovered_after_a_crash(window, user, dialogs, qtbot, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("PYTHONPATH", os.pathsep.join(sys.path))
        subprocess.run([sys.executable, "-c", CRASH], timeout=60)
    assert recovery.pending()
    dialogs.press("Recover")
    mapper = Mapper(window, user)
    qtbot.waitUntil(lambda: mapper.document.modified)
    assert (mapper.lab.name, mapper.document.world) == ("a/b: ρ", GridWorld.from_text("S#X", gamma=0.5))
    assert not recovery.pending()
    assert len(copies()) == 1

import json

import pytest
from PySide6.QtCore import Qt

from reloclab.domains.grid.generators import GENERATORS, generate
from reloclab.domains.grid.mapfile import save_map
from reloclab.domains.grid.world import GridWorld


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
    with qtbot.waitSignal(mapper.lab.opened):
        mapper.window.open_path(tmp_path / "large.toml")
    assert (mapper.lab.experiment.domain, mapper.lab.experiment.methods) == (world, methods)
    assert mapper.lab.experiment.steps > 10**7


@pytest.mark.parametrize("kind", ["perfect_maze", "keys_and_doors"])
def test_a_generated_map_follows_its_seed(mapper, user, dialogs, kind):
    def answer(dialog):
        (item,) = dialog.kinds.findItems(GENERATORS[kind].title, Qt.MatchFlag.MatchExactly)
        dialog.kinds.scrollToItem(item)
        user.click(dialog.kinds.viewport(), dialog.kinds.visualItemRect(item).center())
        user.enter(dialog.form.field("width"), 19)
        user.enter(dialog.form.field("seed"), 42)
        user.click(dialog.confirm)

    dialogs.handle(answer)
    mapper.press("Ctrl+N")
    assert mapper.lab.world == GridWorld.generated(kind, 19, 25, 42)


def test_a_known_dialect_is_imported_without_a_question(mapper, user, dialogs, tmp_path):
    (path := tmp_path / "lake.txt").write_text("SFH\nFFG\n")
    dialogs.choose(path)
    user.menu(mapper.window, "File", "Import map")
    assert mapper.rows == "S.X ..A"
    assert mapper.lab.path is None
    assert mapper.lab.world.rules.slip_probability == pytest.approx(2 / 3)
    assert "FrozenLake's rules" in mapper.window.statusBar().currentMessage()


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


def test_a_sokoban_level_is_chosen_by_its_title(mapper, user, dialogs, tmp_path):
    def answer(dialog):
        user.pick(dialog.levels, "2. Second")
        assert dialog.preview.tiles.shape == (3, 6) and "Sokoban's rules" in dialog.rules_sentence.text()
        user.click(dialog.confirm)

    (path := tmp_path / "two.sok").write_text("; First\n#####\n#@$.#\n#####\n\n; Second\n######\n#@$ .#\n######\n")
    dialogs.handle(answer)
    mapper.window.open_path(path)
    assert mapper.rows == "###### #S$.o# ######"
    assert mapper.lab.world.solve().start_value == 1 - 2
    assert "level 2 of 2" in mapper.window.statusBar().currentMessage()


@pytest.mark.parametrize(("rules", "gamma"), [(None, 0.9), ("FrozenLake's rules", 0.99)])
def test_the_rules_follow_the_tool_until_they_are_chosen(mapper, user, dialogs, tmp_path, rules, gamma):
    def answer(dialog):
        if rules:
            user.pick(dialog.rules, rules)
        user.pick(dialog.presets, "CS188")
        user.click(dialog.confirm)

    (path := tmp_path / "grid.csv").write_text("_,_,10\nS,#,-5\n")
    dialogs.handle(answer)
    mapper.window.open_path(path)
    world = mapper.lab.world
    assert (world.discount, sorted(kind.reward for kind in world.kinds)) == (gamma, [-5, 10])

from reloclab.domains.bicycle.world import Bicycle
from reloclab_app import theme


def test_shortcuts_and_menus_switch_workspace_and_theme(window, user):
    user.press("Ctrl+3")
    assert window.current == "study"
    user.menu(window, "View", "Map")
    assert window.current == "map"
    user.menu(window, "View", "Theme", "Dark")
    assert theme.colours().dark and window.grab().toImage().pixelColor(600, 2).lightness() < 60


def test_the_chooser_opens_a_built_in_world(window, user):
    user.pick(window.header.worlds, "paper-bicycle")
    assert isinstance(window.lab.experiment.domain, Bicycle)
    assert window.windowHandle().title() == "paper-bicycle – Relocation Lab"


def test_a_refused_world_leaves_the_chooser_as_it_was(window, user):
    window.lab.guards.append(lambda: False)
    user.pick(window.header.worlds, "paper-bicycle")
    assert window.header.worlds.currentText() == window.lab.name == "room-25"


def test_a_binary_file_is_explained_in_a_dialog(window, user, dialogs, tmp_path):
    (tmp_path / "map.toml").write_bytes(bytes(range(256)))
    dialogs.choose(tmp_path / "map.toml")
    dialogs.press("OK")
    user.press("Ctrl+O")
    assert dialogs.messages == [f"{tmp_path / 'map.toml'}: this is not a text file"]

import pytest

from reloclab import GridWorld, InputError, load_map, save_map
from reloclab.files import MAX_FILE_BYTES

CLEAN = 'format = 1\n# Labyrinthe à côté, ρ\ntiles = """\nS.#\nX.A\n"""\n\n[rules]\nslip = "sideways"\ngamma = 0.9\n'
WORLD = GridWorld.from_text("S.#\nX.A", slip="sideways", gamma=0.9)


@pytest.fixture
def load(tmp_path):
    def load(content):
        path = tmp_path / "room.toml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_map(path)

    return load


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252", "ignore"),
        CLEAN.upper(),
        CLEAN.lower(),
        CLEAN.replace("S.#\n", "\n   S . #  \n\n"),
    ],
)
def test_a_map_as_people_save_it(load, content):
    assert load(content) == WORLD


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.replace("X.A", "X.A."), "tiles: row 2 has 4 tiles, but row 1 has 3"),
        (CLEAN.replace("X.A", "X?A"), r"tiles: row 2, column 2: unknown tile '\?'"),
        (CLEAN.replace("gamma", "gama"), 'rules: unknown key "gama". Did you mean "gamma"'),
        (CLEAN.replace("0.9", "nan"), "rules.gamma: must be .*, not nan"),
        (CLEAN.replace("0.9", "1.5"), "rules.gamma: must be less than or equal to 1, not 1.5"),
        (CLEAN.replace("0.9", "true"), "gamma: cannot be true or false"),
        (CLEAN.replace("0.9", "0,9"), "not valid TOML.*line 10"),
        (CLEAN + "step_reward = -1e300", "rules.step_reward: must be greater"),
        (CLEAN + "step_reward = " + "9" * 5000, "not valid TOML"),
        (CLEAN + "Gamma = 1", '"gamma" is given twice'),
        (CLEAN.replace("format = 1", "format = 3"), "format 3.*Update"),
        ("format = 1", "tiles: is missing"),
        (f'tiles = "{"." * 1025}"', "1,025 × 1 tiles, and the limit is 1,024"),
        (bytes(range(256)) * 9, "not a text file"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "binary",
)
def test_bad_input_names_the_file_the_place_and_the_cause(load, content, cause):
    with pytest.raises(InputError, match=f"room.toml: .*{cause}"):
        load(content)


def test_a_file_past_the_limit_is_refused(load):
    with pytest.raises(InputError, match="limit of 32 MB"):
        load(b"#" * (MAX_FILE_BYTES + 1))


def test_a_misspelt_built_in_name_gets_a_suggestion():
    with pytest.raises(InputError, match='Did you mean "maze-50"'):
        load_map("maze50")


def test_a_failed_save_names_the_file(tmp_path):
    with pytest.raises(InputError, match=r"room\.toml"):
        save_map(WORLD, tmp_path / "missing" / "room.toml")

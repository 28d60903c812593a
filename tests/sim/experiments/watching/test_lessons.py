import zipfile
from pathlib import Path

import numpy as np
import pytest

from reloclab.errors import InputError
from reloclab.experiments.experimentfile import load_experiment
from reloclab.experiments.proposal import propose_experiment
from reloclab.experiments.watching import lessons
from reloclab.experiments.watching.lessons import Lesson, load_lesson, save_lesson
from reloclab.experiments.watching.race import Race
from reloclab.experiments.watching.savedrun import pack_race
from watching import experiment

TINY = experiment("S.. ..A")
TEXT = '[domain]\ntiles = "S.A"\n'


@pytest.fixture
def path(tmp_path):
    return tmp_path / "lesson.reloclab"


def pack(path, files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)


def test_a_lesson_without_a_run_is_plain_text_that_keeps_everything(path):
    notes = '# Ünï "quoted" \\ \'\'\' """\n\n[view]\nworkspace = 1\n'
    lesson = Lesson(propose_experiment(TINY.domain), "Week 1", notes, {"workspace": "map", "watch": {"speed": 2.5}})
    save_lesson(lesson, path)
    opened = load_lesson(path)
    assert (opened.title, opened.notes, opened.view) == (lesson.title, notes, lesson.view)
    assert (opened.experiment.domain, opened.experiment.picked["alpha"]) == (
        TINY.domain,
        lesson.experiment.picked["alpha"],
    )
    assert 'title = "Week 1"' in path.read_text(encoding="utf-8")


def test_a_lesson_of_format_2_opens_and_its_run_carries_on():
    """The file is never made again. Its agent was driven right, left and right."""
    lesson = load_lesson(Path(__file__).with_name("format-2.reloclab"))
    assert (lesson.title, lesson.view["workspace"], lesson.experiment.changes[0].at) == ("Stored", "watch", 500)
    race = lesson.run.race()
    assert (race.watched.actions, race.watched.q[0, 1]) == (3, -0.75)
    race.advance()
    assert race.watched.curve["performance"][-1] == -1


def test_a_hand_written_lesson_may_name_a_built_in_map_but_no_file(path):
    path.write_text('[domain]\nmap = "room-25"\n')
    assert load_lesson(path).experiment.domain == load_experiment("room-25").domain
    path.with_name("map.toml").write_text('tiles = "S.A"')
    path.write_text(f"[domain]\nmap = '{path.with_name('map.toml')}'\n")
    with pytest.raises(InputError, match="must be inside this file"):
        load_lesson(path)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"word/document.xml": ""}, "holds no lesson.toml"),
        ({"lesson.toml": TEXT, "plugin.py": ""}, '"plugin.py" does not belong'),
        ({"lesson.toml": TEXT, "results/../../escape": ""}, "does not belong"),
        ({"lesson.toml": TEXT, "results/stored-runs/../../../escape": ""}, "does not belong"),
        ({"lesson.toml": TEXT, "results//etc/escape": ""}, "does not belong"),
        ({"lesson.toml": TEXT, "run.npz": "noise"}, "run.npz: this is not a saved run"),
        ({"lesson.toml": b"\xff\xfe"}, "damaged"),
        ({"lesson.toml": "format = 99"}, "Update Relocation Lab"),
        ({"lesson.toml": TEXT + "[lesson]\nnotse = ''"}, 'Did you mean "notes"'),
        ({"lesson.toml": TEXT + f"[lesson]\nnotes = '{'x' * 100_001}'"}, "at most 100000 characters"),
        ({"lesson.toml": "view = 1\n" + TEXT}, "view: must be a table"),
    ],
)
def test_a_bad_lesson_is_refused_with_the_cause(path, files, cause):
    pack(path, files)
    with pytest.raises(InputError, match=cause):
        load_lesson(path)


def test_an_oversized_lesson_is_neither_unpacked_nor_written(path, monkeypatch):
    pack(path, {"lesson.toml": TEXT, "results/stored-runs/0.npy": bytes(2**21)})
    monkeypatch.setattr(lessons, "MOST_BYTES", 2**20)
    before = path.read_bytes()
    with pytest.raises(InputError, match="can hold 1 MB"):
        load_lesson(path)
    with pytest.raises(InputError, match="can hold 1 MB"):
        save_lesson(Lesson(TINY, results={"stored-runs/0.npy": bytes(2**21)}), path)
    assert len(before) < 2**20 and path.read_bytes() == before


def test_damaged_bytes_give_a_clear_error_or_the_same_lesson(path):
    race = Race(TINY.conditions())
    race.advance(50)
    save_lesson(Lesson(TINY, notes="Why?", run=(run := pack_race(race))), path)
    whole, random, refused = path.read_bytes(), np.random.default_rng(0), 0
    for trial in range(200):
        damaged = bytearray(whole)
        damaged[random.integers(len(whole) - 150 if trial % 2 else 0, len(whole))] ^= 1 << random.integers(8)
        path.write_bytes(damaged[: random.integers(len(whole))] if trial % 9 == 0 else damaged)
        try:
            opened = load_lesson(path)
        except InputError:
            refused += 1
        else:
            assert opened.notes == "Why?" and opened.run.content == run.content
    assert refused > 100

"""The world that was open when the lab closed: a built-in one, a file, or one that has no file of its own."""

from contextlib import suppress
from pathlib import Path

from reloclab.errors import InputError
from reloclab.experiments.experimentfile import load_experiment, save_experiment
from reloclab_app.model.lab import Lab
from reloclab_app.services import preferences
from reloclab_resources import built_in

FIRST_WORLD = "room-25"


def remember(lab: Lab) -> None:
    preferences.remember("world", lab.name)
    preferences.remember("world file", str(lab.path.absolute()) if lab.path else "")
    with suppress(InputError, OSError):
        _copy().unlink(missing_ok=True)
        if not lab.path and lab.name not in built_in("experiments"):
            save_experiment(lab.experiment, _copy())


def make_lab() -> Lab:
    """With the last world, unless that is a `file`, which its workspace opens."""
    name = preferences.recall("world", FIRST_WORLD)
    with suppress(InputError):
        return Lab(load_experiment(name if name in built_in("experiments") else _copy()), name)
    return Lab(load_experiment(FIRST_WORLD), FIRST_WORLD)


def file() -> Path | None:
    path = Path(preferences.recall("world file", ""))
    with suppress(OSError):
        return path if path.is_absolute() and path.exists() else None
    return None


def _copy() -> Path:
    return preferences.data_folder() / "last-world.toml"

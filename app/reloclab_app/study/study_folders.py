"""Where studies are kept. Each has a results folder from its start, so quitting halfway loses nothing."""

from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from reloclab.experiments.experiment import Experiment
from reloclab.experiments.results import Results
from reloclab.experiments.storage.folder import continues
from reloclab.experiments.storage.outputs import STORE
from reloclab_app.services.names import file_stem, numbered
from reloclab_app.services.preferences import studies_folder

RECENT_STUDIES = 15


class Study(NamedTuple):
    folder: Path
    results: Results

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def kept_by_lab(self) -> bool:
        """Whether the lab, and not the user, chose its folder."""
        return self.folder.parent == studies_folder()


def recent_folders() -> list[Path]:
    stores = sorted(studies_folder().glob(f"*/{STORE}"), key=lambda store: store.stat().st_mtime, reverse=True)
    return [store.parent for store in stores[:RECENT_STUDIES]]


def folder_to_continue(experiment: Experiment, open_folder: Path | None) -> Path | None:
    """The open study or a recent one, if the experiment has all its methods and at least its runs."""
    folders = [*filter(None, [open_folder]), *recent_folders()]
    return next((folder for folder in folders if continues(folder, experiment)), None)


def new_folder(name: str) -> Path:
    stem = f"{file_stem(name)} {datetime.now():%Y-%m-%d %Hh%M}"
    return next(folder for folder in numbered(studies_folder() / stem) if not folder.exists())

"""Running an experiment, and opening and saving its results."""

import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from reloclab.errors import InputError, never, stop_if
from reloclab.experiments.analysis.tuning import scored_quantity
from reloclab.experiments.experiment import Experiment
from reloclab.experiments.experimentfile import companions
from reloclab.experiments.export import folder_files
from reloclab.experiments.results import Results
from reloclab.experiments.running.capacity import check_disk, check_readable, disk_needed
from reloclab.experiments.running.exact import check_exact
from reloclab.experiments.running.runner import Progress, Report, abandonable, capacity_for, compute_missing
from reloclab.experiments.running.search import tune
from reloclab.experiments.storage.folder import (
    EXPERIMENT,
    check_folder,
    holds_experiment,
    locking,
    read_index,
    read_outline,
    write_index,
)
from reloclab.experiments.storage.outline import Outline, outline_of
from reloclab.experiments.storage.outputs import STORE, Outputs
from reloclab.experiments.storage.store import RunStore
from reloclab.experiments.storage.stored_results import StoredResults
from reloclab.files import naming


def run_experiment(
    experiment: Experiment,
    out: str | Path | None = None,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Report | None = None,
    cancelled: Callable[[], bool] = never,
) -> Results:
    """Run on this machine's cores, or on the Dask cluster whose scheduler is at that address.

    With `out`, it computes only the runs that the folder lacks, and then writes the results there.
    """
    report = progress or (lambda progress: None)
    results = abandonable(lambda: planned(experiment, out, workers), cancelled)

    def compute_round(wanted: Mapping[str, int], number: int) -> None:
        def as_tuning(now: Progress) -> None:
            report(now._replace(stage=f"Tuning, round {number}. {now.stage}"))

        compute_missing(results, workers, scheduler, as_tuning, cancelled, wanted)
        results.measured_outline(cancelled)
        for arm in range(len(results.arms)):  # Read here, where a cancel is heard.
            stop_if(cancelled)
            results.scores(arm, "mean", scored_quantity(results))
            results.diverged(arm)

    def compute(record: Callable[[Outline], None]) -> Results:
        final = results
        if experiment.tune:
            final = tune(results, compute_round)
            record(final.outline)
        compute_missing(final, workers, scheduler, report, cancelled)
        return final

    if out is None:
        return compute(lambda outline: None)
    with _claiming(folder := Path(out), results, results.outline) as outputs:
        try:
            final = compute(lambda outline: _record(outputs, outline))
            report(Progress("Writing the results", final.total_runs, final.total_runs, 1, None, final))
            write_index(folder, **final.measured_outline(cancelled).model_dump())
            folder_files.write_all(final, outputs, cancelled)
        except InputError as error:
            if not results.stored_runs:
                raise
            raise InputError(f"{error}. The finished runs are kept: run it again to resume") from None
    return final


def planned(experiment: Experiment, out: str | Path | None, workers: int | None) -> Results:
    """The results as they stand before anything runs. It refuses what would not fit, and writes nothing."""
    check_readable(outline := outline_of(experiment))
    if out is not None:
        _checked_outputs(Path(out), outline)
    results = Results(outline, RunStore.temporary() if out is None else RunStore(Path(out) / STORE), experiment)
    capacity_for(results, workers)
    needed = disk_needed(outline, results.total_runs - results.stored_runs, with_tables=out is not None)
    check_disk(Path(out or tempfile.gettempdir()), needed)
    if experiment.exact:
        for arm in experiment.arms():
            check_exact(arm.condition)
    return results


def open_results(folder: str | Path) -> Results:
    """The runs that a results folder has so far, also while another process adds to them."""
    folder = Path(folder)
    if (outline := read_outline(folder)) is None:
        if not (folder / EXPERIMENT).is_file():
            raise InputError(f"{folder}: this is not a results folder")
        raise InputError(f"{folder}: its {STORE} or their index are missing. Run its {EXPERIMENT} into it to mend that")
    check_readable(outline)
    return Results(outline, RunStore(folder / STORE, checksums=outline.format > 1))


def save_results(results: StoredResults, folder: str | Path, cancelled: Callable[[], bool] = never) -> Results:
    """Write a whole results folder from the runs so far, under their own release. Returns them in their new place."""
    folder, outline = Path(folder), results.measured_outline(cancelled)
    _checked_outputs(folder, outline)
    copy = Results(outline, RunStore(folder / STORE))
    check_disk(folder, disk_needed(outline, results.stored_runs - copy.stored_runs, with_tables=True))
    with _claiming(folder, results, outline) as outputs:
        for index, key in enumerate(copy.keys):
            for run in results.run_numbers(index):
                stop_if(cancelled)
                if not copy.has(key, run):
                    copy.add(key, run, results.record(index, run))
        folder_files.write_all(copy, outputs, cancelled)
    return copy


@contextmanager
def _claiming(folder: Path, results: StoredResults, outline: Outline) -> Iterator[Outputs]:
    with locking(folder):
        # Another study may have come and gone since the first look.
        outputs = _checked_outputs(folder, outline)
        for name, content in (companions(results.experiment) if outline.companions else {}).items():
            if not outputs.is_foreign(name):  # Its name follows from its content.
                with outputs.writing(name) as path, naming(folder / name):
                    path.write_bytes(content)
        _record(outputs, outline)
        yield outputs


def _checked_outputs(folder: Path, outline: Outline) -> Outputs:
    """Refuse a folder that holds another study, or a file of the user's that would be lost."""
    held, outputs, index = check_folder(folder, outline), Outputs(folder), read_index(folder)
    if index and index["format"] == 1:
        raise InputError(f"{folder}: the folder holds results in an earlier format. Choose another folder")
    if held and not index and not outputs.names:
        outputs.adopt([EXPERIMENT, *folder_files.names(held)])
    if held and outputs.is_foreign(EXPERIMENT) and not holds_experiment(folder, outline):
        raise InputError(
            f"{folder}: its {EXPERIMENT} has been edited, and says something other than what is to be run. "
            "Run that file as it is, rename it, or choose another folder"
        )
    outputs.check([*([] if held else [EXPERIMENT]), *folder_files.names(outline)])
    return outputs


def _record(outputs: Outputs, outline: Outline) -> None:
    """An experiment.toml that the user has edited says the same, and stays as they wrote it."""
    write_index(outputs.folder, **outline.model_dump())
    if not outputs.is_foreign(EXPERIMENT):
        outputs.write_text(EXPERIMENT, outline.experiment)
    for name, text in folder_files.sources(outline).items():
        outputs.write_text(name, text)

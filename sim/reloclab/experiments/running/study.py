"""Running an experiment, and opening and saving its results."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from reloclab.errors import InputError, never, stop_if
from reloclab.experiments.analysis.heatmaps import heat_maps
from reloclab.experiments.experiment import Experiment
from reloclab.experiments.experimentfile import save_experiment
from reloclab.experiments.export import reports
from reloclab.experiments.running.capacity import check_disk, disk_needed, fitting_workers
from reloclab.experiments.running.runner import Progress, Report, compute_missing
from reloclab.experiments.storage.folder import (
    EXPERIMENT,
    STORE,
    check_folder,
    locking,
    read_index,
    record_experiment,
    stored_experiment,
)
from reloclab.experiments.storage.results import Results
from reloclab.experiments.storage.store import RunStore
from reloclab.version import __version__

MOST_HEAT_MAPS = 12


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
    arms, runs = experiment.arms(), experiment.runs
    fitting_workers(arms, workers, runs)
    if out is None:
        check_disk(Path(tempfile.gettempdir()), disk_needed(arms, runs, len(arms) * runs, with_tables=False))
        results = Results(experiment, RunStore.temporary())
        compute_missing(results, workers, scheduler, report, cancelled)
        return results
    folder = Path(out)
    with _claiming(folder, experiment) as results:
        try:
            compute_missing(results, workers, scheduler, report, cancelled)
            report(Progress("Writing the results", results.total_runs, results.total_runs, 1, None, results))
            _write_files(results, folder, cancelled)
        except InputError as error:
            if not results.stored_runs:
                raise
            raise InputError(f"{error}. The finished runs are kept: run it again to resume") from None
    return results


def open_results(folder: str | Path) -> Results:
    """The runs that a results folder has so far, also while another process adds to them."""
    folder = Path(folder)
    if (index := read_index(folder)) is None:
        if not (folder / EXPERIMENT).is_file():
            raise InputError(f"{folder}: this is not a results folder")
        raise InputError(f"{folder}: its {STORE} folder is missing. Running its {EXPERIMENT} into it restores that")
    experiment, keys = stored_experiment(folder, index)
    fitting_workers(experiment.arms(), 1, experiment.runs)
    return Results(experiment, RunStore(folder / STORE), keys, index["version"])


def save_results(results: Results, folder: str | Path, cancelled: Callable[[], bool] = never) -> Results:
    """Write a whole results folder from the runs so far. Returns the results in their new place."""
    folder = Path(folder)
    with _claiming(folder, results.experiment, results.release) as copy:
        for index, key in enumerate(copy.keys):
            for run in range(results.count(index)):
                stop_if(cancelled)
                if not copy.has(key, run):
                    copy.add(key, run, results.record(index, run))
        _write_files(copy, folder, cancelled)
    return copy


@contextmanager
def _claiming(folder: Path, experiment: Experiment, release: str = __version__) -> Iterator[Results]:
    """Nothing is written to a folder that is refused."""
    check_folder(folder, experiment, release)
    results = Results(experiment, RunStore(folder / STORE), release=release)
    left = results.total_runs - results.stored_runs
    check_disk(folder, disk_needed(results.arms, experiment.runs, left, with_tables=True))
    with locking(folder):
        # Another study may have come and gone since the first look.
        check_folder(folder, experiment, release)
        record_experiment(folder, experiment, results.keys, release)
        if not (folder / "curves.csv").exists():
            save_experiment(experiment, folder / EXPERIMENT)
        yield results


def _write_files(results: Results, folder: Path, cancelled: Callable[[], bool]) -> None:
    from reloclab.experiments.export.figures import save_curves, save_heat_map

    reports.write_curves(results, folder / "curves.csv", cancelled)
    save_experiment(results.experiment, folder / EXPERIMENT)
    reports.write_runs(results, folder / "runs.csv")
    reports.write_summary(results, folder / "summary.csv")
    reports.write_comparison(results, folder / "comparison.csv")
    reports.write_cpu_times(results, folder / "timing" / "cpu.csv")
    save_curves(results, folder / "curves.png")
    for number, heat_map in enumerate(heat_maps(results)[:MOST_HEAT_MAPS], 1):
        save_heat_map(heat_map, folder / f"heat-map-{number}.png")

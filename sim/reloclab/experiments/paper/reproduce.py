"""Running the whole paper into one folder. Conditions that its experiments have in common are run once."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from reloclab.errors import InputError, never
from reloclab.experiments.experiment import Experiment
from reloclab.experiments.experimentfile import load_experiment, save_experiment
from reloclab.experiments.export.csv_files import write_rows
from reloclab.experiments.paper import design
from reloclab.experiments.paper.claims import Finding, judge_claims
from reloclab.experiments.running.capacity import check_disk, disk_needed
from reloclab.experiments.running.runner import Pace, Progress, Report, compute_missing
from reloclab.experiments.storage.folder import STORE, check_release, locking, read_index, write_index
from reloclab.experiments.storage.results import Results
from reloclab.experiments.storage.store import RunStore
from reloclab.files import naming
from reloclab.relocation.readings import READINGS
from reloclab.relocation.when.bored import Bored
from reloclab.relocation.when.in_trouble import InTrouble

OUTPUTS = ("claims.csv", "conditions.csv", "figure-?.png", "sensitivity.png", "experiments", *READINGS)
CONDITION_SCORES = ("mean", "early", "late", "arrival", "relocation_rate", "high_rho_share")


class Scale(NamedTuple):
    name: str
    runs: int
    sensitivity_runs: int
    test_every: int


FULL, QUICK = Scale("full", 140, 60, 500), Scale("quick", 4, 1, 25_000)


class Part(NamedTuple):
    domain: str
    reading: str
    purpose: str


class Reproduction(NamedTuple):
    findings: list[Finding]
    figures: dict[str, Path]
    """By title, with each method under its default reading."""


def reproduce(
    out: str | Path,
    quick: bool = False,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Report | None = None,
    cancelled: Callable[[], bool] = never,
) -> Reproduction:
    """Run again on the same folder, it resumes."""
    folder, scale = Path(out), QUICK if quick else FULL
    experiments, store = plan(scale), RunStore(Path(out) / STORE)
    _check_folder(folder, scale)
    left = _runs_left(list(experiments.values()), store)
    needs = (
        disk_needed(one.arms(), one.runs, count, False) for one, count in zip(experiments.values(), left, strict=True)
    )
    check_disk(folder, sum(needs))
    studies: dict[Part, Results] = {}
    done, total, pace = 0, sum(left), Pace()
    report = progress or (lambda progress: None)

    def report_overall(now: Progress) -> None:
        stored_before = now.total - count
        fraction = min(1, (done + now.fraction * now.total - stored_before) / max(total, 1))
        stage = f"{now.stage} ({part.domain}, {part.reading} reading)"
        report(
            Progress(stage, done + now.done - stored_before, total, fraction, pace.seconds_left(fraction), now.results)
        )

    with locking(folder):
        _check_folder(folder, scale)
        write_index(folder, reproduction=scale.name)
        for (part, experiment), count in zip(experiments.items(), left, strict=True):
            studies[part] = Results(experiment, store)
            if count:
                compute_missing(studies[part], workers, scheduler, report_overall, cancelled)
            done += count
        report(Progress("Judging the claims and drawing the figures", total, total, 1, None, studies[part]))
        return _write(studies, folder)


def plan(scale: Scale) -> dict[Part, Experiment]:
    experiments = {}
    for domain, name in design.DOMAINS.items():
        paper = load_experiment(name)
        base = paper.changed(runs=scale.runs, test=paper.test.changed(every=scale.test_every))
        for reading, switches in READINGS.items():
            experiments[Part(domain, reading, "main")] = design.main_experiment(base, switches)
            experiments[Part(domain, reading, "extremes")] = design.eager_experiment(base, switches)
            sensitivity = design.sensitivity_experiment(base, switches, scale.sensitivity_runs)
            experiments[Part(domain, reading, "sensitivity")] = sensitivity
    return experiments


def _runs_left(experiments: Sequence[Experiment], store: RunStore) -> list[int]:
    """For each experiment, those that are neither stored nor part of an earlier one."""
    covered: set[tuple[str, int]] = set()
    counts = []
    for experiment in experiments:
        results = Results(experiment, store)
        missing = {run for run in product(results.keys, range(experiment.runs)) if not results.has(*run)}
        counts.append(len(missing - covered))
        covered |= missing
    return counts


def _check_folder(folder: Path, scale: Scale) -> None:
    """A full reproduction may follow a quick one into a folder, but not the other way round."""
    if (index := read_index(folder)) is None:
        if in_the_way := [path.name for pattern in OUTPUTS for path in folder.glob(pattern)]:
            raise InputError(f"{folder}: the results would overwrite its {in_the_way[0]}. Choose another folder")
    elif index.get("reproduction") in (scale.name, QUICK.name):
        check_release(folder, index["version"])
    else:
        held = "a full reproduction" if "reproduction" in index else "another study"
        raise InputError(f"{folder}: the folder holds {held}. Choose another folder")


def _write(studies: Mapping[Part, Results], folder: Path) -> Reproduction:
    from reloclab.experiments.paper.paper_figures import draw_figures, draw_sensitivity

    pairs: list[tuple[str, str]] = list(product(design.DOMAINS, READINGS))
    trials = {pair: design.Trials(studies[Part(*pair, "main")], studies[Part(*pair, "extremes")]) for pair in pairs}
    findings = []
    for reading in READINGS:
        evidence = {domain: trials[domain, reading] for domain in design.DOMAINS}
        findings += judge_claims(evidence, reading, evidence["Maze"].main.experiment.steps)
    findings.sort()
    rows = [(one.claim, one.reading, one.verdict, one.evidence, one.text) for one in findings]
    write_rows(folder / "claims.csv", ["claim", "reading", "verdict", "evidence", "statement"], rows)
    header = [*Part._fields, "method", "cost", *design.SENSITIVITY, "runs", *CONDITION_SCORES, "never_arrive"]
    write_rows(folder / "conditions.csv", header, _condition_rows(studies))
    with naming(folder):
        for name in ("experiments", *READINGS):
            (folder / name).mkdir(exist_ok=True)
    for part, results in studies.items():
        save_experiment(results.experiment, folder / "experiments" / f"{'-'.join(part).lower()}.toml")
    for reading in READINGS:
        draw_figures(trials, {design.IN_TROUBLE: reading, design.BORED: reading}, folder / reading)
    figures = draw_figures(
        trials, {design.IN_TROUBLE: InTrouble.default_reading, design.BORED: Bored.default_reading}, folder
    )
    figures["Sensitivity of In Trouble to ν and μ"] = path = folder / "sensitivity.png"
    draw_sensitivity({pair: studies[Part(*pair, "sensitivity")] for pair in pairs}, path)
    return Reproduction(findings, figures)


def _condition_rows(studies: Mapping[Part, Results]) -> Iterator[list[object]]:
    """Means over the runs. Arrival is the Maze's alone, and counts a run that never arrives at the budget."""
    for part, results in studies.items():
        for index, arm in enumerate(results.arms):
            scores = {name: design.per_run(results, index, name) for name in CONDITION_SCORES}
            means: dict[str, object] = {
                name: np.nan_to_num(values, nan=results.experiment.steps).mean() for name, values in scores.items()
            }
            means["never_arrive"] = np.isnan(scores["arrival"]).sum()
            if part.domain != "Maze":
                means["arrival"] = means["never_arrive"] = None
            trigger = arm.condition.method.when
            settings = [getattr(trigger, name, None) for name in design.SENSITIVITY]
            name = trigger.title if arm.condition.method.relocates else arm.name
            yield [*part, name, arm.condition.effective_cost, *settings, results.count(index), *means.values()]

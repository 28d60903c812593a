"""Running the whole paper into one folder. Conditions that its experiments have in common are run once."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from reloclab.errors import InputError, never
from reloclab.experiments.experiment import Experiment
from reloclab.experiments.experimentfile import load_experiment
from reloclab.experiments.export.csv_files import write_rows
from reloclab.experiments.paper import design
from reloclab.experiments.paper.claims import Finding, judge_claims
from reloclab.experiments.results import Results
from reloclab.experiments.running.capacity import check_disk, disk_needed
from reloclab.experiments.running.runner import Pace, Progress, Report, compute_missing
from reloclab.experiments.storage.folder import check_release, locking, read_index, write_index
from reloclab.experiments.storage.outputs import STORE, Outputs
from reloclab.experiments.storage.store import RunStore
from reloclab.files import naming
from reloclab.relocation.readings import READINGS
from reloclab.relocation.when.bored import Bored
from reloclab.relocation.when.in_trouble import InTrouble

OUTPUTS = (
    *("claims.csv", "conditions.csv", "sensitivity.png"),
    *(f"{place}figure-[2-6].png" for place in ("", *(f"{reading}/" for reading in READINGS))),
    *(f"experiments/{domain.lower()}-{reading}-*.toml" for domain, reading in product(design.DOMAINS, READINGS)),
)
CONDITION_SCORES = ("mean", "early", "late", "arrival", "relocation_rate", "high_rho_share")


class Scale(NamedTuple):
    name: str
    runs: int
    sensitivity_runs: int
    test_every: int


FULL, QUICK = Scale("full", 140, 60, 500), Scale("quick", 4, 1, 25_000)


class Section(NamedTuple):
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
    studies = {section: Results(experiment, store) for section, experiment in experiments.items()}
    left = _runs_left(list(studies.values()))
    needs = (disk_needed(one.outline, count, False) for one, count in zip(studies.values(), left, strict=True))
    check_disk(folder, sum(needs))
    done, total, pace = 0, sum(left), Pace()
    report = progress or (lambda progress: None)

    def report_overall(now: Progress) -> None:
        stored_before = now.total - count
        fraction = min(1, (done + now.fraction * now.total - stored_before) / max(total, 1))
        stage = f"{now.stage} ({section.domain}, {section.reading} reading)"
        report(
            Progress(stage, done + now.done - stored_before, total, fraction, pace.seconds_left(fraction), now.results)
        )

    with locking(folder):
        _check_folder(folder, scale)
        write_index(folder, reproduction=scale.name)
        for (section, experiment), count in zip(experiments.items(), left, strict=True):
            studies[section] = Results(experiment, store)
            if count:
                compute_missing(studies[section], workers, scheduler, report_overall, cancelled)
            done += count
        report(Progress("Judging the claims and drawing the figures", total, total, 1, None, studies[section]))
        return _write(studies, Outputs(folder))


def plan(scale: Scale) -> dict[Section, Experiment]:
    experiments = {}
    for domain, name in design.DOMAINS.items():
        paper = load_experiment(name)
        base = paper.changed(runs=scale.runs, test=paper.test.changed(every=scale.test_every))
        for reading, switches in READINGS.items():
            experiments[Section(domain, reading, "main")] = design.main_experiment(base, switches)
            experiments[Section(domain, reading, "extremes")] = design.eager_experiment(base, switches)
            sensitivity = design.sensitivity_experiment(base, switches, scale.sensitivity_runs)
            experiments[Section(domain, reading, "sensitivity")] = sensitivity
    return experiments


def _runs_left(studies: Sequence[Results]) -> list[int]:
    """For each study, those that are neither stored nor part of an earlier one."""
    covered: set[tuple[str, int]] = set()
    counts = []
    for results in studies:
        missing = {run for run in product(results.keys, range(results.runs)) if not results.has(*run)}
        counts.append(len(missing - covered))
        covered |= missing
    return counts


def _check_folder(folder: Path, scale: Scale) -> None:
    """A full reproduction may follow a quick one into a folder, but not the other way round."""
    if index := read_index(folder):
        if index.get("reproduction") not in (scale.name, QUICK.name):
            held = "a full reproduction" if "reproduction" in index else "another study"
            raise InputError(f"{folder}: the folder holds {held}. Choose another folder")
        check_release(folder, index["version"])
    with naming(folder):
        present = [path.relative_to(folder).as_posix() for pattern in OUTPUTS for path in folder.glob(pattern)]
    Outputs(folder).check(present)


def _write(studies: Mapping[Section, Results], outputs: Outputs) -> Reproduction:
    from reloclab.experiments.paper.paper_figures import draw_figures, draw_sensitivity

    pairs: list[tuple[str, str]] = list(product(design.DOMAINS, READINGS))
    found = {
        pair: design.DomainResults(studies[Section(*pair, "main")], studies[Section(*pair, "extremes")])
        for pair in pairs
    }
    findings = []
    for reading in READINGS:
        evidence = {domain: found[domain, reading] for domain in design.DOMAINS}
        findings += judge_claims(evidence, reading, evidence["Maze"].main.experiment.budget)
    findings.sort()
    rows = [(one.claim, one.reading, one.verdict, one.evidence.replace("−", "-"), one.text) for one in findings]
    with outputs.writing("claims.csv") as path:
        write_rows(path, ["claim", "reading", "verdict", "evidence", "statement"], rows)
    header = [*Section._fields, "method", "cost", *design.SENSITIVITY, "runs", *CONDITION_SCORES, "never_arrive"]
    with outputs.writing("conditions.csv") as path:
        write_rows(path, header, _condition_rows(studies))
    for section, results in studies.items():
        outputs.write_text(f"experiments/{'-'.join(section).lower()}.toml", results.outline.experiment)
    triggers = {design.IN_TROUBLE: InTrouble(), design.BORED: Bored()}
    for reading in READINGS:
        draw_figures(found, dict.fromkeys(design.DOMAINS, dict.fromkeys(triggers, reading)), outputs, f"{reading}/")
    defaults = {
        name: {method: trigger.reading_in(one.main.experiment.domain) for method, trigger in triggers.items()}
        for (name, _), one in found.items()
    }
    figures = draw_figures(found, defaults, outputs)
    figures["Sensitivity of In Trouble to ν and μ"] = outputs.folder / "sensitivity.png"
    with outputs.writing("sensitivity.png") as path:
        draw_sensitivity({pair: studies[Section(*pair, "sensitivity")] for pair in pairs}, path)
    return Reproduction(findings, figures)


def _condition_rows(studies: Mapping[Section, Results]) -> Iterator[list[object]]:
    """Means over the runs. Arrival is the Maze's alone, and counts a run that never arrives at the budget."""
    for section, results in studies.items():
        for index, arm in enumerate(results.arms):
            scores = {name: design.per_run(results, index, name) for name in CONDITION_SCORES}
            means: dict[str, object] = {
                name: np.nan_to_num(values, nan=arm.budget).mean() for name, values in scores.items()
            }
            means["never_arrive"] = np.isnan(scores["arrival"]).sum()
            if section.domain != "Maze":
                means["arrival"] = means["never_arrive"] = None
            method = results.condition(index).method
            trigger = method.when
            settings = [getattr(trigger, name, None) for name in design.SENSITIVITY]
            name = trigger.title if method.relocates else arm.name
            yield [*section, name, arm.cost, *settings, results.count(index), *means.values()]

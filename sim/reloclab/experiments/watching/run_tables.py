"""A race's CSV files. Each row names its method, and says whether the run had been modified by then."""

import math
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from reloclab.compiling import Array
from reloclab.domains.bicycle.dynamics import controls
from reloclab.domains.bicycle.physics import TIME_STEP, BicycleState
from reloclab.domains.bicycle.world import BINS, Bicycle
from reloclab.domains.domain import Domain
from reloclab.domains.grid.world import GridWorld
from reloclab.engine.episode import Trajectory
from reloclab.engine.run import Run
from reloclab.experiments.export.csv_files import line, numeric_lines, write_rows, writing
from reloclab.experiments.watching.narration import ending_name
from reloclab.experiments.watching.race import Race
from reloclab.learning.learner import TABLE

Columns = Mapping[str, Array]
_CURVE = ("step", "performance", "actions", "relocations", "episodes", "success", "training_return", "alpha", "epsilon")


def write_curves(race: Race, path: Path) -> None:
    """The columns of a study's curves.csv, then the rates, and the changes made since the row before."""

    def rows() -> Iterator[tuple[object, ...]]:
        for run in race.runs:
            marks, modified = list(race.marks), False
            for row in run.curve[list(_CURVE)].tolist():
                changes = []
                while marks and marks[0].clock < row[0]:
                    changes.append(marks.pop(0).text)
                modified |= bool(changes)
                yield run.condition.method.name, run.number, *row, modified, "; ".join(changes)

    write_rows(path, ["method", "run", *_CURVE, "modified", "changes"], rows())


def write_steps(race: Race, path: Path) -> None:
    """Each run's latest steps, as many as its recorder keeps."""
    first_change = race.marks[0].clock if race.marks else math.inf
    tables = [_steps(run, first_change) for run in race.runs]
    write_rows(path, tables[0], (row for table in tables for row in _rows(table)))


def write_q_table(race: Race, path: Path) -> None:
    """A row for each state in which the agent has acted, or for each tile of a tile coding that has a value."""
    domain = race.watched.condition.domain
    with writing(path) as file:
        for run in race.runs:
            by_state = run.condition.effective_learner.values_layout == TABLE
            rows = np.flatnonzero(run.q.any(axis=1) | (by_state and run.recorder.visits > 0))
            states = rows * by_state
            described = _state_parts(domain, states) | {"visits": run.recorder.visits[states]}
            blank = np.full(len(rows), np.nan)
            columns = {"row": rows} | {name: column if by_state else blank for name, column in described.items()}
            columns |= {f"q_{name}": column for name, column in zip(_actions(domain), run.q[rows].T, strict=True)}
            if run is race.watched:
                file.write(line(["method", *columns, "modified"]))
            file.writelines(numeric_lines(list(columns.values()), [run.condition.method.name], [bool(race.marks)]))


def write_episode(race: Race, path: Path, episode: Trajectory | None = None) -> None:
    """The episode given, or else a greedy one of the watched run. The last row is the state in which it ended."""
    episode, domain = episode or race.watched.play(), race.watched.condition.domain
    count = len(episode.snapshots)
    columns = {"step": np.arange(count)}
    if isinstance(domain, Bicycle):
        columns["seconds"] = np.round(columns["step"] * TIME_STEP, 2)
    columns |= _places(domain, episode.snapshots)
    taken = {"action": episode.actions, "reward": episode.rewards}
    if isinstance(domain, Bicycle):
        pairs = np.array([controls(action) for action in range(len(domain.action_names))])
        taken |= {"torque": pairs[episode.actions, 0], "displacement": pairs[episode.actions, 1]}
    columns |= {name: np.append(column, np.nan) for name, column in taken.items()}
    columns["ending"] = np.array([""] * (count - 1) + [ending_name(domain, episode.ending)])
    columns["modified"] = np.full(count, bool(race.marks))
    write_rows(path, columns, _rows(columns))


def _steps(run: Run, first_change: float) -> Columns:
    steps, states = run.recorder.recent()
    domain, count = run.condition.domain, len(steps)
    renamed = {"action_number": "number", "step": "clock", "state": "observed", "next_state": "next_observed"}
    renamed |= {"action": "action", "reward": "reward", "alpha": "alpha", "q_before": "before", "q_after": "after"}
    renamed |= {"next_max_q": "next_best", "rho": "rho", "next_rho": "next_rho", "candidates": "on_offer"}
    jumped = steps["steps_back"] > 0
    return {
        "method": np.full(count, run.condition.method.name, object),
        **{name: steps[field] for name, field in renamed.items()},
        "relocated": jumped,
        "steps_back": steps["steps_back"],
        "target_score": np.where(jumped, steps["score"], np.nan),
        "ending": np.array([ending_name(domain, ending) for ending in steps["ending"]]),
        **_places(domain, states[:, 0]),
        "modified": steps["clock"] > first_change,
    }


def _rows(columns: Columns) -> Iterator[tuple[object, ...]]:
    return zip(*(column.tolist() for column in columns.values()), strict=True)


def _places(domain: Domain, snapshots: Array) -> dict[str, Array]:
    if isinstance(domain, GridWorld):
        memory, y, x = domain.locate(snapshots)
        return {"x": x, "y": y, "memory": np.array(domain.rules.memories)[memory]}
    if not isinstance(domain, Bicycle):
        return {"state": snapshots[:, 0]}
    fields = dict(zip(BicycleState._fields, snapshots.T, strict=True))
    shown = ("theta", "theta_dot", "omega", "omega_dot", "omega_ddot", "x_front", "y_front", "x_back", "y_back")
    return {name: fields[name] for name in shown} | {"psi": np.arctan2(fields["sin_psi"], fields["cos_psi"])}


def _state_parts(domain: Domain, states: Array) -> dict[str, Array]:
    if isinstance(domain, GridWorld):
        memory, y, x = np.unravel_index(states, domain.shape)
        return {"x": x, "y": y, "memory_index": memory}
    if isinstance(domain, Bicycle):
        bins = np.unravel_index(states, tuple(BINS.values()))
        return {f"{name}_bin": column for name, column in zip(BINS, bins, strict=True)}
    return {}


def _actions(domain: Domain) -> list[str]:
    """Names that R and pandas take as they are."""
    return [name if name.isalpha() else str(action) for action, name in enumerate(domain.action_names)]

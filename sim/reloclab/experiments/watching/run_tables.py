"""A race's CSV files. Each row names its method, and says whether the run had been modified by then."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

import numpy as np

from reloclab.compiling import Array
from reloclab.domains.domain import Domain
from reloclab.engine.episode import Trajectory
from reloclab.engine.run import Run
from reloclab.errors import InputError, never
from reloclab.experiments.export.csv_files import cell, line, numeric_lines, write_rows, writing
from reloclab.experiments.watching.race import Race
from reloclab.experiments.watching.replay import RecordedSteps, replay_steps
from reloclab.learning.learner import TABLE

Columns = Mapping[str, Array]
_CURVE = ("step", "performance", "actions", "relocations", "episodes", "success", "training_return", "alpha", "epsilon")
_STEP_FIELDS = {
    "action_number": "number",
    "step": "clock",
    "state": "observed",
    "next_state": "next_observed",
    "action": "action",
    "reward": "reward",
    "alpha": "alpha",
    "q_before": "before",
    "q_after": "after",
    "next_max_q": "next_best",
    "rho": "rho",
    "next_rho": "next_rho",
    "candidates": "on_offer",
}
_ROWS_AT_ONCE = 20_000


def write_curves(race: Race, path: Path) -> None:
    """A row for each test. `measure` says what `performance` is, and `changes` what was done since the row before."""

    def rows() -> Iterator[tuple[object, ...]]:
        for run in race.runs:
            marks, modified, condition, curve = list(race.marks), False, run.condition, run.curve
            clocks = curve["actions" if condition.episodes else "step"].tolist()
            extras = curve[["total_reward", "diverged"]].tolist()
            for row, clock, (reward, diverged) in zip(curve[list(_CURVE)].tolist(), clocks, extras, strict=True):
                changes = []
                while marks and marks[0].clock < clock:
                    changes.append(marks.pop(0).text)
                modified |= bool(changes)
                notes = modified, "; ".join(changes), condition.measure, reward, bool(diverged)
                yield condition.method.name, run.number, *row, *notes

    notes = ["modified", "changes", "measure", "cumulative_reward", "diverged"]
    write_rows(path, ["method", "run", *_CURVE, *notes], rows())


def write_episodes(race: Race, path: Path) -> None:
    """A row for each training episode, as in a study's episodes.csv."""
    if race.watched.condition.episodes is None:
        raise InputError("Each episode is recorded only under a budget in episodes.")
    first_change = race.marks[0].clock if race.marks else math.inf
    tables = (
        {
            "method": np.full(len(log), run.condition.method.name, object),
            "run": np.full(len(log), run.number),
            "episode": np.arange(1, len(log) + 1),
            "steps": log["steps"],
            "return": log["return"],
            "modified": np.cumsum(log["steps"]) > first_change,
        }
        for run in race.runs
        for log in [run.episode_log]
    )
    _write_columns(path, tables)


class StepTrace:
    """A race's steps so far. It is a copy, so it can be written in another thread while the race goes on."""

    def __init__(self, race: Race) -> None:
        self._names = [condition.method.name for condition in race.conditions]
        self._number, self._histories = race.watched.number, list(race.histories or ())
        self._recent = [RecordedSteps(*run.recorder.recent(), run.domain) for run in race.runs]
        self._taken = [run.actions for run in race.runs]
        self._first_change = race.marks[0].clock if race.marks else math.inf
        self._kept_from = [taken - len(kept.steps) + 1 for taken, kept in zip(self._taken, self._recent, strict=True)]
        self.latest = range(self._kept_from[0], max(self._taken) + 1)
        """The actions, counted from 1, that need no replay."""
        self.available = range(1 if self._histories else max(self._kept_from), self.latest.stop)

    def write(self, path: Path, actions: range, cancelled: Callable[[], bool] = never) -> None:
        if not self.available.start <= actions.start < actions.stop <= self.available.stop:
            raise InputError(f"Choose actions from {self.available.start:,} to {self.available.stop - 1:,}.")
        tables = (
            self._columns(name, recorded)
            for index, name in enumerate(self._names)
            for recorded in self._recorded(index, actions, cancelled)
        )
        _write_columns(path, tables)

    def _recorded(self, index: int, actions: range, cancelled: Callable[[], bool]) -> Iterable[RecordedSteps]:
        steps, states, domain = self._recent[index]
        if actions.start >= self._kept_from[index] or not self._histories:
            wanted = (steps["number"] >= actions.start) & (steps["number"] < actions.stop)
            return [RecordedSteps(steps[wanted], states[wanted], domain)]
        taken = range(actions.start, min(actions.stop, self._taken[index] + 1))
        return replay_steps(self._histories[index], self._number, taken, cancelled)

    def _columns(self, method: str, recorded: RecordedSteps) -> Columns:
        steps, states, domain = recorded
        jumped = steps["steps_back"] > 0
        return {
            "method": np.full(len(steps), method, object),
            **{name: steps[field] for name, field in _STEP_FIELDS.items()},
            "relocated": jumped,
            "steps_back": steps["steps_back"],
            "target_score": np.where(jumped, steps["score"], np.nan),
            "ending": np.array([domain.ending_name(ending) for ending in range(256)], object)[steps["ending"] & 255],
            **_apart(domain.state_columns(states[:, 0]), _STEP_FIELDS),
            "modified": steps["clock"] > self._first_change,
        }


def write_q_table(race: Race, path: Path) -> None:
    """A row for each state in which the agent has acted, or for each other row of the learner's that has a value."""
    _write_columns(path, (_q_columns(run, bool(race.marks)) for run in race.runs))


def _q_columns(run: Run, modified: bool) -> Columns:
    by_state = run.condition.effective_learner.values_layout == TABLE
    rows = np.flatnonzero(run.q.any(axis=1) | (by_state and run.recorder.visits > 0))
    states, blank, values = rows * by_state, np.full(len(rows), np.nan), run.q[rows].T
    described = run.domain.observed_columns(states) | {"visits": run.recorder.visits[states]}
    return {
        "method": np.full(len(rows), run.condition.method.name, object),
        "row": rows,
        **{name: column if by_state else blank for name, column in described.items()},
        **{f"q_{name}": values[at] if at < len(values) else blank for at, name in enumerate(_actions(run.domain))},
        "modified": np.full(len(rows), modified),
    }


def write_episode(race: Race, path: Path, episode: Trajectory | None = None) -> None:
    """The episode given, or else a greedy one of the watched run. The last row is the state in which it ended."""
    episode, domain = episode or race.watched.play(), race.watched.domain
    count = len(episode.snapshots)
    columns = {"step": np.arange(count)}
    if domain.seconds_per_step:
        columns["seconds"] = np.round(columns["step"] * domain.seconds_per_step, 9)
    taken = {"action": episode.actions, "reward": episode.rewards, **domain.action_columns(episode.actions)}
    columns |= _apart(domain.state_columns(episode.snapshots), [*columns, *taken, "ending", "modified"])
    columns |= {name: np.append(column, np.nan if _is_numeric(column) else "") for name, column in taken.items()}
    columns["ending"] = np.array([""] * (count - 1) + [domain.ending_name(episode.ending)], object)
    columns["modified"] = np.full(count, bool(race.marks))
    _write_columns(path, [columns])


def _apart(columns: Columns, taken: Iterable[str]) -> dict[str, Array]:
    """A domain's columns, under names that replace no other."""
    names = set(taken)
    return {f"world_{name}" if name in names else name: column for name, column in columns.items()}


def _write_columns(path: Path, tables: Iterable[Columns]) -> None:
    """The first table's names are the header."""
    header: list[str] = []
    with writing(path) as file:
        for table in tables:
            if not header:
                file.write(line(header := list(table)))
            count = len(table[header[0]])
            blank = np.full(count, np.nan)
            for start in range(0, count, _ROWS_AT_ONCE):
                cells = [_cells(table.get(name, blank)[start : start + _ROWS_AT_ONCE]) for name in header]
                file.write(b"\n".join(map(b",".join, zip(*cells, strict=True))) + b"\n")


def _cells(column: Array) -> list[bytes]:
    if _is_numeric(column) and not np.isinf(column).any():
        return b"".join(numeric_lines([column])).split(b"\n")[:-1]
    values = column.tolist()
    written = {value: cell(value).encode() for value in values}
    return [written[value] for value in values]


def _is_numeric(column: Array) -> bool:
    return column.dtype.kind in "iuf"


def _actions(domain: Domain) -> list[str]:
    """Names that R and pandas take as they are."""
    names = domain.action_names
    return [name if name.isalpha() and names.count(name) == 1 else str(action) for action, name in enumerate(names)]

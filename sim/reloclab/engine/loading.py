"""A run's parts from saved arrays. Kernels check no index, so whatever they trust is checked here."""

from collections.abc import Callable
from typing import Any

import numpy as np

from reloclab.compiling import Array
from reloclab.engine.checkpoints import DIVERGED
from reloclab.engine.condition import Condition
from reloclab.engine.parts import Parts, build_parts, members, state_arrays
from reloclab.engine.progress import TOTALS, charges, new_curve, new_progress
from reloclab.errors import InputError
from reloclab.learning.values import Table, within

Reader = Callable[[str, float], Array | None]
"""From an array's name and the most bytes that it can have, the array, or None if there is none such."""

ESSENTIALS = ("values.q", "progress", "snapshot", "curve", "episode_log")
"""Every later release reads these. The other arrays are a method's bookkeeping, whose layout may change."""
_NEWER = (".working", ".planner.status")
"""Format 1 lacks these arrays, and its runs carry on as they would have with them fresh."""
_MOST_STEPS = 2**50
_IMPOSSIBLE = "its values, position or counts are impossible"


def is_derived(parts: Parts, name: str) -> bool:
    """Whether the array is worked out again on loading."""
    return isinstance(parts.values, Table) and name.startswith("values.") and name != "values.q"


def load_parts(condition: Condition, watched: bool, read: Reader) -> tuple[Parts, list[str]]:
    """Also returns the names of the parts that could not be read, and so start afresh."""
    progress = new_progress()
    progress["other_rewards"] = np.nan  # Format 1 did not add up the rewards.
    _copy_essential("progress", read("progress", 2**16), progress)
    run = progress[0]
    if not _counts_hold(progress, condition):
        raise InputError(_IMPOSSIBLE)

    parts = build_parts(condition, watched=watched, version=run["changes"])
    # Tests may have been more frequent before the run was extended.
    rows = read("curve", 2 * parts.curve.nbytes + 2**30)
    if rows is not None and rows.shape != (run["tests"],):
        rows = None
    curve = new_curve((0 if rows is None else len(rows)) + condition.checkpoint_count)
    curve["total_reward"] = np.nan
    _copy_essential("curve", rows, curve[: run["tests"]])
    parts = parts._replace(progress=progress, curve=curve)
    if condition.episodes and run["episodes"] > 1:
        entries = read("episode_log", 2 * parts.episode_log.nbytes + 2**30)
        log = np.zeros(condition.episodes + (0 if entries is None else entries.size), parts.episode_log.dtype)
        _copy_essential("episode_log", entries, log[: run["episodes"] - 1])
        parts = parts._replace(episode_log=log)

    lost = set()
    for name, array in state_arrays(parts).items():
        is_unused = not array.size or is_derived(parts, name) or (name == "frozen.policies" and not run["waiting"])
        if is_unused or name in ("progress", "curve", "episode_log"):
            continue
        saved = read(name, 2 * array.nbytes)
        if saved is not None and saved.ndim and (name == "snapshot" or name.endswith(".states")):
            # A domain's snapshots may have gained columns.
            array = array[..., : saved.shape[-1]]
        if name in ESSENTIALS:
            _copy_essential(name, saved, array)
        else:
            fits = _copy(saved, array, False)
            if not fits and not name.endswith(_NEWER):
                lost.add(name.partition(".")[0])
    if isinstance(parts.values, Table):
        parts.values.rank_afresh()
    run["diverged"] |= not (abs(parts.values.q) < DIVERGED).all()

    domain, actions = condition.versions[run["changes"]], int(run["actions"])
    lost |= {name.partition(".")[0] for name, part in members(parts) if not _is_sound(part, parts, domain, actions)}
    results = curve["performance"][: run["tests"]]
    is_possible = run["waiting"] <= parts.frozen.batch and np.isfinite(results).all()
    if not (is_possible and domain.are_states(parts.snapshot[None])) or "frozen" in lost:
        raise InputError(_IMPOSSIBLE)
    if lost:
        fresh = build_parts(condition, watched=watched, version=run["changes"])
        parts = parts._replace(**{name: getattr(fresh, name) for name in lost})
        if "values" in lost:
            _copy_essential("values.q", read("values.q", 2 * parts.values.q.nbytes), parts.values.q)
        if "recorder" in lost and parts.recorder is not None:
            parts.recorder.begin_after(actions)
    return parts, sorted(lost)


def _counts_hold(progress: Array, condition: Condition) -> bool:
    run, counts = progress[0], (*TOTALS, "tests", "tested_at", "ended_episodes", "episode_began")
    reals = ("clock_offset", "alpha", "epsilon", "episode_return", "ended_returns")
    if not (
        all(within(progress[name], _MOST_STEPS) for name in counts) and all(abs(run[name]) < 1e100 for name in reals)
    ):
        return False
    clock = run["actions"] + charges(run, condition.effective_cost)
    return bool(
        within(progress["action"], len(condition.domain.action_names))
        and within(progress["changes"], len(condition.versions))
        and within(progress["waiting"], run["tests"] + 1)
        and run["episodes"] > 0
        and 0 <= clock < _MOST_STEPS
        and run["tested_at"] <= (run["episodes"] - 1 if condition.episodes else clock)
    )


def _is_sound(part: Any, parts: Parts, domain: object, actions: int) -> bool:
    """A part with neither check has only the file's checksums to vouch for it."""
    return (not hasattr(part, "is_sound") or part.is_sound(parts.values)) and (
        not hasattr(part, "fits_run") or part.fits_run(domain, actions)
    )


def _copy_essential(name: str, saved: Array | None, own: Array) -> None:
    if not _copy(saved, own, True):
        raise InputError(f'the array "{name}" is missing, or does not fit the run\'s settings')


def _copy(saved: Array | None, own: Array, leniently: bool) -> bool:
    """Whether it fits. Fields are matched by name; `leniently`, newer ones keep their fresh values."""
    if saved is None or saved.shape != own.shape or bool(saved.dtype.names) != bool(own.dtype.names):
        return False
    if own.dtype.names and saved.dtype.names:
        shared = [name for name in own.dtype.names if name in saved.dtype.names]
        complete = len(shared) == len(own.dtype.names) or (leniently and len(shared) > 0)
        return complete and all(_copy(saved[name], own[name], False) for name in shared)
    if not np.can_cast(saved.dtype, own.dtype):
        return False
    own[...] = saved
    return True

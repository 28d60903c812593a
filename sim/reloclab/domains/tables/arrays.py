"""Tables from P and R arrays, dense or sparse, and from `.npz` files."""

import io
import zipfile
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from reloclab.compiling import Array
from reloclab.domains.solver.model import Flags
from reloclab.domains.tables.table import Table, bad_reward, check_size
from reloclab.errors import InputError, suggest

MAX_UNPACKED_BYTES = 2**30
_KEYS = ("P", "R", "start", "terminal", "P_data", "P_indices", "P_indptr", "R_data")


def table_from(transitions: Any, rewards: Any, start: Any, terminal: Any = None) -> Table:
    moves, shape = _rows("P", transitions)
    states = moves.shape[1]
    if (len(shape) == 3 and shape[0] != states) or not states or moves.shape[0] % states:
        advice = ". If the action comes first, give P.transpose(1, 0, 2)" * (shape[1:] == (states, states))
        raise InputError(f"P: must be indexed [state, action, next state], but its shape is {shape}{advice}")
    actions = moves.shape[0] // states
    check_size(states, actions, moves.nnz)
    ended = np.zeros(states, bool) if terminal is None else _marked("terminal", terminal, states)
    pairs = np.arange(states * actions).repeat(np.diff(moves.indptr))
    paid = _rewards(rewards, pairs, moves.indices, actions, ended)
    return Table(actions, _start(start, states), ended, pairs, moves.data, moves.indices, paid, ended[moves.indices])


def _numbers(name: str, given: Any) -> Array:
    try:
        array = np.asarray(list(given) if isinstance(given, set) else given)
    except ValueError:
        raise InputError(f"{name}: its rows must all have the same length") from None
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name}: must be an array of real numbers, not {given!r:.60}")
    return array


def _rows(name: str, given: Any) -> tuple[Any, tuple[int, ...]]:
    """A sparse matrix whose columns are the last index, and the shape that was given."""
    from scipy import sparse

    if isinstance(given, list | tuple) and given and all(map(sparse.issparse, given)):
        if len({matrix.shape for matrix in given}) > 1:
            raise InputError(f"{name}: the actions' matrices must all have the same shape")
        rows = sparse.hstack(given, format="coo").reshape(-1, given[0].shape[1])
        shape = (given[0].shape[0], len(given), given[0].shape[1])
    else:
        array = given if sparse.issparse(given) and given.dtype.kind in "biuf" else _numbers(name, given)
        shape = array.shape
        if not 1 <= len(shape) <= 3 or 0 in shape or (name == "P" and len(shape) == 1):
            raise InputError(f"{name}: must be indexed [state, action, next state], but its shape is {shape}")
        rows = array.astype(float, copy=False).reshape(-1, shape[-1])
    matrix = sparse.csr_array(rows, dtype=float, copy=True)
    matrix.sum_duplicates()
    return matrix, tuple(map(int, shape))


def _rewards(given: Any, pairs: Array, successors: Array, actions: int, terminal: Flags) -> Array:
    states = len(terminal)
    rows, shape = _rows("R", given)
    if shape in ((states, actions), (states * actions,)):
        rows, successors = rows.reshape(-1, 1).tocsr(), np.zeros_like(successors)
    elif shape not in ((states, actions, states), (states * actions, states)):
        raise InputError(f"R: its shape must be {(states, actions)} or {(states, actions, states)}, not {shape}")
    entries = rows.tocoo()
    if (wrong := np.flatnonzero(~np.isfinite(entries.data) & ~terminal[entries.row // actions])).size:
        raise InputError(bad_reward(entries.row[wrong[0]], actions, entries.data[wrong[0]]))
    return np.array(rows[pairs, successors], float) if len(pairs) else np.zeros(0)


def _start(given: Any, states: int) -> Array:
    """Chances, or else flags or the number of one state."""
    start = _numbers("start", given)
    if start.dtype == bool or not start.ndim:
        flags = _marked("start", start, states)
        return np.asarray(flags / max(flags.sum(), 1))
    if start.shape != (states,):
        raise InputError(f"start: must have a chance for each of the {states:,} states, but its shape is {start.shape}")
    return start.astype(float)


def _marked(name: str, given: Any, states: int) -> Flags:
    """From a flag for each state, or from the numbers of some states."""
    array = _numbers(name, given)
    if array.shape == (states,) and np.isin(array, (0, 1)).all():
        return array.astype(bool)
    listed = array.ndim <= 1 and array.dtype != bool and len(np.unique(array)) == array.size
    if not listed or not np.isin(array, np.arange(states)).all():
        raise InputError(f"{name}: must be true or false for each of the {states:,} states, or the numbers of some")
    return np.isin(np.arange(states), array)


def read_table(source: Path | BinaryIO) -> Table:
    """P and R are dense, or else P is the three arrays of a CSR matrix, and `R_data` may run beside `P_data`."""
    from scipy.sparse import csr_array

    arrays = _read_arrays(source)
    if "P_data" in arrays and "P" not in arrays and "start" in arrays:
        for name in ("P", "R") if "R_data" in arrays else ("P",):
            try:
                layout = arrays["P_indices"], arrays["P_indptr"]
                shape = len(layout[1]) - 1, len(arrays["start"])
                arrays[name] = csr_array((arrays[f"{name}_data"], *layout), shape=shape)
                arrays[name].check_format()
            except (KeyError, TypeError, ValueError) as error:
                raise InputError(f"{name}_data, P_indices and P_indptr are not a CSR matrix: {error}") from None
    if missing := [name for name in ("start", "P", "R") if name not in arrays]:
        raise InputError(f'there is no array "{missing[0]}". Save it as numpy.savez(file, P=P, R=R, start=start)')
    return table_from(arrays["P"], arrays["R"], arrays["start"], arrays.get("terminal"))


def _read_arrays(source: Path | BinaryIO) -> dict[str, Any]:
    known, arrays = {key.lower(): key for key in _KEYS}, {}
    try:
        with zipfile.ZipFile(source) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise InputError("the arrays are larger than the limit of 1 GB. Give P as a sparse matrix")
            for entry in archive.namelist():
                name = entry.removesuffix(".npy")
                if name.lower() not in known:
                    raise InputError(f'unknown array "{name:.60}". {suggest(name, _KEYS[:4])}')
                with archive.open(entry) as file:
                    arrays[known[name.lower()]] = np.lib.format.read_array(file, allow_pickle=False)
    except (InputError, FileNotFoundError, PermissionError, IsADirectoryError):
        raise
    except Exception as error:  # zipfile, zlib and NumPy each have their own.
        raise InputError(f"this is not a whole .npz file of numbers ({error!s:.100})") from None
    return arrays


def pack_table(table: Table) -> bytes:
    """An `.npz` file, the same each time. The table's endings must be its terminal states."""
    first = np.searchsorted(table.pairs, np.arange(table.states * table.actions + 1)).astype(np.int32)
    arrays = {"P_data": table.chances, "P_indices": table.successors, "P_indptr": first, "R_data": table.rewards}
    packed = io.BytesIO()
    np.savez_compressed(packed, allow_pickle=False, start=table.start, terminal=table.terminal, **arrays)
    return packed.getvalue()

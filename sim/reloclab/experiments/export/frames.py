"""The tables of a results folder as pandas data frames."""

from typing import TYPE_CHECKING

import numpy as np

from reloclab.errors import InputError
from reloclab.experiments.export.reports import table_of
from reloclab.experiments.storage.stored_results import StoredResults

if TYPE_CHECKING:
    from pandas import DataFrame

_COUNTS = ("run", "runs", "step", "steps", "episode", "episodes", "actions", "relocations", "planning_updates")


def to_frame(results: StoredResults, name: str, quantity: str = "performance") -> "DataFrame":
    try:
        import pandas
    except ImportError:
        raise InputError("a data frame needs pandas. Install it with: pip install pandas") from None

    header, blocks, rows = table_of(results, name, quantity)
    if not (blocks := list(blocks)):
        return pandas.DataFrame(list(rows), columns=header)
    lengths = [len(block.columns[0]) for block in blocks]
    before, after = (pandas.DataFrame([block[part] for block in blocks]) for part in (0, 2))
    before, after = (cells.take(np.repeat(cells.index, lengths)).reset_index(drop=True) for cells in (before, after))
    numbers = pandas.DataFrame(np.concatenate([np.stack(block.columns, axis=1) for block in blocks]))
    frame = pandas.concat([before, numbers, after], axis=1).set_axis(header, axis=1)
    return frame.astype({name: int for name in _COUNTS if name in header})

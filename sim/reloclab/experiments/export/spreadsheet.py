"""The mean curves for spreadsheets, with a column for each method."""

import codecs
import io
import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from reloclab.compiling import Array
from reloclab.errors import InputError
from reloclab.experiments.analysis.lines import Plot, caption, line_of
from reloclab.experiments.export.csv_files import cell, numeric_lines, writing
from reloclab.experiments.quantities import name_in_files
from reloclab.experiments.storage.stored_results import StoredResults

SHEET_ROWS, SHEET_COLUMNS = 2**20 - 1, 2**14


def export_spreadsheet(
    results: StoredResults, path: str | Path, plot: Plot | None = None, decimal_comma: bool = False
) -> None:
    """A workbook if the name ends with .xlsx, else CSV. With a decimal comma, semicolons separate a CSV's columns.

    The header's last cell says what the numbers are. Unless the plot says so, they are not smoothed.
    """
    path, plot = Path(path), (plot or Plot()).settled([results])
    if (rows := max(len(results.positions(arm, plot.quantity)) for arm in range(len(results.arms)))) > SHEET_ROWS:
        raise InputError(f"{path}: {rows:,} points are more than a sheet's {SHEET_ROWS:,} rows")
    lines = [line_of(results, arm, plot._replace(smoothing=plot.smoothing or 0)) for arm in range(len(results.arms))]
    axis = {"steps": "step", "episodes": "episode"}.get(plot.against or "", "cpu_seconds")
    shared = all(np.array_equal(one.x, lines[0].x) for one in lines)
    header, columns = ([axis], [lines[0].x]) if shared else ([], [])
    for arm, one in zip(results.arms, lines, strict=True):
        header += [arm.label] if shared else [f"{arm.label}: {axis}", arm.label]
        columns += [one.band.mean] if shared else [one.x, one.band.mean]
    measures = " or ".join(dict.fromkeys(name_in_files(plot.quantity, arm.measure) for arm in results.arms))
    note = f"{(results.quantities | results.axes)[plot.quantity]}. {caption(lines, [results], bands=False)}"
    header.append(f"measure: {measures}. {note}")
    columns = [np.pad(one, (0, rows - len(one)), constant_values=np.nan) for one in (*columns, np.zeros(0))]
    if len(columns) > SHEET_COLUMNS:
        raise InputError(f"{path}: {len(columns):,} columns are more than a sheet's {SHEET_COLUMNS:,}")
    content = _workbook(header, columns) if path.suffix.lower() == ".xlsx" else _csv(header, columns, decimal_comma)
    with writing(path) as file:
        file.write(content)


def _csv(header: Sequence[str], columns: Sequence[Array], decimal_comma: bool) -> bytes:
    names = (";" if decimal_comma else ",").join(map(cell, header))
    numbers = b"".join(numeric_lines(columns)).translate(bytes.maketrans(b",.", b";,") if decimal_comma else None)
    # Without the byte-order mark, Excel does not take the file for UTF-8.
    return codecs.BOM_UTF8 + names.encode() + b"\r\n" + numbers.replace(b"\n", b"\r\n")


def _workbook(header: Sequence[str], columns: Sequence[Array]) -> bytes:
    from xlsxwriter import Workbook

    content = io.BytesIO()
    with Workbook(content, {"in_memory": True}) as workbook:
        sheet, bold = workbook.add_worksheet("Mean curves"), workbook.add_format({"bold": True})
        sheet.freeze_panes(1, 1)
        for place, (name, values) in enumerate(zip(header, columns, strict=True)):
            sheet.set_column(place, place, min(40, max(12, len(name) + 2)))
            sheet.write_string(0, place, name, bold)
            sheet.write_column(1, place, [value if math.isfinite(value) else None for value in values.tolist()])
    return content.getvalue()

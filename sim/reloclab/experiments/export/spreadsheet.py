"""The mean curves for spreadsheets, with a column for each method."""

import codecs
import io
import math
from collections.abc import Sequence
from pathlib import Path

from reloclab.compiling import Array
from reloclab.errors import InputError
from reloclab.experiments.export.csv_files import cell, numeric_lines, writing
from reloclab.experiments.storage.results import Results

SHEET_ROWS = 2**20 - 1


def export_spreadsheet(
    results: Results, path: str | Path, quantity: str = "performance", window: int = 1, decimal_comma: bool = False
) -> None:
    """A workbook if the name ends with .xlsx, else CSV. With a decimal comma, semicolons separate a CSV's columns."""
    path = Path(path)
    if len(results.steps) > SHEET_ROWS:
        raise InputError(f"{path}: {len(results.steps):,} checkpoints are more than a sheet's {SHEET_ROWS:,} rows")
    header = ["step", *(arm.label for arm in results.arms)]
    columns = [results.steps, *(results.band(index, quantity, window).mean for index in range(len(results.arms)))]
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
            sheet.write_column(1, place, [None if math.isnan(value) else value for value in values.tolist()])
    return content.getvalue()

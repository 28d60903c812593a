"""The mean curves as a CSV for spreadsheets, with a column for each method."""

import codecs
from pathlib import Path

from reloclab.experiments.results import Results
from reloclab.experiments.tables import cell, numeric_lines, writing


def export_spreadsheet(
    results: Results, path: str | Path, quantity: str = "performance", window: int = 1, decimal_comma: bool = False
) -> None:
    """With a decimal comma, semicolons separate the columns, as spreadsheets in those locales expect."""
    means = [results.band(index, quantity, window).mean for index in range(len(results.arms))]
    header = (";" if decimal_comma else ",").join(map(cell, ["step", *(arm.label for arm in results.arms)]))
    marks = bytes.maketrans(b",.", b";," if decimal_comma else b",.")
    with writing(Path(path)) as file:
        # Without the byte-order mark, Excel does not take the file for UTF-8.
        file.write(codecs.BOM_UTF8 + header.encode() + b"\r\n")
        for lines in numeric_lines([results.steps, *means]):
            file.write(lines.translate(marks).replace(b"\n", b"\r\n"))

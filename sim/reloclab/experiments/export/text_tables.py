"""Verdicts as a table for a paper or a web page."""

import math
import re
import unicodedata
from typing import NamedTuple

from reloclab.experiments.analysis.aggregate import aggregate
from reloclab.experiments.analysis.verdicts import judge, score_title
from reloclab.experiments.storage.stored_results import StoredResults
from reloclab.numbers import format_number

_LATEX = {mark: f"\\{mark}" for mark in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "*": "{*}",
    "−": "$-$",
    "–": "--",
    "×": r"$\times$",
    "∞": r"$\infty$",
    "₀": "$_0$",
    "ε": r"$\varepsilon$",
    "λ": r"$\lambda$",
    "ο": "o",
}


class TextTable(NamedTuple):
    header: list[str]
    rows: list[list[str]]
    alignments: str
    """An l or an r for each column."""

    def markdown(self) -> str:
        rule = ["---:" if side == "r" else "---" for side in self.alignments]
        header, *rows = ([_markdown(cell) for cell in row] for row in (self.header, *self.rows))
        return "".join(f"| {' | '.join(row)} |\n" for row in (header, rule, *rows))

    def latex(self) -> str:
        """It needs the booktabs package."""
        header, *rows = (" & ".join(map(_latex, row)) + r" \\" for row in (self.header, *self.rows))
        begin, end = rf"\begin{{tabular}}{{{self.alignments}}}", r"\end{tabular}"
        return "\n".join([begin, r"\toprule", header, r"\midrule", *rows, r"\bottomrule", end, ""])


def verdict_table(results: StoredResults, statistic: str = "mean", quantity: str = "performance") -> TextTable:
    """With several worlds, the statistic "iqm" gives the table across them."""
    if statistic == "iqm":
        results.check_quantity("normalised")
        rows = [
            [one.label, f"{one.runs:,}", _interval(*one.iqm), _interval(*one.improvement) if one.against else ""]
            for one in aggregate(results)
        ]
        header = ["Method", "Runs", "Interquartile mean (95% interval)", "Probability of improvement (95% interval)"]
        return TextTable(header, rows, "lrrr")
    verdicts = judge(results, statistic, quantity)
    references = {verdict.against for verdict in verdicts} - {""}
    rows = [
        [
            one.label,
            f"{one.runs:,}" if one.runs == results.runs else f"{one.runs:,} of {results.runs:,}",
            f"{'> ' * bool(one.censored)}{format_number(one.score, 3)}",
            ""
            if statistic == "arrival" and math.isnan(one.low)
            else _interval(one.difference, one.low, one.high, True),
            f"{one.word} (against {one.against})" if one.against and len(references) > 1 else one.word,
        ]
        for one in verdicts
    ]
    header = ["Method", "Runs", score_title(results, statistic, quantity), "Difference (95% interval)", "Verdict"]
    return TextTable(header, rows, "lrrrl")


def _interval(value: float, low: float, high: float, signed: bool = False) -> str:
    texts = [format_number(number, 3, signed=signed) for number in (value, low, high)]
    return "" if math.isnan(value) else texts[0] if math.isnan(low) else "{} ({} to {})".format(*texts)


def _markdown(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&$~])", r"\\\1", " ".join(text.split()))


def _latex(text: str) -> str:
    return "".join(_LATEX.get(mark) or _greek(mark) or mark for mark in " ".join(text.split()))


def _greek(mark: str) -> str:
    letter = re.fullmatch(r"GREEK SMALL LETTER (\w+)", unicodedata.name(mark, ""))
    return f"$\\{letter[1].lower()}$" if letter else ""

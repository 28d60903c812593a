"""Numbers as people read and type them. Files and CSVs hold them in full instead."""

import math
import re

from reloclab.errors import InputError

_GROUPED = {mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+(\{other}\d*)?") for mark, other in (",.", ".,")}


def format_number(value: float, digits: int = 4, *, signed: bool = False) -> str:
    """Rounded to so many digits, but never within its whole part: −1,107 or 0.1235 or 2.5e−07 or ∞."""
    if math.isnan(value):
        return "–"
    sign = "+" if signed else ""
    in_full = 10 ** (digits - 1) <= abs(value) < 1e15
    return _typeset(format(value, f"{sign}z,.0f" if in_full else f"{sign}z,.{digits}g"))


def format_fixed(value: float, decimals: int, *, signed: bool = False) -> str:
    """For read-outs whose width should not jitter."""
    return _typeset(format(value, f"{'+' if signed else ''}z,.{decimals}f"))


def format_short(value: float, digits: int = 6) -> str:
    """For axes and sliders: 250k or 1.5M."""
    size, letter = next((unit for unit in ((1e9, "G"), (1e6, "M"), (1e3, "k")) if abs(value) >= unit[0]), (1, ""))
    return format_number(value / size, digits) + letter


def parse_number(text: str, whole: bool = False) -> float:
    """A number as people type it: 2e6, 2_000_000, 2,000,000, 2.000.000, −1 or 0,5."""
    cleaned, quoted = re.sub(r"[\s_'’]", "", text).replace("−", "-"), _quote(text)
    for mark, pattern in _GROUPED.items():
        if pattern.fullmatch(cleaned) and _groups_thousands(cleaned, mark, whole):
            cleaned = cleaned.replace(mark, "")
    try:
        number = float(cleaned.replace(",", "."))
    except ValueError:
        raise InputError(f"{quoted} is not a number") from None
    if math.isinf(number) and cleaned[-1].isdecimal():
        raise InputError(f"{quoted} is too large")
    if not math.isfinite(number) or (whole and not number.is_integer()):
        raise InputError(f"{quoted} is not a {'whole' if whole else 'finite'} number")
    # Large seeds would lose digits as floats.
    return (int(cleaned.lstrip("0") or 0) if cleaned.isdecimal() else int(number)) if whole else number


def split_list(text: str) -> list[str]:
    """The items of a typed list, between commas, semicolons or spaces. A decimal comma stays within its item."""
    text = text.strip().strip(",;")
    if ";" in text:
        return [item.strip() for item in text.split(";") if item.strip()]
    items = re.split(r"\s*,\s+|\s+,?", text) if text else []
    if len(items) == 1:
        if re.fullmatch(r"[-+−]?\d+,\d+", text) or _GROUPED[","].fullmatch(text):
            one = text.replace(",", "" if _GROUPED[","].fullmatch(text) else ".")
            raise InputError(f"{_quote(text)} is ambiguous: type {one} for one value, or {text.replace(',', ', ')}")
        items = [item for item in text.split(",") if item]
    if unclear := [item for item in items if re.fullmatch(r"0\d+", item)]:
        raise InputError(f"{_quote(unclear[0])} is ambiguous: write each number without spaces or separators in it")
    return items


def _groups_thousands(number: str, mark: str, whole: bool) -> bool:
    """A single mark before three digits could as well be a decimal point."""
    if len(re.findall("[.,]", number)) > 1:
        return True
    # The lab itself writes 1,500 and 2.125, but never a decimal with a needless zero.
    if whole and (mark == "," or not number.endswith("000")):
        return True
    if mark == "." and not number.endswith("0"):
        return False
    decimal = number.replace(",", ".").rstrip("0").rstrip(".")
    raise InputError(f'"{number}" is ambiguous: type {number.replace(mark, "")} or {decimal}')


def _quote(text: str) -> str:
    return f'"{text}"' if len(text) <= 40 else f'"{text[:20]}…" ({len(text):,} characters)'


def _typeset(text: str) -> str:
    return text.replace("-", "−").replace("inf", "∞")

"""Numbers as people write them."""

import math
import re
import unicodedata
from collections.abc import Iterable

# These mean "missing" only among numbers and booleans: among text, `None` and `NA` can be real values.
NO_NUMBER = {"na", "n/a", "#n/a", "<na>", "nan", "null", "none", "."}
NO_VALUE = frozenset({"", "?", "<null>"})


def _number_pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{thousands} '’]\d{{3}})+)"
    return re.compile(rf"[+-]?(?:(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:e[+-]?\d+)?|inf|infinity)", re.I)


_PATTERNS = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
_TO_PYTHON = {".": str.maketrans("", "", ", '’"), ",": str.maketrans(",", ".", ". '’")}


def parse_number(text: str, decimal: str = ".") -> float:
    """NaN if the text is no number with this decimal mark."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("−", "-")
    return float(text.translate(_TO_PYTHON[decimal])) if _PATTERNS[decimal].fullmatch(text) else math.nan


def is_number(text: str) -> bool:
    """Whether the text is a number with either decimal mark, perhaps followed by a percent sign."""
    return any(not math.isnan(parse_number(without_percent(text), mark)) for mark in _PATTERNS)


def without_percent(text: str) -> str:
    return text.removesuffix("%").rstrip()


def is_missing(text: str) -> bool:
    return text in NO_VALUE or text.lower() in NO_NUMBER


def decimal_mark(texts: Iterable[str]) -> str | None:
    """The decimal mark that more of these numbers need. `1,234` and `1.234` fit both, so they do not count."""
    lead = sum(
        bool(_PATTERNS["."].fullmatch(text)) - bool(_PATTERNS[","].fullmatch(text))
        for text in texts
        if "." in text or "," in text
    )
    return None if lead == 0 else "." if lead > 0 else ","


def first_ambiguous(texts: Iterable[str], mark: str) -> str | None:
    """The first number in which `mark` can be the decimal mark or separate thousands."""
    return next((text for text in texts if mark in text and all(p.fullmatch(text) for p in _PATTERNS.values())), None)


def ask_for_decimal(text: str) -> str:
    return (
        f"{text!r} can be {parse_number(text, '.'):g} or {parse_number(text, ','):g}. "
        'Set `decimal: "."` for the first or `decimal: ","` for the second.'
    )

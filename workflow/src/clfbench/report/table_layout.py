"""Fitting a table to a printed page. Widths are in characters."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import ceil

from clfbench.report.model import Table, Value

NAME_WIDTHS = (70, 40, 28, 20)  # at which text can wrap
HEADING_WIDTH = 12
LONGEST_PIECE = 18
BOLD = 1.15  # how much wider the letters of a heading are
GAP = 2  # between columns


def pieces(word: str) -> list[str]:
    """A long name may break at its joints, as in `Linear|Discriminant` or `svm[C=1,|gamma=2]`, and else anywhere."""
    parts = re.split(r"(?<=[_,/-])(?=.)|(?<=[a-z])(?=[A-Z\[])", word)
    return [part[start : start + LONGEST_PIECE] for part in parts for start in range(0, len(part), LONGEST_PIECE)]


@lru_cache(maxsize=2**14)
def wrapped(text: str, width: int) -> tuple[str, ...]:
    lines = [""]
    for word in text.split():
        space = " "
        for piece in [word] if len(word) <= width else pieces(word):
            if len(lines[-1] + space + piece) <= width or not lines[-1]:
                lines[-1] = (lines[-1] + space + piece).lstrip()
            else:
                lines.append(piece)
            space = ""
    return tuple(lines)


def runs(sizes: Sequence[int], room: int) -> list[range]:
    """The indices in as few runs of equal length as have room, on average."""
    length = ceil(len(sizes) / ceil(sum(sizes) / room))
    return [range(start, min(start + length, len(sizes))) for start in range(0, len(sizes), length)]


@dataclass(frozen=True)
class Fitted:
    """Numbers cannot wrap, so a table with too many continues below in further bands, each with the first column."""

    wrap: int  # the width at which text in cells wraps
    widths: list[int]  # of each column
    headings: list[tuple[str, ...]]  # the lines of each
    bands: list[list[int]]  # the columns of each


def fitted(table: Table, room: int, width_of: Callable[[Value], int]) -> Fitted:
    """With the widest names that cost no further band."""
    of_values = [max((width_of(it) for it in column if isinstance(it, Value)), default=0) for column in table.columns]
    of_headings = [ceil(BOLD * _longest(wrapped(heading, HEADING_WIDTH))) for heading in table.header]
    options = []
    for wrap in NAME_WIDTHS:
        of_texts = [
            _longest(line for cell in column if isinstance(cell, str) for line in wrapped(cell, wrap))
            for column in table.columns
        ]
        widths = [max(each) + GAP for each in zip(of_values, of_headings, of_texts, strict=True)]
        bands = [list(range(len(widths)))]
        if len(widths) > 1 and all(table.is_numeric[1:]):
            bands = [[0, *(index + 1 for index in run)] for run in runs(widths[1:], room - widths[0])]
        spare = room - max(sum(widths[index] for index in band) for band in bands)
        rooms = [int((width - GAP + max(0, spare) / len(bands[0])) / BOLD) for width in widths]
        headings = [wrapped(heading, each) for heading, each in zip(table.header, rooms, strict=True)]
        options.append(((len(bands), max(0, -spare)), Fitted(wrap, widths, headings, bands)))
        if len(bands) == 1 and spare >= 0:
            break
    return min(options, key=lambda option: option[0])[1]


def _longest(lines: Iterable[str]) -> int:
    return max(map(len, lines), default=0)

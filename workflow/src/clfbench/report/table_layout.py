"""Fitting a table to a printed page. Widths are in characters."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import ceil

from clfbench.report.model import Row, Table, Value

NAME_WIDTHS = (70, 40, 28, 20)  # text wraps at the first of these with which the table fits
HEADING_WIDTH = 12
LONGEST_PIECE = 18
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
    def width(heading: str, column: Row, wrap: int) -> int:
        texts = [line for cell in column if isinstance(cell, str) for line in wrapped(cell, wrap)]
        return max(map(len, [*texts, *wrapped(heading, HEADING_WIDTH)]), default=0)

    of_values = [max((width_of(it) for it in column if isinstance(it, Value)), default=0) for column in table.columns]
    for wrap in NAME_WIDTHS:
        of_texts = [width(heading, column, wrap) for heading, column in zip(table.header, table.columns, strict=True)]
        widths = [max(pair) + GAP for pair in zip(of_values, of_texts, strict=True)]
        if sum(widths) <= room:
            break
    bands = [list(range(len(widths)))]
    if len(widths) > 1 and all(table.is_numeric[1:]):
        bands = [[0, *(index + 1 for index in run)] for run in runs(widths[1:], room - widths[0])]
    spare = max(0, (room - max(sum(widths[index] for index in band) for band in bands)) // len(bands[0]))
    headings = [wrapped(heading, it - GAP + spare) for heading, it in zip(table.header, widths, strict=True)]
    return Fitted(wrap, widths, headings, bands)

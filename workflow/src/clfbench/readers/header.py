"""Where the header and the data begin, in a text file or a sheet."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from clfbench.errors import UserError
from clfbench.formatting import counted
from clfbench.readers.numbers import is_missing, is_number
from clfbench.readers.table import name_key
from clfbench.study.datasets import DatasetEntry

SAMPLE_ROWS = 200
_COLUMNS_JUDGED = 100
_MOST_TITLE_ROWS = 50


class Record(NamedTuple):
    """A row that is not blank."""

    line: int  # where it begins, from 1
    cells: list[str]


class NoHeaderError(UserError):
    def __init__(self, message: str, width: int = 0) -> None:
        super().__init__(message)
        self.width = width


@dataclass(frozen=True)
class Header:
    names: list[str]  # up to the last column that has a name
    records_before_data: int
    notes: list[str]


def usual_width(records: list[Record]) -> int:
    """Of equally common lengths, that of the later rows wins, since titles come first."""
    return Counter(len(record.cells) for record in reversed(records)).most_common(1)[0][0]


def filled_width(cells: list[str]) -> int:
    return next((index + 1 for index in reversed(range(len(cells))) if cells[index].strip()), 0)


def _evidence(row: list[str], below: list[list[str]]) -> tuple[int, int, int]:
    """Count the row's words above columns of numbers, its numbers above numbers, and its words that recur below."""
    words = numbers = recurring = 0
    for index, cell in enumerate(row[:_COLUMNS_JUDGED]):
        column = [other[index] for other in below if index < len(other) and not is_missing(other[index])]
        if is_missing(cell) or not column:
            continue
        if 2 * sum(map(is_number, column)) > len(column):
            numbers += is_number(cell)
            words += not is_number(cell)
        else:
            recurring += cell in column
    return words, numbers, recurring


def _is_header(row: list[str], below: list[list[str]], target: str | None) -> bool:
    keys = [name_key(cell) for cell in row]
    if target is not None and name_key(target) in keys and not is_number(target):
        index = keys.index(name_key(target))
        if all(other[index : index + 1] != [row[index]] for other in below):
            return True
    words, numbers, recurring = _evidence(row, below)
    counts_up = len(row) > 3 and row[:-1] == [str(index) for index in range(len(row) - 1)]  # as pandas names columns
    if counts_up and sum(other[:3] == row[:3] for other in below) == 0:
        return True
    return words > recurring or numbers + recurring == 0


def find_header(sample: list[Record], entry: DatasetEntry, name: str) -> Header:
    """Judge the first rows. Anything skipped is noted, and a first row that looks like data is never taken as names."""
    if not sample:
        raise UserError(f"{name} is empty.")
    rows = [[cell.strip() for cell in record.cells] for record in sample]
    width = min(usual_width(sample), max(map(filled_width, rows)))
    if width < 2:
        raise UserError(f"{name} has only one column, and a table needs a target and a feature. Check `separator`.")

    def is_title(row: list[str]) -> bool:
        filled = [cell for cell in row if cell]
        if entry.columns:  # the first row is data, however many gaps it has
            return (len(row) < width or not any(row[1:])) and not any(map(is_number, filled))
        return len(row) < width - 1 or 2 * len(filled) <= width

    candidates = [index for index, row in enumerate(rows[:_MOST_TITLE_ROWS]) if not is_title(row)] or [0]
    start = candidates[0]
    if entry.target is not None and not entry.columns:
        wanted = name_key(entry.target)
        start = next((index for index in candidates[:5] if wanted in map(name_key, rows[index])), start)
    first = rows[start]
    below = [row for row in rows[start + 1 :] if row != first]
    notes = []
    if start:
        title = f"line {sample[0].line}" if start == 1 else f"lines {sample[0].line} to {sample[start - 1].line}"
        notes.append(f"The text above the table in {name} ({title}) was skipped.")

    if entry.columns:
        if not max(map(filled_width, rows[start : start + 1] + below[:1])) <= len(entry.columns) <= usual_width(sample):
            raise UserError(f"`columns` lists {counted(len(entry.columns), 'name')}, but {name} has {width} columns.")
        words, numbers, recurring = _evidence(first, below)
        repeats_names = list(map(name_key, first[: len(entry.columns)])) == list(map(name_key, entry.columns))
        has_header = repeats_names or words > numbers + recurring
        if has_header:
            notes.append(f"Line {sample[start].line} of {name} is a header; the names in `columns` replace it.")
        return Header(entry.columns, start + has_header, notes)
    if not _is_header(first, below, entry.target):
        raise NoHeaderError(
            f"{name} seems to have no header: line {sample[start].line} looks like data. "
            f"Name its {width} columns with `columns: [...]`, or let `clfbench init` do so.",
            width,
        )
    return Header(first[: filled_width(first)], start + 1, notes)


def fitted(record: Record, width: int, name: str) -> list[str]:
    """The record's `width` cells. Only empty ones may follow them."""
    cells = record.cells
    if len(cells) == width:
        return cells
    if len(cells) < width or filled_width(cells) > width:
        raise UserError(
            f"{name}, line {record.line} has {counted(max(filled_width(cells), min(len(cells), width)), 'field')}, "
            f"but there are {width} column names. Give each column a name and each row a field for it, "
            "and put quotes around a value that holds the separator."
        )
    return cells[:width]

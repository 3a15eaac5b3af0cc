"""What every reader returns: named columns whose cells are not yet interpreted."""

import unicodedata
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, chain, islice
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa

from clfbench.errors import UserError, quoted, suggest
from clfbench.study.datasets import DatasetEntry

Cells: TypeAlias = Any  # a pyarrow ChunkedArray


def tidy(text: str) -> str:
    """Without the differences that nobody can see: outer spaces, no-break spaces, the way an accent is stored."""
    return unicodedata.normalize("NFC", text).replace("\xa0", " ").replace("\0", "").strip()


def name_key(name: str) -> str:
    return tidy(name).casefold()


def text_column_keys(entry: DatasetEntry) -> set[str]:
    """The columns that a reader must not turn into numbers, so that `01` stays `01`."""
    names = [entry.target, entry.group, entry.time, entry.fold, *entry.categorical, *entry.drop]
    return {name_key(name) for name in names if name is not None}


@dataclass
class Table:
    name: str
    columns: dict[str, Cells]
    locate: Callable[[int], str]  # a data row as the user finds it, such as "data.csv, line 7"
    decimal: str | None = None  # None: nothing seen so far tells
    target: str | None = None  # the target that the format implies
    categorical: set[str] = field(default_factory=set)  # declared to be categories
    numeric: set[str] = field(default_factory=set)  # declared to be numbers
    ignored: list[str] = field(default_factory=list)  # declared not to be features
    unlabelled: list[str] = field(default_factory=list)  # the format's words for no label
    notes: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def find(self, name: str, key: str) -> str:
        """The column that the entry's `key` names. Letter case matters only where it tells columns apart."""
        if name in self.columns:
            return name
        wanted = name_key(name)
        matches = [column for column in self.columns if name_key(column) == wanted]
        if len(matches) != 1:
            raise UserError(
                f"`{key}` names {name!r}, but {self.name} has no such column. {suggest(name, self.columns)}"
            )
        return matches[0]


def unnamed(index: int) -> str:
    return f"column {index + 1}"


def name_columns(
    names: Sequence[str], cells: Sequence[Cells], target: str | None, notes: list[str]
) -> dict[str, Cells]:
    """Give every column a name of its own."""
    columns: dict[str, Cells] = {}
    seen: Counter[str] = Counter()
    for index, (given, column) in enumerate(zip(map(tidy, names), cells, strict=True)):
        name = base = given or unnamed(index)
        if name == target and name in columns:
            raise UserError(f"two columns are named {name!r}, so the target is unclear. Rename one.")
        while name in columns:
            seen[base] += 1
            name = f"{base} ({seen[base] + 1})"
        columns[name] = column
    if seen:
        notes.append(f"Column names that repeat were numbered, as in 'name (2)': {quoted(seen, 5)}.")
    return columns


def text_columns(rows: Iterable[list[str]], width: int) -> list[Cells]:
    """Rows of equal length as columns. Only a batch at a time exists as Python strings."""
    remaining = iter(rows)
    chunks: list[list[Any]] = [[] for _ in range(width)]
    while batch := list(islice(remaining, max(200, 200_000 // width))):
        flat = pa.array(list(chain.from_iterable(batch)), pa.string())
        by_column = flat.take(np.arange(len(flat)).reshape(-1, width).T.ravel())
        for index, column in enumerate(chunks):
            column.append(by_column.slice(index * len(batch), len(batch)))
    return [pa.chunked_array(column, pa.string()) for column in chunks]


def _joined(parts: list[Cells], decimal: str | None) -> Cells:
    if len({part.type for part in parts}) > 1:
        parts = [part if part.type == pa.string() else _as_text(part, decimal or ".") for part in parts]
    return pa.chunked_array([chunk for part in parts for chunk in part.chunks], parts[0].type)


def _as_text(cells: Cells, decimal: str) -> Cells:
    return pa.chunked_array([[text and text.replace(".", decimal) for text in cells.cast(pa.string()).to_pylist()]])


def stack(tables: list[Table]) -> Table:
    """The rows of several files, one after the other. Columns are matched by name."""
    first = tables[0]
    if len(tables) == 1:
        return first
    for table in tables[1:]:
        if differing := sorted(first.columns.keys() ^ table.columns.keys()):
            raise UserError(
                f"{first.name} and {table.name} must have the same columns, but only one has {quoted(differing)}."
            )
    marks = {table.decimal for table in tables} - {None}
    if len(marks) > 1:
        raise UserError("some of the files have decimal points and others decimal commas. Save them all alike.")
    decimal = next(iter(marks), None)
    starts = [0, *accumulate(map(len, tables))]
    locators = [table.locate for table in tables]

    def locate(row: int) -> str:
        index = bisect_right(starts, row) - 1
        return locators[index](row - starts[index])

    return replace(
        first,
        columns={name: _joined([table.columns[name] for table in tables], decimal) for name in first.columns},
        locate=locate,
        decimal=decimal,
        notes=list(dict.fromkeys(note for table in tables for note in table.notes)),
    )

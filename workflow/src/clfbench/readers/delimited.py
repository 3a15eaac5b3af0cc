"""CSV, TSV and whitespace-separated text. pyarrow reads regular files, and the `csv` module all others."""

import codecs
import csv
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from clfbench.errors import UserError
from clfbench.readers.header import SAMPLE_ROWS, Record, find_header, fitted, usual_width
from clfbench.readers.numbers import NO_NUMBER, NO_VALUE, ask_for_decimal, decimal_mark, first_ambiguous, is_number
from clfbench.readers.table import Cells, Table, name_columns, name_key, text_column_keys, text_columns
from clfbench.study.datasets import WHITESPACE, DatasetEntry

_SEPARATORS = ("\t", ";", "|", ",", WHITESPACE)  # on a tie the first wins: commas can be decimal marks
_SAMPLE_CHARACTERS = 500_000
_NULLS = sorted({spelling for word in NO_NUMBER | NO_VALUE for spelling in (word, word.upper(), word.title())})


def text_lines(path: Path, encoding: str) -> Iterator[str]:
    is_utf8 = codecs.lookup(encoding).name == "utf-8"
    with path.open(encoding="utf-8-sig" if is_utf8 else encoding, newline="") as file:
        yield from file


def _records(lines: Iterable[str], separator: str, name: str) -> Iterator[Record]:
    if separator == WHITESPACE:
        lines, separator = (line.replace("\t", " ").strip() + "\n" for line in lines), " "
    held: list[str] = []

    def holding() -> Iterator[str]:
        for line in lines:
            held.append(line)
            yield line

    number = 1
    try:
        for cells in csv.reader(holding(), delimiter=separator, skipinitialspace=True):
            if len(held) > 1:  # a stray quote must not swallow the rows below it
                list(csv.reader(held, delimiter=separator, skipinitialspace=True, strict=True))
            if any(map(str.strip, cells)):
                yield Record(number, cells)
            number += len(held)
            held.clear()
    except csv.Error as error:
        raise UserError(f"{name}, line {number}: a quote is not closed, or a field is too long ({error}).") from None


def _head(lines: Iterable[str]) -> list[str]:
    head, size = [], 0
    for line in filter(str.strip, lines):
        head.append(line)
        size += len(line)
        if len(head) >= SAMPLE_ROWS or (size > _SAMPLE_CHARACTERS and len(head) >= 20):
            break
    return head


def _find_separator(head: list[str], entry: DatasetEntry) -> str:
    """The separator that reveals the names the entry gives, or else splits the rows most evenly."""
    if entry.separator is not None:
        return entry.separator

    def merit(separator: str) -> tuple[bool, bool, float]:
        records = []
        with suppress(UserError):  # the wrong separator leaves quotes open
            for record in _records(head, separator, ""):
                records.append(record)
        if not records or (width := usual_width(records)) < 2:
            return False, False, 0
        evenness = sum(len(record.cells) == width for record in records) / len(records)
        top = [cell.strip() for record in records[:10] for cell in record.cells]
        fits = width == len(entry.columns) if entry.columns else entry.target in top
        if separator == WHITESPACE and any(cell.endswith((",", ";", "|")) for cell in top):
            fits = False  # the spaces follow the real separator
        return fits, separator != WHITESPACE and evenness > 0.5, evenness

    return max(_SEPARATORS, key=merit)


def _find_decimal(body: list[Record], separator: str, name: str) -> str | None:
    texts = [cell.strip() for record in body for cell in record.cells[:100]]
    mark = decimal_mark(texts)
    # Semicolons come from countries where 1.250 is more than a thousand.
    if mark is None and separator == ";" and (text := first_ambiguous(texts, ".")):
        raise UserError(f"in {name}, {ask_for_decimal(text)}")
    return mark


def _without_blank_rows(columns: list[Cells]) -> list[Cells]:
    blank = np.ones(len(columns[0]), bool)
    for column in sorted(columns, key=lambda column: column.type != pa.string()):
        is_empty = pc.equal(pc.utf8_trim_whitespace(column), "") if column.type == pa.string() else column.is_null()
        blank &= is_empty.to_numpy()
        if not blank.any():
            return columns
    return [column.filter(~blank) for column in columns]


def _read_regular(
    path: Path, encoding: str, separator: str, decimal: str, body: list[Record], numeric: list[bool]
) -> list[Cells] | None:
    """The named columns, or None if the file needs the careful reader. Fixed types keep pyarrow's memory low."""
    width = len(body[0].cells)
    keys = [str(index) for index in range(width)]
    types = dict.fromkeys(keys, pa.string()) | {str(i): pa.float64() for i, is_so in enumerate(numeric) if is_so}
    try:
        table = pyarrow.csv.read_csv(
            path,
            pyarrow.csv.ReadOptions(
                use_threads=False,
                block_size=min(max(1 << 20, width << 13), 1 << 26),
                skip_rows=body[0].line - 1,
                column_names=keys,
                encoding=encoding,
            ),
            pyarrow.csv.ParseOptions(delimiter=separator),
            pyarrow.csv.ConvertOptions(column_types=types, null_values=_NULLS, decimal_point=decimal),
        )
    except pa.ArrowInvalid:
        return None
    columns: list[Cells] = table.columns
    for index, column in enumerate(columns):
        irregular = r'[\r\n]|^\s+"' if index < len(numeric) else r"\S"
        if column.type == pa.string() and pc.any(pc.match_substring_regex(column.unique(), irregular)).as_py():
            return None
    return _without_blank_rows(columns[: len(numeric)]) if width >= len(numeric) else None


def _numeric_columns(names: list[str], body: list[Record], entry: DatasetEntry) -> list[bool]:
    text = text_column_keys(entry) | {""}
    rows = [record.cells for record in body if len(record.cells) >= len(names)]

    def holds_numbers(index: int) -> bool:
        given = (cell for row in rows if (cell := row[index].strip()) not in _NULLS)
        first = list(islice(given, 3))
        return bool(first) and all(map(is_number, first))

    # Without a target, any column may become it.
    return [bool(entry.target) and name_key(name) not in text and holds_numbers(i) for i, name in enumerate(names)]


def read_delimited(path: Path, name: str, entry: DatasetEntry) -> Table:
    head = _head(text_lines(path, entry.encoding))
    if head and "\0" in head[0]:
        raise UnicodeError
    separator = _find_separator(head, entry)

    def records(skip: int = 0) -> Iterator[Record]:
        return islice(_records(text_lines(path, entry.encoding), separator, name), skip, None)

    sample = list(islice(records(), len(head)))
    header = find_header(sample, entry, name)
    skip, width = header.records_before_data, len(header.names)
    body = sample[skip:]
    decimal = entry.decimal or _find_decimal(body, separator, name)

    columns = None
    if body and separator != WHITESPACE:
        for numeric in (_numeric_columns(header.names, body, entry), [False] * width):
            columns = columns or _read_regular(path, entry.encoding, separator, decimal or ".", body, numeric)
    columns = columns or text_columns((fitted(record, width, name) for record in records(skip)), width)
    return Table(
        name,
        name_columns(header.names, columns, entry.target, header.notes),
        lambda row: f"{name}, line {next(records(skip + row)).line}",
        decimal=decimal,
        notes=header.notes,
    )

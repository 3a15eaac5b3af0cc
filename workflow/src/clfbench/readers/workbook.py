"""Excel workbooks."""

import warnings
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

from clfbench.errors import UserError, quoted, suggest
from clfbench.readers.header import SAMPLE_ROWS, Record, filled_width, find_header, fitted
from clfbench.readers.limits import check_cells
from clfbench.readers.numbers import decimal_mark
from clfbench.readers.table import Table, name_columns, text_columns, tidy
from clfbench.study.datasets import DatasetEntry


def _text(value: object) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def _records(sheet: Any) -> Iterator[Record]:
    sheet.reset_dimensions()  # some programs record the wrong size, which would cut rows off
    rows = ([_text(value) for value in row] for row in sheet.values)
    return (Record(line, row[:width]) for line, row in enumerate(rows, 1) if (width := filled_width(row)))


def _choose_sheet(sheets: dict[str, Any], entry: DatasetEntry, name: str) -> str:
    """The sheet that is named, or the only one with a table, or the only one with the target."""
    if entry.sheet is not None:
        if entry.sheet not in sheets:
            raise UserError(
                f"`sheet` names {entry.sheet!r}, but {name} has no such sheet. {suggest(entry.sheet, sheets)}"
            )
        return entry.sheet
    heads = {title: [cells for _, cells in islice(_records(sheet), 50)] for title, sheet in sheets.items()}
    tables = {title: rows for title, head in heads.items() if (rows := [row for row in head if len(row) > 1])}
    with_target = [
        title for title, rows in tables.items() if entry.target in {tidy(cell) for row in rows for cell in row}
    ]
    chosen = with_target or list(tables) or list(sheets)[:1]
    if len(chosen) != 1:
        raise UserError(f"{name} has several sheets: {quoted(chosen)}. Name one with `sheet`.")
    return chosen[0]


def _read_records(path: Path, name: str, entry: DatasetEntry) -> tuple[list[Record], list[str]]:
    import openpyxl

    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):  # its warnings are about styles
        try:
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            sheets = {sheet.title: sheet for sheet in book.worksheets}
            title = _choose_sheet(sheets, entry, name)
            notes = [f"Of the sheets in {name}, {title!r} was read."] if len(sheets) > 1 else []
            return list(_records(sheets[title])), notes
        except (KeyError, ParseError) as error:
            raise UserError(f"{name} is not a sound workbook ({error}). Save it again.") from None


def read_workbook(path: Path, name: str, entry: DatasetEntry) -> Table:
    records, notes = _read_records(path, name, entry)
    end = max((len(record.cells) for record in records), default=0)
    check_cells(len(records), end, name)
    margin = next((i for i in range(end) if any("".join(record.cells[i : i + 1]) for record in records)), 0)
    records = [Record(line, cells[margin:] + [""] * (end - len(cells))) for line, cells in records]

    header = find_header(records[:SAMPLE_ROWS], entry, name)
    body, width = records[header.records_before_data :], len(header.names)
    columns = text_columns((fitted(record, width, name) for record in body), width)
    lines = [record.line for record in body]
    # Numbers stored as numbers were given a point above, whatever the sheet shows.
    has_points = decimal_mark(cell for record in body[:SAMPLE_ROWS] for cell in record.cells) == "."
    return Table(
        name,
        name_columns(header.names, columns, entry.target, header.notes),
        lambda row: f"{name}, row {lines[row]}",
        decimal="." if has_points else entry.decimal,
        notes=notes + header.notes,
    )

"""ARFF, dense and sparse, and its KEEL dialect, which no library reads."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pyarrow as pa

from clfbench.errors import UserError, suggest
from clfbench.readers.delimited import text_lines
from clfbench.readers.header import Record, fitted
from clfbench.readers.limits import check_cells
from clfbench.readers.numbers import NO_VALUE
from clfbench.readers.table import Cells, Table, name_columns, text_columns, tidy
from clfbench.study.datasets import DatasetEntry

_QUOTED = r"""'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+\""""
_FIELD = re.compile(rf"\s*+((?:\d+\s++)?(?:{_QUOTED})(?=\s*(?:,|%|$))|[^,]*+)\s*+(,|%.*|$)")
_ATTRIBUTE = re.compile(rf"({_QUOTED}|[^\s{{]+)\s*(?:\{{(.*)\}}|(numeric|real|integer|string|date))", re.I)
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
KEEL_NO_LABEL = "unlabeled"


@dataclass(frozen=True)
class _Attribute:
    name: str
    kind: str
    values: list[str]  # of a nominal attribute

    @property
    def is_numeric(self) -> bool:
        return self.kind in ("numeric", "real", "integer")

    @property
    def omitted(self) -> str:
        """What a sparse row means by leaving it out."""
        return "0" if self.is_numeric else next(iter(self.values), "")


def _unquoted(text: str) -> str:
    text = text.strip()
    if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"":
        return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), text[1:-1])
    return text


def _fields(text: str) -> list[str]:
    """Split at the commas outside quotes, and cut a comment off the end."""
    if not any(mark in text for mark in "'\"%"):
        return text.split(",")
    fields = []
    for match in _FIELD.finditer(text):
        value, *comment = [match[1]] if match[1].endswith(("'", '"')) else re.split(r"\s%", match[1], maxsplit=1)
        fields.append(value)
        if comment or match[2] != ",":
            break
    return fields


def _values(text: str) -> list[str]:
    fields = _fields(text)
    return list(map(_unquoted, fields)) if "'" in text or '"' in text else fields


def _content(path: Path, encoding: str) -> Iterator[tuple[int, str]]:
    stripped = enumerate(map(str.strip, text_lines(path, encoding)), 1)
    return ((number, line) for number, line in stripped if line and not line.startswith("%"))


def is_arff(path: Path, encoding: str) -> bool:
    starts = [line.lower() for _, line in islice(_content(path, encoding), 3)]
    return any(line.startswith(("@relation", "@attribute")) for line in starts)


def _read_header(lines: Iterator[tuple[int, str]], name: str) -> tuple[list[_Attribute], dict[str, list[str]]]:
    attributes: list[_Attribute] = []
    roles: dict[str, list[str]] = {}
    for number, line in lines:
        keyword, rest = [*line.split(maxsplit=1), ""][:2]
        keyword = keyword.lower().removesuffix("s")
        if keyword == "@data" and attributes:
            return attributes, roles
        if keyword == "@attribute" and (match := _ATTRIBUTE.match(rest)):
            values = [] if match[2] is None else [tidy(value) for value in _values(match[2])]
            attributes.append(_Attribute(tidy(_unquoted(match[1])), (match[3] or "nominal").lower(), values))
        elif keyword in ("@input", "@output"):
            roles[keyword] = [tidy(value) for value in _values(rest)]
        elif keyword != "@relation":
            raise UserError(
                f"{name}, line {number}: cannot read {line[:60]!r}. Before `@data`, each line must be "
                "`@attribute NAME TYPE`, with the type numeric, string, date or {a, b}."
            )
    raise UserError(f"{name} has no `@data` line.")


def _dense_columns(lines: Iterable[tuple[int, str]], width: int, name: str) -> list[Cells]:
    def cells(line: str) -> list[str]:
        return _values(line) if "," in line else [_unquoted(word) for word in re.findall(rf"{_QUOTED}|\S+", line)]

    return text_columns((fitted(Record(number, cells(line)), width, name) for number, line in lines), width)


def _sparse_columns(lines: Iterable[tuple[int, str]], attributes: list[_Attribute], name: str) -> list[Cells]:
    given: list[dict[int, str]] = [{} for _ in attributes]
    rows = 0
    for number, line in lines:
        inside = re.fullmatch(r"\{(.*)\}\s*(%.*)?", line)
        pairs = [field.split(maxsplit=1) for field in _fields(inside[1]) if field.strip()] if inside else [[]]
        for pair in pairs:
            if len(pair) != 2 or not pair[0].isdecimal() or int(pair[0]) >= len(attributes) or pair[1].endswith("}"):
                raise UserError(
                    f"{name}, line {number}: a sparse row must read {{INDEX VALUE, ...}}, "
                    f"with indices from 0 to {len(attributes) - 1} and no weight."
                )
            given[int(pair[0])][rows] = _unquoted(pair[1])
        rows += 1
    check_cells(rows, len(attributes), name)
    columns = []
    for attribute, values in zip(attributes, given, strict=True):
        picks = np.zeros(rows, np.int32)
        picks[list(values)] = np.arange(1, len(values) + 1)
        columns.append(pa.chunked_array([pa.array([attribute.omitted, *values.values()]).take(picks)]))
    return columns


def _check_declared(table: Table, attribute: _Attribute, cells: Cells) -> None:
    allowed = {*attribute.values, *NO_VALUE, *table.unlabelled}
    for value in cells.unique().to_pylist():
        if tidy(value) not in allowed:
            raise UserError(
                f"{table.locate(cells.index(value).as_py())}: {tidy(value)[:60]!r} is not a declared value "
                f"of {attribute.name!r}. {suggest(value, attribute.values)}"
            )


def _default_target(attributes: list[_Attribute]) -> str:
    nominal = [attribute.name for attribute in attributes if attribute.kind == "nominal"]
    named_class = [attribute.name for attribute in attributes if attribute.name.lower() == "class"]
    return (named_class or (nominal if len(nominal) == 1 else [attributes[-1].name]))[0]


def read_arff(path: Path, name: str, entry: DatasetEntry) -> Table:
    lines = _content(path, entry.encoding)
    attributes, roles = _read_header(lines, name)
    first = list(islice(lines, 1))
    if first and first[0][1].startswith("{"):
        columns = _sparse_columns(chain(first, lines), attributes, name)
    else:
        columns = _dense_columns(chain(first, lines), len(attributes), name)

    def locate(row: int) -> str:
        numbers = (number for number, _ in _content(path, entry.encoding) if number >= first[0][0])
        return f"{name}, line {next(islice(numbers, row, None))}"

    names = [attribute.name for attribute in attributes]
    outputs = roles.get("@output") or [_default_target(attributes)]
    inputs = set(roles.get("@input", names))
    notes: list[str] = []
    table = Table(
        name,
        name_columns(names, columns, entry.target, notes),
        locate,
        decimal=".",
        target=outputs[0] if len(outputs) == 1 else None,
        categorical={attribute.name for attribute in attributes if attribute.kind == "nominal"},
        numeric={attribute.name for attribute in attributes if attribute.is_numeric},
        ignored=[column for column in names if column not in inputs],
        unlabelled=[KEEL_NO_LABEL] if roles or ".dat" in name.lower() else [],
        notes=notes,
    )
    for attribute, cells in zip(attributes, columns, strict=True):
        if attribute.kind == "nominal":
            _check_declared(table, attribute, cells)
    return table

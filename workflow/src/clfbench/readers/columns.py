"""What a column's cells mean: numbers, booleans or categories."""

import re
from collections.abc import Collection
from contextlib import suppress
from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clfbench.arrays import Array
from clfbench.errors import UserError, quoted
from clfbench.formatting import counted
from clfbench.readers.numbers import NO_VALUE, ask_for_decimal, decimal_mark, first_ambiguous, is_missing, parse_number
from clfbench.readers.table import Table, tidy

_FEW_VALUES = 10
_BOOLEANS = {"false": 0.0, "true": 1.0}
_DATE = re.compile(r"\d{4}[-/.]\d\d?[-/.]\d\d?([ T].*)?|\d\d?[-/.]\d\d?[-/.]\d{2,4}( .*)?")
_AMOUNT = re.compile(r"[-+]?[$€£¥] ?[-+]?[\d.,]+|[-+]?\d[\d.,]*( ?[%$€£¥]| [^\W\d][^\s\d]{0,5})|\d+[.,]\d+[^\W\d]{1,3}")


class Words(NamedTuple):
    """A column as text."""

    codes: Array  # of each row: an index into `values`, or -1
    values: list[str]  # distinct and sorted


class Feature(NamedTuple):
    values: Array  # float64
    kind: Literal["numeric", "boolean", "text"]
    levels: list[str]
    note: str = ""


class ColumnError(UserError):
    """A column that cannot be a feature as it is. `strays` are the values that keep it from being numbers."""

    def __init__(self, message: str, content: str = "", strays: Collection[str] = ()) -> None:
        super().__init__(message)
        self.content = content
        self.strays = list(strays)


def read_words(table: Table, name: str, absent: Collection[str] = ()) -> Words:
    cells = table.columns[name]
    if pa.types.is_floating(cells.type):
        cells = pc.if_else(pc.is_nan(cells), None, cells)
    try:
        encoded = cells.cast(pa.large_string()).combine_chunks().dictionary_encode()
    except pa.ArrowException:
        content = f"{cells.type}, not numbers or text"
        raise ColumnError(f"column {name!r} holds {content}. List it under `drop`.", content) from None
    spellings = [tidy(text) for text in encoded.dictionary.to_pylist()]
    values = sorted(set(spellings) - NO_VALUE - set(map(tidy, absent)))
    index = {value: code for code, value in enumerate(values)}
    recode = np.array([*(index.get(text, -1) for text in spellings), -1])
    return Words(recode[encoded.indices.fill_null(-1).to_numpy()], values)


def first_row(words: Words, value: str) -> int:
    return int(np.argmax(words.codes == words.values.index(value)))


def _spread(words: Words, meanings: Collection[float] | Array) -> Array:
    spread: Array = np.array([*meanings, np.nan])[words.codes]
    return spread


def _numbers(values: Array, table: Table, name: str, missing: Collection[str]) -> Feature:
    if missing:
        codes = [parse_number(tidy(text), table.decimal or ".") for text in missing]
        values = np.where(np.isin(values, codes), np.nan, values)
    if (infinite := np.isinf(values)).any():
        raise ColumnError(
            f"{table.locate(int(infinite.argmax()))}: column {name!r} is infinite, which no classifier accepts "
            f"({counted(int(infinite.sum()), 'such row')}). Correct it, or set `missing: [inf, -inf]`.",
            "infinite values",
            [str(value) for value in np.unique(values[infinite])],
        )
    return Feature(values, "numeric", [])


def _categories(words: Words, note: str = "") -> Feature:
    return Feature(_spread(words, range(len(words.values))), "text", words.values, note)


def _plain_numbers(table: Table, name: str) -> Array | None:
    """The quick way, for a column that holds nothing but numbers as programs write them."""
    cells = table.columns[name]
    if cells.type == pa.float64():
        return np.asarray(cells.to_numpy())
    if pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type) or pa.types.is_decimal(cells.type):
        return np.asarray(cells.cast(pa.float64(), safe=False).to_numpy())
    if cells.type == pa.string() and table.decimal != ",":
        trimmed = pc.ascii_trim_whitespace(cells)
        with suppress(pa.ArrowInvalid):
            present = pc.if_else(pc.is_in(trimmed, pa.array([*NO_VALUE, "NA"])), None, trimmed)
            present[:100].cast(pa.float64())  # failing is slow, so fail on few
            return np.asarray(present.cast(pa.float64()).to_numpy())
    return None


def _check_not_measurements(words: Words, name: str) -> None:
    """One category for each date or price would be a silent misreading."""
    if len(words.values) <= 2 * _FEW_VALUES:
        return
    sample = words.values[:: max(1, len(words.values) // 200)]
    for pattern, what, fix in (
        (_DATE, "dates", "Turn them into numbers, name the column in `time`"),
        (_AMOUNT, "numbers with a unit", "Remove the unit"),
    ):
        matching = list(filter(pattern.fullmatch, sample))
        if len(matching) > 0.9 * len(sample):
            raise ColumnError(
                f"column {name!r} holds {what}, such as {matching[0]!r}. "
                f"{fix}, or list it under `drop` or `categorical`.",
                what,
            )


def _stray_error(table: Table, name: str, words: Words, is_stray: Array, decimal: str) -> ColumnError:
    rows = np.flatnonzero(np.append(is_stray, False)[words.codes])
    value = words.values[words.codes[rows[0]]]
    other = "," if decimal == "." else "."
    hint = (
        "" if np.isnan(parse_number(value, other)) else f' If `{other}` is the decimal mark, set `decimal: "{other}"`.'
    )
    return ColumnError(
        f"{table.locate(int(rows[0]))}: column {name!r} holds numbers, but {value[:60]!r} is not one "
        f"({counted(len(rows), 'such row')}). Correct it, list the value under `missing`, "
        f"or list the column under `categorical` or `drop`.{hint}",
        f"numbers mixed with text such as {value[:60]!r}",
        [words.values[index] for index in np.flatnonzero(is_stray)],
    )


def read_feature(table: Table, name: str, missing: Collection[str] = (), categorical: bool = False) -> Feature:
    categorical = categorical or name in table.categorical
    if not categorical and (values := _plain_numbers(table, name)) is not None:
        return _numbers(values, table, name, missing)
    words = read_words(table, name, missing)
    given = [value for value in words.values if not is_missing(value)]
    if given and all(value.lower() in _BOOLEANS for value in given):
        return Feature(_spread(words, [_BOOLEANS.get(value.lower(), np.nan) for value in words.values]), "boolean", [])
    if categorical or (not given and len(words.values) > 1 and name not in table.numeric):
        return _categories(words)

    decimal = table.decimal or decimal_mark(given)
    numbers = np.array([parse_number(value, decimal or ".") for value in words.values])
    is_number = ~np.isnan(numbers)
    is_stray = ~is_number & np.array([not is_missing(value) for value in words.values], bool)
    if not is_stray.any():
        if decimal is None and (text := first_ambiguous(given, ",")):
            raise UserError(f"{table.locate(first_row(words, text))}: in column {name!r}, {ask_for_decimal(text)}")
        return _numbers(_spread(words, numbers), table, name, missing)

    counts = np.bincount(words.codes + 1, minlength=len(numbers) + 1)[1:]
    number_rows, stray_rows = counts[is_number].sum(), counts[is_stray].sum()
    strays_are_rare = stray_rows <= max(2, 0.02 * number_rows) and stray_rows < number_rows
    numbers_are_many = is_number.sum() > max(_FEW_VALUES, is_stray.sum())
    has_other_mark = decimal_mark(given) not in (None, decimal) and all(
        not np.isnan(parse_number(value, "," if decimal == "." else ".")) for value in given
    )
    if strays_are_rare or numbers_are_many or has_other_mark or name in table.numeric:
        raise _stray_error(table, name, words, is_stray, decimal or ".")
    _check_not_measurements(words, name)
    if number_rows:
        return _categories(words, f"Column {name!r} mixes numbers and text, and was read as categories.")
    if kept := [value for value in words.values if value in ("NA", "N/A", "n/a", "NaN", "nan", "NULL", "null")]:
        return _categories(words, f"In column {name!r}, {quoted(kept)} is a category, as it is not under `missing`.")
    if len({value.casefold() for value in given}) < len(given):
        return _categories(words, f"Column {name!r} has values that differ only in letter case; they were kept apart.")
    return _categories(words)

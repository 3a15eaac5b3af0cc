"""The target column as classes."""

import re
import unicodedata
from typing import NamedTuple

import numpy as np

from clfbench.arrays import Array
from clfbench.data.dataset import NO_LABEL
from clfbench.errors import UserError, quoted
from clfbench.readers.columns import Words, first_row, read_words
from clfbench.readers.limits import MAX_CLASSES
from clfbench.readers.numbers import decimal_mark, is_missing, parse_number
from clfbench.readers.table import Table


class Labels(NamedTuple):
    codes: Array  # indices into `classes`, or NO_LABEL
    classes: list[str]
    notes: list[str]


def _check_spellings(table: Table, name: str, words: Words) -> None:
    seen: dict[str, str] = {}
    for value in words.values:
        plain = re.sub(r"(?<=\d)[.,]0+$|(?<=\w)\.$", "", unicodedata.normalize("NFKC", value)).casefold()
        if (other := seen.setdefault(plain, value)) != value:
            rare, usual = sorted((value, other), key=lambda text: np.sum(words.codes == words.values.index(text)))
            how = "letter case" if rare.casefold() == usual.casefold() else "how they are written"
            raise UserError(
                f"{table.locate(first_row(words, rare))}: the labels {rare!r} and {usual!r} in column {name!r} differ "
                f"only in {how}. Spell them alike, or give them clearly different names."
            )


def _check_not_continuous(name: str, words: Words, numbers: Array) -> None:
    counts = np.bincount(words.codes + 1)[1:]
    size, rows = len(counts), counts.sum()
    are_tiny = (size > 10 and rows < 3 * size) or (size > 30 and 4 * np.sum(counts == 1) > size)
    found = f"{size:,} different values in {rows:,} rows, such as {quoted(words.values[:3])}"
    known = numbers[~np.isnan(numbers)]
    if len(known) > 0.9 * size:
        has_fractions = np.any(known != np.round(known))
        if are_tiny or (has_fractions and (size > 10 or rows < 2 * size)):
            raise UserError(
                f"the target {name!r} looks continuous: it has {found}. Name a column of classes in `target`, or cut "
                "this one into classes. If these are the classes, list the column under `categorical`."
            )
    elif size > 10 and rows < 2 * size:
        raise UserError(
            f"the target {name!r} looks like an identifier: it has {found}. Name a column of classes in `target`. "
            "If these are the classes, list the column under `categorical`."
        )


def read_labels(table: Table, name: str, unlabelled: list[str], categorical: bool = False) -> Labels:
    words = read_words(table, name, [*unlabelled, *table.unlabelled])
    values = words.values
    if len(values) < 2:
        found = f"only one class, {values[0]!r}" if values else "no labels"
        raise UserError(f"the target {name!r} has {found}, and a study needs two classes or more. Check `target`.")
    sample = values[:: max(1, len(values) // MAX_CLASSES // 2)]  # all of them, unless there are too many anyway
    decimal = table.decimal or decimal_mark(sample) or "."
    numbers = np.array([parse_number(value, decimal) for value in values])
    if not categorical and name not in table.categorical:
        _check_not_continuous(name, words, numbers)
    if len(values) > MAX_CLASSES:
        raise UserError(
            f"the target {name!r} has {len(values):,} classes, and the limit is {MAX_CLASSES:,}. "
            "Check `target`, or merge rare classes."
        )
    _check_spellings(table, name, words)

    order = np.arange(len(values)) if np.isnan(numbers).any() else np.argsort(numbers, kind="stable")
    notes = [
        f"The label {value!r} was read as a class. If it means no label, list it under `unlabelled`."
        for value in values
        if is_missing(value)
    ]
    return Labels(np.append(np.argsort(order), NO_LABEL)[words.codes], [values[index] for index in order], notes)

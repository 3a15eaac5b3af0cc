"""The target column as classes."""

import re
import unicodedata

import numpy as np

from clfbench.arrays import Array
from clfbench.errors import UserError, quoted
from clfbench.readers.columns import BOOLEANS, Words
from clfbench.readers.limits import MAX_CLASSES
from clfbench.readers.numbers import decimal_mark, is_missing, is_number, parse_number
from clfbench.readers.sources import Source


class NoClassesError(UserError):
    """The target column holds something other than classes."""


def _check_spellings(source: Source, name: str, words: Words) -> None:
    seen: dict[str, str] = {}
    for value in words.values:
        plain = re.sub(r"^\+(?=\d+$)|(?<=\d)[.,]0+$|(?<=\w)\.$", "", unicodedata.normalize("NFKC", value)).casefold()
        if (other := seen.setdefault(plain, value)) != value:
            rare, usual = sorted((value, other), key=lambda text: np.sum(words.codes == words.values.index(text)))
            how = "letter case" if rare.casefold() == usual.casefold() else "how they are written"
            raise UserError(
                f"{source.locate(words.first_row(rare))}: the labels {rare!r} and {usual!r} in column {name!r} differ "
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
            raise NoClassesError(
                f"the target {name!r} looks continuous: it has {found}. Name a column of classes in `target`, or cut "
                "this one into classes. If these are the classes, list the column under `categorical`."
            )
    elif size > 10 and rows < 2 * size:
        raise NoClassesError(
            f"the target {name!r} looks like an identifier: it has {found}. Name a column of classes in `target`. "
            "If these are the classes, list the column under `categorical`."
        )


def _can_be_gap(label: str) -> bool:
    """`None` never is one, since it can be the class below 1."""
    return is_missing(label) and label.lower() != "none"


def _gaps(values: list[str]) -> list[str]:
    """The labels such as `NA` that mean no label, because all the others are numbers or booleans."""
    gaps = list(filter(_can_be_gap, values))
    is_plain = all(is_number(value) or value.lower() in BOOLEANS for value in values if value not in gaps)
    return gaps if is_plain else []


def _check_some_are_known(source: Source, words: Words, classes: list[str]) -> None:
    is_known = words.recoded(classes).codes >= 0
    for table, rows in zip(source.tables, source.spans, strict=True):
        if (words.codes[rows] >= 0).any() and not is_known[rows].any():
            raise UserError(
                f"{table.name} has none of the training file's classes, {quoted(classes)}. Spell the labels alike."
            )


def read_labels(source: Source, name: str, unlabelled: list[str]) -> Words:
    """Each row's class. Those of the development rows are numbered first, so that a test file changes no code."""
    table = source.train[0]
    words = source.words(name, [*unlabelled, *table.unlabelled])
    # The first file's values come first.
    own = words.values if source.is_paired else words.values[: words.codes[: len(table)].max() + 1]
    if gaps := _gaps([*own, *filter(_can_be_gap, words.values)]):
        table.notes.append(
            f"Among labels that are numbers or booleans, {quoted(dict.fromkeys(gaps))} was read as no label."
        )
    words = words.recoded([value for value in words.values if value not in gaps])
    own = sorted(set(own) - set(gaps))
    if len(own) < 2:
        found = f"only one class, {own[0]!r}" if own else "no labels"
        raise NoClassesError(f"the target {name!r} has {found}, and a study needs two classes or more. Check `target`.")
    decimal = table.decimal or decimal_mark(own[:MAX_CLASSES]) or "."
    numbers = np.array([parse_number(value, decimal) for value in own])
    if name not in table.categorical:
        _check_not_continuous(name, words.recoded(own), numbers)
    if len(words.values) > MAX_CLASSES:
        raise NoClassesError(
            f"the target {name!r} has {len(words.values):,} classes, and the limit is {MAX_CLASSES:,}. "
            "Check `target`, or merge rare classes."
        )
    _check_spellings(source, name, words)
    table.notes += [
        f"The label {value!r} was read as a class. If it means no label, list it under `unlabelled`."
        for value in filter(is_missing, words.values)
    ]
    if unseen := sorted(set(words.values) - set(own)):
        _check_some_are_known(source, words, own)
        if len(own) == 2:  # a third class would turn every measure into an average, also on the development rows
            raise UserError(
                f"{source.locate(words.first_row(unseen[0]))}: the label {unseen[0]!r} is neither of the training "
                f"file's classes, {quoted(own)}. Spell it as one of them, or list it under `unlabelled` to leave its "
                "rows out."
            )
        table.warnings.append(f"No classifier can predict {quoted(unseen)}: only the test rows have that label.")
    ordered = own if np.isnan(numbers).any() else [own[index] for index in np.argsort(numbers, kind="stable")]
    return words.recoded(ordered + unseen)

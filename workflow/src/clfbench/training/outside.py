"""Splits for other programs, and the predictions that those programs make on them."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from clfbench.arrays import Array
from clfbench.errors import UserError, quoted
from clfbench.readers.columns import first_row, read_feature, read_words
from clfbench.readers.read import read_table
from clfbench.readers.table import Table
from clfbench.splitting.splits import Splits
from clfbench.study.datasets import DatasetEntry
from clfbench.training.predictions import Cell, Fits, Predictions, ScoreKind

SPLIT_COLUMNS = ("split", "row", "role", "truth")


def split_rows(splits: Splits) -> Iterator[tuple[int, int, str, str]]:
    """A row that a resample drew twice appears twice. Hidden rows come without their truth."""
    truth = [splits.classes[label] if label >= 0 else "" for label in splits.labels.tolist()]
    for number, split in enumerate(splits.splits):
        for role, rows in (("train", splits.train_rows(number)), ("hidden", split.hidden), ("test", split.test)):
            yield from ((number, row, role, "" if role == "hidden" else truth[row]) for row in rows.tolist())


def read_predictions(path: Path, splits: Splits, fingerprint: str = "") -> Cell:
    """A table with `split`, `row` and `predicted`, and optionally `truth` and a `score_CLASS` for each class."""
    if not path.is_file():
        raise UserError(f"there is no file {path}. `clfbench splits` exports the splits to make it on.")
    with TemporaryDirectory() as scratch:
        entry = DatasetEntry(path=str(path), target="predicted", categorical=["truth"])
        table = read_table(path, str(path), entry, Path(scratch))
        if lacking := [name for name in ("split", "row", "predicted") if name not in table.columns]:
            raise UserError(f"{path} needs the columns {quoted(lacking)}; it has {quoted(table.columns)}.")
        split, row = _whole_numbers(table, "split"), _whole_numbers(table, "row")
        order = _match_rows(table, split, row, splits)
        if "truth" in table.columns:
            truth = _classes(table, "truth", splits.classes)
            for index in np.flatnonzero(truth != splits.labels[row])[:1].tolist():
                raise UserError(
                    f"{table.locate(index)}: the truth of row {row[index]} is "
                    f"{splits.classes[splits.labels[row[index]]]!r}, not {splits.classes[truth[index]]!r}. "
                    "Were these predictions made on other data, or with rows counted from 1?"
                )
        scores, kind = _scores(table, splits.classes)
        predictions = Predictions(split, row, _classes(table, "predicted", splits.classes), scores).take(order)
    return Cell(predictions, Predictions.join([]), Fits(kind, fingerprint=fingerprint))


def _numbers(table: Table, name: str) -> Array:
    column = read_feature(table, name)
    if column.kind != "numeric":
        raise UserError(f"{table.name}: the column {name!r} must hold numbers.")
    for index in np.flatnonzero(np.isnan(column.values))[:1].tolist():
        raise UserError(f"{table.locate(index)}: {name!r} is empty.")
    return column.values


def _whole_numbers(table: Table, name: str) -> Array:
    values = _numbers(table, name)
    for index in np.flatnonzero((values != values.round()) | (values < 0) | (values >= 2**31))[:1].tolist():
        raise UserError(f"{table.locate(index)}: {name!r} must be a whole number from 0, not {values[index]:g}.")
    return values.astype(np.int64)


def _match_rows(table: Table, split: Array, row: Array, splits: Splits) -> Array:
    """The order that sorts the file by split and row, if it holds each test row of each split exactly once."""
    expected = np.concatenate([number << 32 | each.test.astype(np.int64) for number, each in enumerate(splits.splits)])
    found = split << 32 | row
    advice = "Splits and rows count from 0, and change with the seed. `clfbench splits` exports the current ones."
    for index in np.flatnonzero(~np.isin(found, expected))[:1].tolist():
        raise UserError(f"{table.locate(index)}: row {row[index]} is not a test row of split {split[index]}. {advice}")
    order = np.argsort(found, kind="stable")
    for index in np.sort(order[1:][np.diff(found[order]) == 0])[:1].tolist():
        raise UserError(f"{table.locate(index)}: row {row[index]} of split {split[index]} appears twice.")
    for key in np.setdiff1d(expected, found)[:1].tolist():
        raise UserError(f"{table.name} has no prediction for row {key % 2**32} of split {key >> 32}. {advice}")
    return order


def _classes(table: Table, name: str, classes: list[str]) -> Array:
    words = read_words(table, name)
    for index in np.flatnonzero(words.codes < 0)[:1].tolist():
        raise UserError(f"{table.locate(index)}: {name!r} is empty.")
    if unknown := [(first_row(words, value), value) for value in words.values if value not in classes]:
        index, value = min(unknown)
        raise UserError(f"{table.locate(index)}: {name!r} is {value!r}, but the classes are {quoted(classes)}.")
    return np.asarray(np.array([classes.index(value) for value in words.values], np.int32)[words.codes])


def _scores(table: Table, classes: list[str]) -> tuple[Array | None, ScoreKind]:
    """They are probabilities if they lie between 0 and 1 and sum to 1. Of two classes, one column is enough."""
    wanted = [f"score_{name}" for name in classes]
    given = {name: _numbers(table, name) for name in table.columns if name.startswith("score")}
    if not given:
        return None, "labels"
    if given.keys() - wanted or (len(given) < len(wanted) and len(wanted) > 2):
        raise UserError(f"{table.name} has the columns {quoted(given)}, but scores must be named {quoted(wanted)}.")
    are_shares = all(((values >= 0) & (values <= 1)).all() for values in given.values())
    first = next(iter(given.values()))
    scores = np.column_stack([given.get(name, 1 - first if are_shares else -first) for name in wanted])
    is_whole = np.allclose(scores.sum(axis=1), 1, rtol=0, atol=0.005 * len(classes))  # rounded to two decimals
    return scores, "probabilities" if are_shares and is_whole else "scores"

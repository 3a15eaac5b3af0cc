"""Classifiers that see only some columns, and existing scores, which are a column and need no fitting."""

from collections.abc import Collection, Iterator

import numpy as np

from clfbench.arrays import Array
from clfbench.data.dataset import NO_LABEL, Dataset
from clfbench.data.features import dense
from clfbench.errors import UserError, quoted, suggest
from clfbench.formatting import counted
from clfbench.measures.problem import Problem
from clfbench.readers.table import name_key
from clfbench.splitting.splits import Splits
from clfbench.study.classifiers import Aim, ClassifierEntry
from clfbench.training import thresholds
from clfbench.training.predictions import Fit, Predictions, ScoreKind, fit_numbers, fit_rows


def check_against_data(entry: ClassifierEntry, dataset: Dataset, problem: Problem) -> None:
    """Refuse, before any training, what this data set cannot give the classifier."""
    if (entry.column or entry.threshold is not None) and problem.positive is None:
        key = "column" if entry.column else "threshold"
        raise UserError(f"`{key}` needs two classes, but there are {len(problem.classes)}: {quoted(problem.classes)}.")
    if entry.column:
        _score_column(entry.column, dataset)
    _own_columns(entry, dataset)


def with_own_columns(entry: ClassifierEntry, dataset: Dataset) -> Dataset:
    """The data set as this classifier sees it."""
    return dataset.with_columns(_own_columns(entry, dataset)) if entry.features or entry.without else dataset


def _own_columns(entry: ClassifierEntry, dataset: Dataset) -> list[str]:
    """The classifier's features in the data's order, so that the order of the user's list changes nothing."""
    kept = {_find(name, "features", dataset.columns) for name in entry.features} if entry.features else dataset.columns
    names = set(kept) - {_find(name, "without", dataset.columns) for name in entry.without}
    if not names:
        raise UserError("`without` leaves no feature. Shorten the list.")
    return [name for name in dataset.columns if name in names]


def _find(name: str, key: str, columns: Collection[str]) -> str:
    """Letter case matters only where it tells columns apart."""
    matches = [name] if name in columns else [column for column in columns if name_key(column) == name_key(name)]
    if len(matches) != 1:
        raise UserError(f"`{key}` names {name!r}, which is not a feature of the data set. {suggest(name, columns)}")
    return matches[0]


def _score_column(name: str, dataset: Dataset) -> Array:
    name = _find(name, "column", [*dataset.columns, *dataset.dropped_scores])
    if name in dataset.levels:
        raise UserError(f"`column` names {name!r}, which holds text or categories. A score must be a number.")
    if name in dataset.dropped_scores:
        values = dataset.dropped_scores[name]
    else:
        values = dense(dataset.features[:, [dataset.columns.index(name)]]).ravel()
    if len(empty := np.flatnonzero(np.isnan(values) & (dataset.labels != NO_LABEL))):
        raise UserError(
            f"the score {name!r} is missing in {counted(len(empty), 'row')}, first in data row {empty[0] + 1:,}. All "
            "classifiers are scored on the same rows, so fill it in as is done in practice, or remove those rows."
        )
    return values


def fits_of_column(entry: ClassifierEntry, dataset: Dataset, splits: Splits, problem: Problem) -> Iterator[Fit]:
    """A score between 0 and 1 is taken for a probability, unless it is a plain yes or no."""
    assert entry.column is not None and problem.positive is not None
    values, positive = _score_column(entry.column, dataset), problem.positive
    known = values[dataset.development]
    is_probability = np.nanmin(values) >= 0 and np.nanmax(values) <= 1 and not np.isin(known, (0, 1)).all()
    kind: ScoreKind = "probabilities" if is_probability else "scores"
    scores = np.empty((len(values), 2))
    scores[:, positive], scores[:, 1 - positive] = values, 1 - values if is_probability else -values

    def predictions(number: int, rows: Array, threshold: float) -> Predictions:
        predicted = thresholds.called(scores[rows], threshold, positive).astype(np.int32)
        return Predictions(np.full(len(rows), number, np.int32), rows.astype(np.int32), predicted, scores[rows])

    for number in fit_numbers(splits):
        rows = fit_rows(splits, number)
        trained, is_positive = values[rows.train], dataset.labels[rows.train] == positive
        if isinstance(entry.threshold, Aim):
            threshold = thresholds.for_aim(entry.threshold, trained, is_positive)
        elif entry.threshold is not None:
            threshold = entry.threshold
        else:
            threshold = 0.5 if is_probability else thresholds.for_youden(trained, is_positive)
        yield Fit(
            number,
            predictions(number, rows.test, threshold),
            predictions(number, rows.seen, threshold),
            kind,
            measured={},
            chosen={},
            warnings=[],
            threshold=threshold,
            positive_scores=thresholds.to_keep(trained[is_positive]) if splits.design.traits.has_one_test_set else [],
        )

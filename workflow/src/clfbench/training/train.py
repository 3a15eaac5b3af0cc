"""Fit one classifier on splits, and gather the results into a cell."""

import textwrap
import warnings
from collections.abc import Iterable, Iterator
from time import perf_counter
from typing import Any

import numpy as np
from joblib import parallel_config

from clfbench.arrays import Array
from clfbench.data.dataset import NO_LABEL, Dataset
from clfbench.splitting.splits import NO_ROWS, Splits
from clfbench.study.classifiers import ClassifierEntry
from clfbench.training.model import Answers, Learner
from clfbench.training.predictions import APPARENT, Fit, Predictions
from clfbench.training.size import complexity, pickled_bytes
from clfbench.training.tuning import Objective, best_candidate, candidates


def fit_numbers(splits: Splits) -> range:
    """The split numbers of all the fits that a cell needs."""
    return range(APPARENT if splits.design.traits.resamples else 0, len(splits))


def fit_splits(
    dataset: Dataset,
    splits: Splits,
    entry: ClassifierEntry,
    seed: int,
    numbers: Iterable[int],
    objective: Objective,
) -> Iterator[Fit]:
    """Each fit depends on its split number alone, so any division of the numbers among workers gives the same."""
    learner = Learner(entry, dataset, objective.problem.positive, splits.design.traits.is_ordered)
    options = candidates(entry, seed) if entry.tune else []
    with parallel_config(backend="sequential"):
        for number in numbers:
            yield _fit(learner, splits, number, seed, options, objective)


def _fit(
    learner: Learner, splits: Splits, number: int, seed: int, options: list[dict[str, Any]], objective: Objective
) -> Fit:
    dataset = learner.dataset
    if number == APPARENT:
        train, test, seen = splits.labelled, NO_ROWS, splits.labelled
    else:
        train, test, seen = splits.train_rows(number), splits.splits[number].test, splits.splits[number].hidden
        seen = np.flatnonzero(np.bincount(train)) if splits.design.traits.resamples else seen
    unlabelled = _unlabelled_rows(dataset, splits, number, train, test) if learner.entry.is_semi_supervised else NO_ROWS
    first_seed, *other_seeds = (
        np.random.SeedSequence([seed, number + 1]).generate_state(1 + learner.entry.refits) // 4
    ).tolist()

    with warnings.catch_warnings(record=True, action="always") as caught:
        assert caught is not None
        start = perf_counter()
        chosen = best_candidate(learner, options, objective, train, unlabelled, first_seed) if options else {}
        model = learner.fit(train, unlabelled, first_seed, chosen)
        fitted = perf_counter()
        answers = model.predict(dataset, test if len(test) else seen)
        measured = {
            "fit_seconds": fitted - start,
            "predict_seconds": perf_counter() - fitted,
            "model_bytes": pickled_bytes(model),
            "complexity": complexity(model.estimator),
        }
        on_seen = model.predict(dataset, seen) if len(test) and len(seen) else answers
        if other_seeds and len(test):
            refits = (learner.fit(train, unlabelled, other, chosen).predict(dataset, test) for other in other_seeds)
            measured["reliability"] = _agreement([answers.predicted, *(refit.predicted for refit in refits)])
    messages = {_first_paragraph(item) for item in caught}
    return Fit(
        number,
        _stored(number, test, answers),
        _stored(number, seen, on_seen),
        answers.kind,
        measured,
        chosen,
        sorted(messages),
    )


def _unlabelled_rows(dataset: Dataset, splits: Splits, number: int, train: Array, test: Array) -> Array:
    """The hidden rows, and those without any label that the test rows cannot leak through."""
    rows = np.flatnonzero(dataset.labels == NO_LABEL)
    if number == APPARENT:
        return rows
    if dataset.units is not None:
        rows = rows[~np.isin(dataset.units[rows], dataset.units[test])]
    if splits.design.traits.is_ordered:
        times = np.arange(len(dataset.labels)) if dataset.times is None else dataset.times
        rows = rows[times[rows] <= times[train].max()]
    return np.union1d(rows, splits.splits[number].hidden)


def _first_paragraph(warning: warnings.WarningMessage) -> str:
    text = str(warning.message).strip().partition("\n\n")[0]
    return f"{warning.category.__name__}: {textwrap.shorten(text, 300)}"


def _agreement(predicted: list[Array]) -> float:
    return float(np.mean([a == b for index, a in enumerate(predicted) for b in predicted[:index]]))


def _stored(number: int, rows: Array, answers: Answers) -> Predictions:
    count = len(rows)
    scores = None if answers.scores is None else answers.scores[:count]
    return Predictions(
        np.full(count, number, np.int32), rows.astype(np.int32), answers.predicted[:count].astype(np.int32), scores
    )

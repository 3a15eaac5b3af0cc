"""Fit one classifier on splits, or on any training rows."""

import textwrap
import warnings
from collections.abc import Iterable, Iterator
from time import perf_counter

import numpy as np

from clfbench.arrays import Array
from clfbench.data.dataset import NO_LABEL, Dataset
from clfbench.measures import Measure
from clfbench.splitting.splits import NO_ROWS, Splits
from clfbench.study.classifiers import ClassifierEntry
from clfbench.training.learner import Learner, Training
from clfbench.training.model import Answers, Model
from clfbench.training.predictions import APPARENT, Fit, Predictions
from clfbench.training.size import complexity, pickled_bytes
from clfbench.training.tuning import Objective, best_candidate


def fit_numbers(splits: Splits) -> range:
    """The split numbers of all the fits that a cell needs."""
    return range(APPARENT if splits.design.traits.resamples else 0, len(splits))


def fit_seeds(seed: int, number: int, count: int = 1) -> list[int]:
    """From the study's seed, those of the fit on this split and then of its refits."""
    # Estimators take seeds below 2**31, and those inside one model get consecutive ones.
    return [int(state) // 4 for state in np.random.SeedSequence([seed, number + 1]).generate_state(count)]


def fit_model(
    dataset: Dataset,
    train: Array,
    entry: ClassifierEntry,
    seed: int,
    objective: Objective,
    *,
    unlabelled: Array = NO_ROWS,
    is_ordered: bool = False,
) -> Model:
    """Tune and fit on these rows. With a split's rows and seed (`fit_seeds`), it is the model that was validated.

    Its `pipeline` takes a DataFrame, or a sparse matrix for sparse data, and holds nothing of clfbench.
    """
    learner = Learner(entry, dataset, objective.problem, is_ordered, for_new_data=True)
    with learner.using_cores():
        return _tuned_model(learner, objective.measure, train, unlabelled, seed)


def fit_splits(
    dataset: Dataset,
    splits: Splits,
    entry: ClassifierEntry,
    seed: int,
    numbers: Iterable[int],
    objective: Objective,
) -> Iterator[Fit]:
    """Each fit depends on its own split alone, so any division of the numbers among workers gives the same."""
    # A test file is predicted by the very pipeline that a user gets, so that the two agree to the last digit.
    tests_a_file = dataset.held_out is not None and bool(dataset.held_out[splits.splits[0].test].any())
    learner = Learner(entry, dataset, objective.problem, splits.design.traits.is_ordered, for_new_data=tests_a_file)
    for number in numbers:
        with learner.using_cores():
            fit = _fit(learner, splits, number, seed, objective.measure)
        yield fit


def _tuned_model(learner: Learner, measure: Measure, train: Array, unlabelled: Array, seed: int) -> Model:
    chosen = best_candidate(learner, measure, train, unlabelled, seed) if learner.entry.tune else {}
    return Training(learner, train, unlabelled, seed).fit(chosen)


def _fit(learner: Learner, splits: Splits, number: int, seed: int, measure: Measure) -> Fit:
    dataset, entry = learner.dataset, learner.entry
    if number == APPARENT:
        train, test, hidden, seen = splits.labelled, NO_ROWS, NO_ROWS, splits.labelled
    else:
        train, test, hidden = splits.train_rows(number), splits.splits[number].test, splits.splits[number].hidden
        seen = np.flatnonzero(np.bincount(train)) if splits.design.traits.resamples else hidden
    unlabelled = NO_ROWS
    if entry.is_semi_supervised:
        unlabelled = np.union1d(_unlabelled_rows(learner, train, test), hidden)
    first_seed, *other_seeds = fit_seeds(seed, number, 1 + entry.refits)

    with warnings.catch_warnings(record=True, action="always") as caught:
        assert caught is not None
        start = perf_counter()
        model = _tuned_model(learner, measure, train, unlabelled, first_seed)
        fitted = perf_counter()
        answers = model.predict(dataset, test if len(test) else seen)
        predicted = perf_counter()
        on_seen = model.predict(dataset, seen) if len(test) and len(seen) else answers
        measured = {
            "fit_seconds": fitted - start,
            "predict_seconds": predicted - fitted,
            "model_bytes": pickled_bytes(model.pipeline),
            "complexity": complexity(model.estimator),
        }
        if other_seeds and len(test):
            refits = (Training(learner, train, unlabelled, other).fit(model.candidate) for other in other_seeds)
            labels = [answers.predicted, *(refit.predict(dataset, test).predicted for refit in refits)]
            measured["reliability"] = _agreement(labels)
    return Fit(
        number,
        _stored(number, test, answers),
        _stored(number, seen, on_seen),
        answers.kind,
        measured,
        model.candidate,
        sorted({_first_paragraph(item) for item in caught}),
        applied=[*model.applied, "hypercube"] if entry.candidate_count < entry.grid_size else model.applied,
    )


def _unlabelled_rows(learner: Learner, train: Array, test: Array) -> Array:
    """The rows without any label that belong to no test part, and through which this one cannot leak."""
    dataset = learner.dataset
    is_usable = dataset.labels == NO_LABEL
    if dataset.held_out is not None:
        is_usable &= ~dataset.held_out
    whole_parts = [part.test for part in dataset.partitions if len(test) and np.isin(test, part.test).all()]
    return learner.unrelated(np.flatnonzero(is_usable), train, np.concatenate([test, *whole_parts]))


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

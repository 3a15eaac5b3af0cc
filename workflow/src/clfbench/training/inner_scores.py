"""Scores of training rows from models that have not seen them, on which a threshold can be chosen."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from clfbench.arrays import Array
from clfbench.errors import TrainingRowsError, UserError
from clfbench.training.learner import Training
from clfbench.training.thresholds import FOLDS, NO_SCORES

ENOUGH_OF_A_CLASS = 500  # rows; further folds would cost a fit each, and hardly move a threshold


def inner_scores(training: Training, candidate: Mapping[str, Any]) -> tuple[Array, Array]:
    """Out-of-fold scores of training rows for the positive class, and whether each row is positive.

    A model's scores of its own training rows would not do: a forest is sure of every one of them.
    """
    learner, train, seed = training.learner, training.train, training.seed
    dataset, positive = learner.dataset, learner.problem.positive
    scores, is_positive = np.empty(0), np.empty(0, bool)
    for fit, test in reversed(learner.ties(train).folds(FOLDS, seed)):  # in time, the latest rows come first
        fit, test = train[fit], train[test]
        if len(np.unique(dataset.labels[fit])) < 2:
            continue
        model = Training(learner, fit, learner.unrelated(training.unlabelled, fit, test), seed).fit(candidate)
        given = model.predict(dataset, test).scores
        if given is None:
            raise UserError(NO_SCORES)
        scores, is_positive = (
            np.append(scores, given[:, positive]),
            np.append(is_positive, dataset.labels[test] == positive),
        )
        if min(is_positive.sum(), (~is_positive).sum()) >= ENOUGH_OF_A_CLASS:
            break
    if is_positive.all() or not is_positive.any():
        raise TrainingRowsError(f"{_shortage(training)} to choose a threshold on. Give `threshold` a number.")
    return scores, is_positive


def _shortage(training: Training) -> str:
    """Why the inner folds gave no scores of one class."""
    ties = training.learner.ties(training.train)
    rows_of_classes = [ties.strata == code for code in np.unique(ties.strata)]
    if any(rows.sum() > 1 and np.ptp(ties.units[rows]) == 0 for rows in rows_of_classes):
        return "all training rows of one class are in one group, so inner folds that keep it whole give no scores"
    if ties.times is not None:
        return "the earlier or the later training rows hold too few of a class"
    return "the training rows hold too few of a class"

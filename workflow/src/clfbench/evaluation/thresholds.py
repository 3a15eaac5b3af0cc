"""What a two-class classifier does when its threshold is moved."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import nan

import numpy as np

from clfbench.arrays import Array, divide, mean_of_defined
from clfbench.evaluation.scoring import AGAINST_REST
from clfbench.measures.problem import Problem
from clfbench.measures.stack import Confusion
from clfbench.splitting.splits import Splits
from clfbench.training.predictions import Cell, Predictions

PARTS = 10


@dataclass(frozen=True)
class OperatingPoint:
    """NaN is undefined."""

    classifier: str
    # With thresholds aimed at the target recall, on rows that had no part in choosing them.
    recall: float
    specificity: float
    threshold: float  # the median of those chosen; a score at or above it predicts the positive class
    # Where positives have the given prevalence: of the classifier's own labels, and at the target recall.
    precision_at_prevalence: float
    target_precision_at_prevalence: float
    why_undefined: str = ""  # a clause; set where there is no threshold


def two_class_confusion(tp: Array, fp: Array, fn: Array, tn: Array) -> Confusion:
    return Confusion(np.stack([tn, fp, fn, tp], axis=-1).reshape(*np.shape(tp), 2, 2).astype(float), AGAINST_REST)


def confusion_by_threshold(scores: Array, is_positive: Array, thresholds: Array) -> Confusion:
    """A matrix for each threshold. A score at or above it predicts the positive class."""
    fn, tn = (np.searchsorted(np.sort(scores[side]), thresholds) for side in (is_positive, ~is_positive))
    return two_class_confusion(is_positive.sum() - fn, (~is_positive).sum() - tn, fn, tn)


def _precision_at(prevalence: float | None, recall: float, specificity: float) -> float:
    if prevalence is None:
        return nan
    return float(divide(prevalence * recall, prevalence * recall + (1 - prevalence) * (1 - specificity)))


def _deal_rows(splits: Splits, positive: int) -> Array:
    """The part of each data row. Tested positives are spread evenly, and dependent rows stay together."""
    units = np.arange(len(splits.labels)) if splits.units is None else np.unique(splits.units, return_inverse=True)[1]
    tested = np.zeros(len(units), bool)
    for split in splits.splits:
        tested[split.test] = True
    positives = np.bincount(units, tested & (splits.labels == positive))
    shuffled = np.random.default_rng(0).permutation(len(positives))
    return np.asarray((np.argsort(np.lexsort((shuffled, -positives))) % PARTS)[units])


def _held_out_thresholds(scores: Array, is_positive: Array, row: Array, part: Array, target: float) -> Array:
    """For each part, the threshold that the positives of the other parts suggest; NaN if they hold none.

    A new positive scores at or above the k-th lowest of n others with probability 1 − k / (n + 1). So the threshold
    is the quantile at that plotting position, where n counts rows, however often each was tested.
    """
    scores, row, part = scores[is_positive], row[is_positive], part[is_positive]
    order = np.argsort(scores)
    scores, row, part = scores[order], row[order], part[order]
    rows_in_part = np.bincount(part[np.unique(row, return_index=True)[1]], minlength=PARTS)
    thresholds = np.full(PARTS, nan)
    for index, rows in enumerate(rows_in_part.sum() - rows_in_part):
        if rows:
            others = scores[part != index]
            below = max(int((1 - target) * (rows + 1) + 1e-9), 1) - 0.5
            thresholds[index] = others[int(below / rows * len(others))]
    return thresholds


def _rates(test: Predictions, called: Array, is_positive: Array) -> tuple[float, float]:
    """Recall and specificity, each a mean over the splits that define it."""
    recall, specificity = (
        float(mean_of_defined(divide(np.bincount(test.split, side & right), np.bincount(test.split, side))))
        for side, right in ((is_positive, called), (~is_positive, ~called))
    )
    return recall, specificity


def operating_points(
    splits: Splits, cells: Mapping[str, Cell], problem: Problem, recall_target: float, prevalence: float | None
) -> list[OperatingPoint]:
    """One for each classifier; none unless there are two classes.

    The rows are dealt into parts. Each part is scored at the threshold that the test scores of the other parts give.
    """
    positive = problem.positive
    if positive is None or not cells:
        return []
    parts = _deal_rows(splits, positive)
    points = []
    for name, cell in cells.items():
        test = cell.test
        is_positive = splits.labels[test.row] == positive
        recall = specificity = threshold = nan
        why = ""
        if test.scores is None:
            why = "the classifier gives only labels"
        elif splits.design.traits.leaves_one_out:
            why = "under leave-one-out, a row’s own label shifts its model’s scores against all others"
        else:
            scores, part = test.scores[:, positive], parts[test.row]
            thresholds = _held_out_thresholds(scores, is_positive, test.row, part, recall_target)[part]
            if np.isnan(thresholds).any():
                why = "the test rows hold fewer than two independent positives"
            else:
                recall, specificity = _rates(test, scores >= thresholds, is_positive)
                threshold = float(np.median(thresholds))
        as_labelled = _precision_at(prevalence, *_rates(test, test.predicted == positive, is_positive))
        at_target = _precision_at(prevalence, recall, specificity)
        points.append(OperatingPoint(name, recall, specificity, threshold, as_labelled, at_target, why))
    return points

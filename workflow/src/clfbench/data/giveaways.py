"""Features that give the target away on their own."""

import math
from typing import Any

import numpy as np

from clfbench.arrays import Array
from clfbench.data.features import dense

_FEWEST_ROWS = 30  # in fewer, a merely good feature often sorts the classes perfectly
_SAMPLE_ROWS = 2000
_BLOCK_COLUMNS = 500
_TOLERATED = 0.03  # of the class changes that chance would give
_FALSE_ALARMS = 1e-4  # chance that any noise feature sorts the classes perfectly


def _sample(labels: Array) -> Array:
    """A shuffled sample of the labelled rows. Each class has the same quota, so that a rare class counts."""
    random = np.random.default_rng(0)
    rows = random.permutation(np.flatnonzero(labels >= 0))
    order = np.argsort(labels[rows], kind="stable")
    ordered = labels[rows][order]
    place_in_class = np.arange(len(rows)) - np.searchsorted(ordered, ordered)
    return random.permutation(rows[order[place_in_class < max(20, _SAMPLE_ROWS // (ordered[-1] + 1))]])


def find_giveaways(features: Any, labels: Array) -> list[int]:
    """Sort the rows by each feature and count how often the class changes from one row to the next.

    A feature gives the target away if the class changes hardly more often than it must, or hardly ever among equal
    values. Being missing counts as a value.
    """
    rows = _sample(labels)
    truth = labels[rows]
    counts = np.unique(truth, return_counts=True)[1]
    log_arrangements = math.lgamma(len(rows) + 1) - sum(math.lgamma(count + 1) for count in counts)
    log_sorted = math.lgamma(len(counts) + 1)
    if len(rows) < _FEWEST_ROWS or log_arrangements - log_sorted < math.log(features.shape[1] / _FALSE_ALARMS):
        return []
    by_chance = len(rows) * (1 - np.sum((counts / len(rows)) ** 2))
    sample, judged = features[rows], np.arange(features.shape[1])
    if not isinstance(sample, np.ndarray):  # in a sparse giveaway, all classes but one must have nonzero values
        judged = np.flatnonzero(2 * np.bincount(sample.indices) >= len(rows) - counts.max())
    found = []
    for start in range(0, len(judged), _BLOCK_COLUMNS):
        columns = judged[start : start + _BLOCK_COLUMNS]
        block = np.nan_to_num(dense(sample[:, columns]).T, nan=np.inf)
        order = np.argsort(block, axis=1, kind="stable")
        values, classes = np.take_along_axis(block, order, axis=1), truth[order]
        changes, ties = classes[:, 1:] != classes[:, :-1], values[:, 1:] == values[:, :-1]
        sorts = changes.sum(axis=1) - (len(counts) - 1) <= _TOLERATED * by_chance
        maps = ((changes & ties).sum(axis=1) <= _TOLERATED * by_chance) & ((~ties).sum(axis=1) <= by_chance / 4)
        found += columns[sorts | maps].tolist()
    return found

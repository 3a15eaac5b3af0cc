"""Exact tests that ask how often random signs would give so one-sided a result: sign, McNemar and Wilcoxon."""

import numpy as np
import scipy

from clfbench.arrays import Array, divide
from clfbench.comparison.pairs import Pairs, PairTest, mid_ranks

EXACT_DATASETS = 200  # beyond this, Wilcoxon's p comes from the normal distribution
RESCALE_EVERY = 512  # weights; the number of ways doubles with each, and must not overflow
EXACT_STEPS = 5_000_000  # the most work for an exact McNemar test on rows with copies


def _fair_coin(wins: Array, losses: Array) -> Array:
    return np.asarray(np.minimum(2 * scipy.special.bdtr(np.minimum(wins, losses), wins + losses, 0.5), 1))


def _random_signs(weights: Array, smaller_side: int) -> float:
    """The chance that whole-number weights, each put on a random side, leave one side with this sum or less."""
    ways = np.zeros(smaller_side + 1)
    ways[0], reach = 1, 1  # only the first `reach` sums are possible so far
    for count, weight in enumerate(np.sort(weights).tolist(), start=1):
        reach = min(reach + weight, len(ways))
        if weight < reach:
            ways[weight:reach] += ways[: reach - weight]
        if count % RESCALE_EVERY == 0:
            ways *= 0.5**RESCALE_EVERY
    return min(1.0, 2 * float(ways.sum()) * 0.5 ** (len(weights) % RESCALE_EVERY))


def _normal_signs(gap: Array, squares: Array) -> Array:
    """The normal approximation of `_random_signs`, corrected for continuity. `gap` is one side minus the other."""
    return np.where(squares > 0, 2 * scipy.special.ndtr(-divide(np.maximum(np.abs(gap) - 1, 0), np.sqrt(squares))), 1)


def sign_test(differences: Array) -> PairTest:
    """Ties are dropped. The statistic counts the data sets on which `a` has the higher value."""
    above, below = (differences > 0).sum(axis=1), (differences < 0).sum(axis=1)
    return PairTest("sign", above, _fair_coin(above, below))


def wilcoxon(differences: Array, exact_up_to: int = EXACT_DATASETS) -> tuple[PairTest, Array]:
    """The test, and the sum of signed ranks, which says where it points.

    Zero differences are dropped. SciPy's exact method does not allow for tied ranks; this one does.
    """
    zeros = (differences == 0).sum(axis=1, keepdims=True)
    ranks = np.where(differences == 0, 0, mid_ranks(np.abs(differences), axis=1) - zeros)
    gap = (ranks * np.sign(differences)).sum(axis=1)
    smaller = (ranks.sum(axis=1) - np.abs(gap)) / 2
    p = _normal_signs(gap, (ranks**2).sum(axis=1))
    for pair in np.flatnonzero(differences.shape[1] - zeros[:, 0] <= exact_up_to):
        doubled = (2 * ranks[pair]).astype(int)
        p[pair] = _random_signs(doubled[doubled > 0], int(2 * smaller[pair]))
    return PairTest("wilcoxon", smaller, p), gap


def mcnemar(correct: Array, pairs: Pairs) -> PairTest:
    """McNemar's exact test. A unit of several rows changes sides as a whole.

    `correct` has the shape (classifiers, units), and counts the rows that were predicted correctly.
    """
    sides = np.empty((len(pairs.a), 2), int)
    tied = {}
    for pair, (a, b) in enumerate(zip(*pairs, strict=True)):
        gains = correct[a] - correct[b]
        gains = gains[gains != 0].astype(int)
        sides[pair] = gains[gains > 0].sum(), -gains[gains < 0].sum()
        if sides[pair].sum() == len(gains):
            continue
        if len(gains) * sides[pair].min() <= EXACT_STEPS:
            tied[pair] = _random_signs(np.abs(gains), sides[pair].min())
        else:
            tied[pair] = float(_normal_signs(gains.sum(), gains @ gains))
    p = _fair_coin(sides[:, 0], sides[:, 1])
    p[list(tied)] = list(tied.values())
    return PairTest("mcnemar", sides.min(axis=1), p)

"""Uncertainty on one test set: resamples of its units that all classifiers share, and DeLong's components."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, sqrt
from typing import Self

import numpy as np
import scipy

from clfbench.arrays import Array, divide, mean_of_defined
from clfbench.evaluation.result import Sample
from clfbench.evaluation.scoring import CELLS_AT_ONCE, value_of
from clfbench.measures import Measure
from clfbench.measures.stack import Confusion, Stack

MOST_RESAMPLES = 1000
FEWEST_RESAMPLES = 30  # so few suffice because the degrees of freedom allow for their number
MOST_BLOCKS = 500  # beyond this, units are dealt at random into blocks, and blocks are resampled
RANKED_SCORES = 600_000  # the most scores that measures of ranking may sort, over all resamples
FEWEST_OF_A_CLASS = 50  # units of the rarest class that a shortened resample keeps


@dataclass(frozen=True)
class Resamples:
    block: Array  # of each test row
    counts: Array  # (resamples, blocks): how often each block is drawn
    ranked_counts: Array  # the same for measures of ranking, which get fewer and perhaps smaller resamples

    @classmethod
    def of(cls, sample: Sample, classes: int, seed: int) -> Self:
        random = np.random.default_rng(seed)
        unit = np.arange(sample.rows) if sample.units is None else sample.units
        units = int(unit.max()) + 1
        blocks = min(units, MOST_BLOCKS)
        block = (random.permutation(units) % blocks)[unit]

        def draw(affordable: int, length: int) -> Array:
            resamples = min(max(affordable, FEWEST_RESAMPLES), MOST_RESAMPLES)
            cells = random.integers(blocks, size=(resamples, length)) + blocks * np.arange(resamples)[:, None]
            return np.bincount(cells.ravel(), minlength=resamples * blocks).reshape(resamples, blocks)

        affordable = RANKED_SCORES / (sample.rows * classes)
        share = min(1, max(affordable / FEWEST_RESAMPLES, FEWEST_OF_A_CLASS / sample.rarest))
        return cls(block, draw(CELLS_AT_ONCE // classes**2, blocks), draw(int(affordable), ceil(share * blocks)))

    def score(self, stack: Stack, measures: Sequence[Measure], values: dict[str, float]) -> dict[str, Array]:
        """Each measure on each resample. `values` are those on the test set itself."""
        blocks = self.counts.shape[1]
        resampled: dict[str, Array] = {}
        if of_labels := [measure for measure in measures if measure.needs == "labels"]:
            cells = stack.truth.astype(np.int64) * stack.classes + stack.predicted
            by_block = scipy.sparse.csr_array(
                (np.ones(len(cells)), (self.block, cells)), shape=(blocks, stack.classes**2)
            )
            matrices = np.ascontiguousarray(self.counts @ by_block).reshape(-1, stack.classes, stack.classes)
            confusion = Confusion(matrices, stack.problem)
            resampled |= {measure.name: value_of(measure, confusion) for measure in of_labels}

        of_scores = [measure for measure in measures if measure.needs != "labels"]
        in_blocks = Stack(self.block, stack.truth, stack.predicted, stack.scores, blocks, stack.problem)
        sizes = np.bincount(self.block)
        for measure in of_scores:
            if measure.row_mean:
                resampled[measure.name] = self.counts @ (value_of(measure, in_blocks) * sizes) / (self.counts @ sizes)
            elif measure.of_rows:  # to first order, since a regression on every resample would be slow
                value, influence = measure.of_rows(*stack.of_positive_class())
                resampled[measure.name] = value + self.counts @ np.bincount(self.block, influence)

        share = self.ranked_counts[0].sum() / blocks
        for name, draws in self._score_in_full(stack, [m for m in of_scores if m.name not in resampled]).items():
            # A shortened resample varies more than a full one, by a known factor.
            resampled[name] = draws if share == 1 else values[name] + sqrt(share) * (draws - mean_of_defined(draws))
        return resampled

    def _score_in_full(self, stack: Stack, measures: Sequence[Measure]) -> dict[str, Array]:
        if not measures:
            return {}
        rows = len(self.block)
        step = max(1, RANKED_SCORES // (rows * stack.classes))
        parts = []
        for first in range(0, len(self.ranked_counts), step):
            counts = self.ranked_counts[first : first + step][:, self.block]
            entries = np.repeat(np.tile(np.arange(rows), len(counts)), counts.ravel())
            part = stack.resampled(entries, np.repeat(np.arange(len(counts)), counts.sum(axis=1)), len(counts))
            parts.append([value_of(measure, part) for measure in measures])
        return dict(zip((measure.name for measure in measures), np.concatenate(parts, axis=1), strict=True))


def resampling_error(draws: Array, sample: Sample) -> tuple[Array, float]:
    """The standard error over the last axis and its degrees of freedom. Resampling understates a variance slightly."""
    deviations = draws - mean_of_defined(draws)[..., None]
    variance = divide(np.nansum(deviations**2, axis=-1), (~np.isnan(draws)).sum(axis=-1) - 1)
    return np.sqrt(np.abs(variance) * (1 + 1 / sample.df)), min(sample.df, draws.shape[-1] - 1)


def auc_influence(stack: Stack, units: Array | None) -> Array | None:
    """Each unit's influence on the AUC, or None unless each class has two units.

    The products of two classifiers' influences sum to DeLong's covariance or, with units of several rows, to
    Obuchowski's (1997).
    """
    assert stack.problem.positive is not None
    ranks = stack.ranks(stack.problem.positive)
    unit = np.arange(len(ranks)) if units is None else units
    is_positive = stack.truth == stack.problem.positive
    influence = np.zeros(unit.max() + 1)
    for side, sign in ((is_positive, -1), (~is_positive, 1)):
        holders = np.count_nonzero(np.bincount(unit[side]))
        if holders < 2 or side.all():
            return None
        others = np.bincount(ranks[~side], minlength=ranks.max() + 1)
        share_above = ((np.cumsum(others) - others / 2) / others.sum())[ranks[side]]
        deviation = sign * (share_above - share_above.mean()) / side.sum()
        influence += np.bincount(unit[side], deviation, len(influence)) * sqrt(holders / (holders - 1))
    return influence

"""The sorted counts from which ROC curves, precision-recall curves and their areas are all computed."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from clfbench.arrays import Array, divide


def dense_ranks(scores: Array) -> Array:
    """0 for the highest score; equal scores share a rank."""
    return np.unique(-scores, return_inverse=True)[1]


@dataclass(frozen=True)
class Ranking:
    """How the scores order one class against the rest.

    A *point* is a distinct score within a split. The points are sorted by split, and then by falling score.
    """

    split: Array  # of each point
    rank: Array  # of each point: the dense rank of its score over the whole stack
    tp: Array  # of each point: entries of the class at or above it, in its split
    fp: Array  # the same for the other classes
    gained: Array  # of each point: entries of the class exactly at it
    support: Array  # (splits, classes)
    # Shape (splits, classes): the pairs in which the entry of `of_class` scores above one of that class; a tie is half.
    outranked: Array
    of_class: int

    @classmethod
    def of(cls, split: Array, ranks: Array, truth: Array, of_class: int, splits: int, classes: int) -> Self:
        # Sorting one packed integer is several times faster than an indirect sort by two keys.
        truth_bits, rank_bits = classes.bit_length(), int(ranks.max(initial=0)).bit_length()
        keys = np.sort((split.astype(np.int64) << rank_bits | ranks) << truth_bits | truth)
        truth, keys = keys & (1 << truth_bits) - 1, keys >> truth_bits
        ends = np.flatnonzero(np.diff(keys, append=-1))
        sizes = np.diff(ends, prepend=-1)
        cells = (keys >> rank_bits) * classes + truth
        support = np.bincount(cells, minlength=splits * classes).reshape(splits, classes)

        point_split = keys[ends] >> rank_bits
        running = np.cumsum(truth == of_class)[ends]
        earlier = np.cumsum(support, axis=0) - support
        tp = running - earlier[:, of_class][point_split]
        fp = ends + 1 - earlier.sum(axis=1)[point_split] - tp
        gained = np.diff(running, prepend=0)
        outranked = np.bincount(cells, np.repeat(tp - gained / 2, sizes), splits * classes).reshape(splits, classes)
        return cls(point_split, keys[ends] & (1 << rank_bits) - 1, tp, fp, gained, support, outranked, of_class)

    @property
    def positives(self) -> Array:
        return self.support[:, self.of_class]

    @property
    def negatives(self) -> Array:
        return np.asarray(self.support.sum(axis=1) - self.positives)

    def auc(self) -> Array:
        against_rest = self.outranked.sum(axis=1) - self.outranked[:, self.of_class]
        return divide(against_rest, self.positives * self.negatives)

    def pair_auc(self) -> Array:
        """(splits, classes): the AUC against each other class alone."""
        return divide(self.outranked, self.positives[:, None] * self.support)

    def average_precision(self) -> Array:
        steps = np.bincount(self.split, self.gained * self.tp / (self.tp + self.fp), len(self.support))
        return divide(steps, np.where(self.negatives > 0, self.positives, 0))

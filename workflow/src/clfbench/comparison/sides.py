"""Comparing distances from an ideal value, when it is uncertain on which side of the ideal each classifier lies.

The distances are measured on the side of each estimate, so the true ones, a and b, may be negative. |a| and |b| differ
only if a − b and a + b both differ from 0. A test of the difference alone would tell 0.9 from 1.1, though they are
equally far from 1.
"""

from dataclasses import dataclass, replace

import numpy as np

from clfbench.arrays import Array
from clfbench.comparison.means import t_test
from clfbench.comparison.pairs import PairTest, Spread
from clfbench.evaluation.intervals import t_margin


@dataclass(frozen=True)
class Sums:
    """The sum of the two distances of each pair."""

    value: Array
    spread: Spread

    def guard(self, of_differences: PairTest) -> PairTest:
        """The test of the differences, with the larger of its p and that of the sums."""
        of_sums = t_test(of_differences.test, self.value, self.spread)
        return replace(of_differences, p=np.maximum(of_differences.p, of_sums.p))

    def widen(self, low: Array, high: Array, alpha: float) -> tuple[Array, Array]:
        """From the limits of a − b, limits that hold |a| − |b| too."""
        margin = t_margin(self.spread.error, self.spread.df, alpha)
        corners = [
            (np.abs(total + difference) - np.abs(total - difference)) / 2
            for total in (self.value - margin, self.value + margin)
            for difference in (low, high)
        ]
        return np.min([low, *corners], axis=0), np.max([high, *corners], axis=0)

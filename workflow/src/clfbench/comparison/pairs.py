"""Pairs of classifiers, what a test says of them, and Holm's adjustment."""

from dataclasses import dataclass
from math import inf
from typing import NamedTuple

import numpy as np
import pandas as pd

from clfbench.arrays import Array


def rounded(values: Array) -> Array:
    """Scores that differ only by floating-point noise must tie."""
    return np.asarray(np.round(values, 10) + 0.0)


def mid_ranks(table: Array, axis: int) -> Array:
    """From 1; ties share their mean. pandas is loaded anyway, and scipy.stats would add most of a second."""
    return np.asarray(pd.DataFrame(table).rank(axis=axis))


class Pairs(NamedTuple):
    """Indices of classifiers."""

    a: Array
    b: Array

    def differences(self, table: Array) -> Array:
        """`a` minus `b`, from a table with one row for each classifier."""
        return rounded(table[self.a] - table[self.b])

    def without_shortfall(self, differences: Array, shortfalls: Array) -> Array:
        """Moved towards 0, as far as they come from a classifier that scores worse than guessing.

        `shortfalls` has a row for each classifier: what would have to be added to its value.
        """
        lifted = differences + shortfalls[self.a] - shortfalls[self.b]
        return np.asarray(np.clip(lifted, np.minimum(differences, 0), np.maximum(differences, 0)))


@dataclass(frozen=True)
class PairTest:
    """One test of many pairs. Arrays have a value for each pair."""

    test: str
    statistic: Array
    p: Array
    df: str = ""
    adjusted: bool = False  # `p` already allows for the number of pairs


@dataclass(frozen=True)
class Spread:
    """How uncertain the differences are."""

    error: Array
    df: float = inf
    draws: Array | None = None  # (pairs, resamples), whose percentiles an interval must cover too


def holm(p: Array) -> Array:
    order = np.argsort(p)
    adjusted = np.empty(len(p))
    adjusted[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)), 1)
    return adjusted


def printed(*degrees_of_freedom: float) -> str:
    return ", ".join(f"{round(df, 1):g}" for df in degrees_of_freedom if df != inf)

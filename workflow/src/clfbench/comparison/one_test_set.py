"""Paired tests of fitted models on one test set. Rows that are tied together count as one unit."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from clfbench.arrays import Array
from clfbench.comparison.decision import tally
from clfbench.comparison.means import NOISE, error_from_rows, t_test
from clfbench.comparison.pairs import Pairs, PairTest, Spread
from clfbench.comparison.signs import mcnemar
from clfbench.evaluation.intervals import delong_df
from clfbench.evaluation.resampling import resampling_error
from clfbench.evaluation.result import Assessment, Sample


def hits_by_unit(assessments: Sequence[Assessment], sample: Sample) -> Array:
    """How many rows each classifier got right in each unit, of shape (classifiers, units)."""
    hits = np.array([found.correct for found in assessments], np.int8)
    return hits if sample.units is None else np.array([np.bincount(sample.units, row) for row in hits], np.int32)


def row_tallies(assessments: Sequence[Assessment], pairs: Pairs) -> Array:
    hits = np.array([found.correct for found in assessments], np.int8)
    return np.concatenate([tally(hits[a] - hits[b], 1) for a, b in zip(*pairs, strict=True)])


def paired_hits(assessments: Sequence[Assessment], pairs: Pairs, sample: Sample) -> tuple[PairTest, Spread]:
    """McNemar's test. The standard error adds one row that each side alone gets right, after Bonett and Price."""
    hits = hits_by_unit(assessments, sample)
    sizes = 1 if sample.units is None else np.bincount(sample.units)
    residuals = hits - hits.sum(axis=1, keepdims=True) / sample.rows * sizes
    return mcnemar(hits, pairs), Spread(np.sqrt(_squared_distances(residuals, pairs) + 2) / sample.rows)


def delong(assessments: Sequence[Assessment], value: Array, pairs: Pairs, sample: Sample) -> tuple[PairTest, Spread]:
    influence = np.array([found.auc_influence for found in assessments])
    spread = Spread(_never_certain(np.sqrt(_squared_distances(influence, pairs)), value, sample), delong_df(sample))
    return t_test("delong", value, spread), spread


def paired_bootstrap(draws: Array, value: Array, pairs: Pairs, sample: Sample) -> tuple[PairTest, Spread]:
    """Test the pairs on `draws`, of shape (classifiers, resamples), by both a t test and the percentiles.

    Both must reject. Percentiles alone reject too often on few units, and cannot reach the small p that many pairs call
    for. The t test alone rejects too often where the models disagree on only a few rows.
    """
    differences = pairs.differences(draws)
    error, df = resampling_error(differences, sample)
    spread = Spread(_never_certain(error, value, sample), df, differences)
    tested = t_test("paired_bootstrap", value, spread)
    against = (differences * np.sign(value)[:, None] <= 0).sum(axis=1) / (~np.isnan(differences)).sum(axis=1)
    return replace(tested, p=np.clip(2 * against, tested.p, 1)), spread


def _squared_distances(table: Array, pairs: Pairs) -> Array:
    products = table @ table.T
    both = products[pairs.a, pairs.a] + products[pairs.b, pairs.b]
    distances = both - 2 * products[pairs.a, pairs.b]
    return np.where(distances > 1e-12 * both, distances, 0)


def _never_certain(error: Array, value: Array, sample: Sample) -> Array:
    return np.where(error > NOISE, error, error_from_rows(value, sample.rarest))

"""Mean rank, win rate and Elo rating across data sets, after TabArena (Erickson et al. 2025).

On each data set, every classifier plays every other once: the better score wins, and a tie is half a win each.
"""

from math import log

import numpy as np

from clfbench.arrays import Array
from clfbench.comparison.result import Leaderboard, Rating
from clfbench.evaluation.result import Estimate

MEAN_ELO = 1000
ELO_PER_LOG_ODDS = 400 / log(10)  # 400 points are odds of 10 to 1
# Keeps the rating of a classifier that never loses finite. It is the ridge of TabArena's logistic regression.
RIDGE = 1e-6 / log(10) ** 2
MOST_RESAMPLES, FEWEST_RESAMPLES = 1000, 200
PAIRS_AT_ONCE = 200_000  # over the resamples that are solved together
MOST_STEPS = 100


def leaderboard_of(names: list[str], ranks: Array) -> Leaderboard:
    """Rate the classifiers from `ranks`, of shape (classifiers, data sets), with at least two of each."""
    classifiers, datasets = ranks.shape
    resamples = int(np.clip(PAIRS_AT_ONCE // classifiers**2, FEWEST_RESAMPLES, MOST_RESAMPLES))
    drawn = np.random.default_rng(0).multinomial(datasets, np.full(datasets, 1 / datasets), resamples)
    # The first row is the data sets as they are.
    mean_ranks = np.vstack([np.ones(datasets), drawn]) @ ranks.T / datasets
    wins = classifiers - mean_ranks
    parts = np.array_split(wins, np.ceil(len(wins) / max(PAIRS_AT_ONCE // classifiers**2, 1)))
    elo = MEAN_ELO + ELO_PER_LOG_ODDS * np.vstack([_strengths(part, datasets) for part in parts])
    columns = zip(names, *map(_with_intervals, (mean_ranks, wins / (classifiers - 1), elo)), strict=True)
    return Leaderboard({name: Rating(*estimates) for name, *estimates in columns}, float(_has_gap(wins).mean()))


def _with_intervals(values: Array) -> list[Estimate]:
    low, high = np.percentile(values[1:], [2.5, 97.5], axis=0)
    limits = np.array([values[0], np.minimum(low, values[0]), np.maximum(high, values[0])])
    return [Estimate(*column) for column in limits.T.tolist()]


def _strengths(wins: Array, datasets: int) -> Array:
    """Bradley and Terry's log-strengths, by Newton's method, for each row of mean wins on a data set.

    They are those under which each classifier expects as many wins as it had. A library's solver takes one row at a
    time, which for all resamples would cost more than the rest of the comparison.
    """
    strengths, identity, ridge = np.zeros_like(wins), np.eye(wins.shape[1]), RIDGE / datasets
    unsolved = np.arange(len(wins))
    for _ in range(MOST_STEPS):
        now = strengths[unsolved]
        chances = 0.5 + 0.5 * np.tanh((now[:, :, None] - now[:, None, :]) / 2)
        expected = chances.sum(axis=2) - 0.5  # without the game against itself
        weights = chances * (1 - chances)
        curvature = identity * (weights.sum(axis=2)[:, None] + ridge) - weights
        step = np.linalg.solve(curvature, (wins[unsolved] - expected - ridge * now)[..., None])[..., 0]
        step -= step.mean(axis=1, keepdims=True)
        strengths[unsolved] += step
        unsolved = unsolved[np.abs(step).max(axis=1) > 1e-5]
        if not len(unsolved):
            break
    return strengths


def _has_gap(wins: Array) -> Array:
    """For each row, whether some classifiers lose every game against the rest."""
    fewest = np.cumsum(np.sort(wins, axis=1), axis=1)[:, :-1]
    among_themselves = np.cumsum(np.arange(wins.shape[1] - 1))
    return np.asarray(np.isclose(fewest, among_themselves, rtol=0, atol=1e-9).any(axis=1))

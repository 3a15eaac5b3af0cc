"""Simulated data and very fast learners for honesty.py.

Every classifier in a trial gets features of its own, drawn alike given the labels. Two that have the same signal are
therefore exactly equally good, though they err on different rows.
"""

from dataclasses import dataclass
from functools import cache
from math import ceil, log, log1p

import numpy as np
from scipy.special import expit

from clfbench.arrays import Array
from clfbench.splitting.make import make_splits
from clfbench.splitting.splits import Splits
from clfbench.study.validation import Method
from clfbench.training.predictions import Cell, Fits, Predictions

CLASSES = ["negative", "positive"]
FEATURES = 4
NOTHING = Predictions.join([])


@dataclass(frozen=True)
class World:
    learner: str  # "stable" is the nearest class mean, and "unstable" the nearest neighbour
    rows: int
    positives: float  # their share of the population
    signal: float = 1.5  # the distance between the class means

    def __str__(self) -> str:
        return f"{self.learner}, {self.rows} rows, {self.positives:.0%} positive, signal {self.signal:g}"

    def draw_positives(self, random: np.random.Generator) -> int:
        return int(np.clip(random.binomial(self.rows, self.positives), 4, self.rows - 4))


@dataclass(frozen=True)
class Plan:
    """Splits, and the same as arrays that let a learner fit all of them at once."""

    splits: Splits
    trains: Array  # (splits, rows): whether the row's label is learned from
    split: Array  # of each prediction
    row: Array


@cache
def plan(validation: Method, rows: int, positives: int) -> Plan:
    """Rows of a class are exchangeable, so one set of splits serves every trial with these class counts."""
    splits = make_splits(validation, (np.arange(rows) < positives).astype(np.int32), CLASSES, seed=positives)
    trains = np.zeros((len(splits), rows), bool)
    for index in range(len(splits)):
        trains[index, splits.train_rows(index)] = True
    scored = [split.hidden if validation.labelled else split.test for split in splits.splits]
    return Plan(
        splits, trains, np.repeat(np.arange(len(splits)), [len(part) for part in scored]), np.concatenate(scored)
    )


def _nearest_mean(features: Array, labels: Array, plan: Plan) -> Array:
    closeness = []
    for members in (plan.trains & (labels == 0), plan.trains & (labels == 1)):
        count = members.sum(axis=1, keepdims=True)
        means = members @ features / count
        closeness.append(means @ features.T - (means**2).sum(axis=1, keepdims=True) / 2 + np.log(count))
    return np.asarray(closeness[1] > closeness[0])[plan.split, plan.row]


def _nearest_neighbour(features: Array, labels: Array, plan: Plan) -> Array:
    distances = ((features**2).sum(axis=1) - 2 * features @ features.T).astype(np.float32)
    enough = ceil(log(1e-8) / log1p(-plan.trains.mean()))  # neighbours to be sure of a training row among them
    neighbours = np.argsort(distances, axis=1)[plan.row, 1 : enough + 1]
    first = plan.trains[plan.split[:, None], neighbours].argmax(axis=1)
    return np.asarray(labels[neighbours[np.arange(len(first)), first]])


def train(world: World, plan: Plan, signal: float, random: np.random.Generator) -> Cell:
    """The predictions stand as both test and hidden rows; the design says which are scored."""
    labels = plan.splits.labels
    features = random.normal(size=(len(labels), FEATURES))
    features[:, 0] += signal * labels
    learn = _nearest_mean if world.learner == "stable" else _nearest_neighbour
    predictions = Predictions(plan.split, plan.row, learn(features, labels, plan).astype(np.int32), None)
    return Cell(predictions, predictions, Fits())


def fixed_model(truth: Array, noise: Array, signal: float, positives: float) -> Cell:
    """The best model of one feature, `signal` × truth + `noise`, on one test set."""
    chance = expit(signal * (signal * truth + noise - signal / 2) + log(positives / (1 - positives)))
    rows = np.arange(len(truth))
    test = Predictions(
        np.zeros_like(rows), rows, (chance > 0.5).astype(np.int32), np.column_stack([1 - chance, chance])
    )
    return Cell(test, NOTHING, Fits("probabilities"))

"""Small samples of a data set, each with every method's splits and the rows that give the true value."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from clfbench.arrays import Array
from clfbench.data.dataset import Dataset
from clfbench.errors import UserError
from clfbench.splitting import assign
from clfbench.splitting.design import Design
from clfbench.splitting.make import make_splits
from clfbench.splitting.methods import Rows
from clfbench.splitting.splits import Split, Splits
from clfbench.study.audit import FEWEST_ROWS, MOST_DEFAULT_ROWS, AuditEntry

MOST_REMAINING_ROWS = 5000  # the true accuracy then has a standard error of 0.007 at most


@dataclass(frozen=True)
class Trial:
    """One sample. Its splits count rows by their position in `rows`."""

    number: int
    seed: int
    rows: Array  # data rows: the sample's, then the remaining ones
    size: int  # of the sample
    truth: Splits  # a single split: train on the sample, test on the remaining rows
    methods: dict[str, Splits | str]  # or why the method cannot split this sample


def sample_size(entry: AuditEntry, labelled: int) -> int:
    size = entry.rows or max(FEWEST_ROWS, min(labelled // 4, MOST_DEFAULT_ROWS))
    if 2 * size > labelled:
        fix = f"Set `audit.rows` to {labelled // 2:,} or less" if labelled >= 2 * FEWEST_ROWS else "Remove `audit`"
        raise UserError(
            f"the audit's samples of {size:,} rows would leave too few of the {labelled:,} labelled rows "
            f"to give the true value. {fix}."
        )
    return size


def draw_trials(dataset: Dataset, entry: AuditEntry, seed: int, numbers: Iterable[int]) -> list[Trial]:
    """Each depends on its number alone. Samples are not stratified, since a collected one is not either."""
    rows = Rows(dataset.labels, dataset.units)
    labelled = rows.labelled
    share, pool = sample_size(entry, len(labelled)) / len(labelled), rows.pool(labelled, stratify=False)
    trials = []
    for number in numbers:
        random = np.random.default_rng([seed, 2, number])
        own_seed = int(random.integers(2**32))
        is_taken = assign.sample(pool, share, random)
        sample, remaining = labelled[is_taken], labelled[~is_taken]
        if len(remaining) > MOST_REMAINING_ROWS:
            others = rows.pool(remaining, stratify=False)
            remaining = remaining[assign.sample(others, MOST_REMAINING_ROWS / len(remaining), random)]
        trials.append(_trial(dataset, entry, number, own_seed, sample, remaining))
    return trials


def _trial(dataset: Dataset, entry: AuditEntry, number: int, seed: int, sample: Array, remaining: Array) -> Trial:
    rows, size = np.concatenate([sample, remaining]), len(sample)
    labels, classes, grouped = dataset.labels[rows], dataset.facts.classes, dataset.facts.groups is not None
    units = None if dataset.units is None else dataset.units[sample]
    methods: dict[str, Splits | str] = {}
    for name, method in entry.methods.items():
        try:
            methods[name] = make_splits(method, labels[:size], classes, seed, units, grouped=grouped)
        except UserError as error:
            methods[name] = str(error)
    split = Split(np.arange(size, len(rows)), np.arange(size))
    truth = Splits([split], Design("test_set", "the remaining rows", 1), classes, labels)
    return Trial(number, seed, rows, size, truth, methods)

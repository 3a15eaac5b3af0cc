"""The splits that each validation method makes."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from clfbench.arrays import Array
from clfbench.data.dataset import Partition
from clfbench.errors import UserError
from clfbench.splitting import assign
from clfbench.splitting.splits import Split
from clfbench.study.validation import (
    MOST_SPLITS,
    Bootstrap,
    External,
    FiveByTwo,
    Holdout,
    HoldoutWithThreshold,
    KFold,
    LeaveOneOut,
    Method,
    Predefined,
    TimeSeries,
)


@dataclass(frozen=True)
class Rows:
    """What splits may depend on, for every data row."""

    labels: Array
    units: Array | None = None
    times: Array | None = None
    partitions: Sequence[Partition] = ()

    @property
    def labelled(self) -> Array:
        return np.flatnonzero(self.labels >= 0)

    def pool(self, rows: Array, stratify: bool) -> assign.Pool:
        strata = self.labels[rows] if stratify else np.zeros(len(rows), np.intp)
        return assign.Pool(strata, None if self.units is None else self.units[rows])


def _kfold(method: KFold, rows: Rows, seed: int) -> Iterator[Split]:
    labelled = rows.labelled
    pool = rows.pool(labelled, method.stratify)
    if len(pool.sizes) < method.folds:
        what = "rows" if pool.is_plain else "groups of rows"
        raise UserError(f"{len(pool.sizes)} {what} cannot fill {method.folds} folds. Use fewer folds.")
    for index, test in enumerate(assign.folds(pool, method.folds, method.repeats, seed)):
        yield Split(labelled[test], repeat=index // method.folds)


def _five_by_two(method: FiveByTwo, rows: Rows, seed: int) -> Iterator[Split]:
    return _kfold(KFold(method="kfold", folds=2, repeats=5, stratify=method.stratify), rows, seed)


def _holdout(method: Holdout, rows: Rows, seed: int) -> Iterator[Split]:
    labelled = rows.labelled
    tests = assign.test_sets(rows.pool(labelled, method.stratify), method.test_size, method.repeats, seed)
    return (Split(labelled[test], repeat=index) for index, test in enumerate(tests))


def _bootstrap(method: Bootstrap, rows: Rows, seed: int) -> Iterator[Split]:
    labelled, random = rows.labelled.astype(np.int32), np.random.default_rng(seed)
    pool = rows.pool(labelled, method.stratify)
    if max(map(len, pool.units_by_stratum)) < 2:
        raise UserError("no resample can leave a row out: each class is one row or one group.")
    for index in range(method.replicates):
        while (draws := assign.resample(pool, random)).all():  # nothing out of bag; only tiny data gets here
            pass
        yield Split(labelled[draws == 0], np.repeat(labelled, draws), repeat=index)


def _leave_one_out(method: LeaveOneOut, rows: Rows, seed: int) -> Iterator[Split]:
    labelled = rows.labelled
    pool = rows.pool(labelled, stratify=False)
    if len(pool.sizes) > MOST_SPLITS:
        raise UserError(f"{len(pool.sizes):,} splits is past the limit of {MOST_SPLITS:,}. Use `kfold`.")
    by_unit = labelled[np.argsort(pool.units, kind="stable")]
    return map(Split, np.split(by_unit, np.cumsum(pool.sizes)[:-1]))


def _time_series(method: TimeSeries, rows: Rows, seed: int) -> Iterator[Split]:
    from sklearn.model_selection import TimeSeriesSplit

    labelled = rows.labelled
    points, point = np.unique(labelled if rows.times is None else rows.times[labelled], return_inverse=True)
    if len(points) - method.gap <= len(points) // (method.folds + 1) * method.folds or len(points) <= method.folds:
        raise UserError(f"{len(points)} time points are too few for {method.folds} folds and a gap of {method.gap}.")
    for earlier, later in TimeSeriesSplit(method.folds, gap=method.gap).split(points):
        train, test = labelled[point <= earlier[-1]], labelled[(point >= later[0]) & (point <= later[-1])]
        if rows.units is not None:
            train = train[~np.isin(rows.units[train], rows.units[test])]
        yield Split(test, train)


def _predefined(method: Predefined, rows: Rows, seed: int) -> Iterator[Split]:
    if not rows.partitions:
        raise UserError("`predefined` needs the data set to name a `fold` column or a `test` file.")
    for part in rows.partitions:
        train, test, hidden = part.labelled(rows.labels)
        yield Split(test, np.setdiff1d(train, hidden), hidden)


_SPLITTERS: dict[type[Method], Callable[[Any, Rows, int], Iterator[Split]]] = {
    KFold: _kfold,
    FiveByTwo: _five_by_two,
    Holdout: _holdout,
    HoldoutWithThreshold: _holdout,
    Bootstrap: _bootstrap,
    LeaveOneOut: _leave_one_out,
    TimeSeries: _time_series,
    Predefined: _predefined,
    External: _predefined,
}


def split_rows(method: Method, rows: Rows, seed: int) -> Iterator[Split]:
    return _SPLITTERS[type(method)](method, rows, seed)

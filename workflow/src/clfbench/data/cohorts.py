"""The development rows and each named test file, described side by side."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from clfbench.arrays import Array
from clfbench.data.dataset import Characteristic, Dataset

MOST_FEATURES = 60
MOST_LEVELS = 12  # a column with more is not described, since its rarer values could point to single rows


def characteristics(dataset: Dataset, target: str) -> list[Characteristic]:
    """Of the outcome, the subgroups and the first features, on the rows that have a label."""
    assert dataset.cohorts is not None
    labelled = np.flatnonzero(dataset.labels >= 0)
    columns = {target: pd.Series(pd.Categorical.from_codes(dataset.labels[labelled], dataset.facts.classes))}
    columns |= {name: pd.Series(column[labelled]) for name, column in dataset.subgroups.items()}
    if not dataset.is_sparse:
        names = [name for name in dataset.columns if name not in dataset.free_text][:MOST_FEATURES]
        features = dataset.with_columns(names).frame(labelled)
        columns |= {name: features[name] for name in names if name not in columns}
    cohort_of_row = dataset.cohorts.codes[labelled]
    cohorts = {name: cohort_of_row == code for code, name in enumerate(["", *dataset.cohorts.categories], -1)}
    return [each for name, column in columns.items() for each in _described(name, column, cohorts)]


def _described(name: str, column: pd.Series, cohorts: dict[str, Array]) -> Iterator[Characteristic]:
    levels = [""]
    if isinstance(column.dtype, pd.CategoricalDtype):
        levels = list(column.cat.categories) if len(column.cat.categories) <= MOST_LEVELS else []
    elif column.dropna().isin([0, 1]).all():
        column, levels = column.map({0: "0", 1: "1"}), ["1"]
    for level in levels:
        for cohort, is_member in cohorts.items():
            known = column[is_member].dropna()
            values = known == level if level else known
            mean = float(values.mean()) if len(known) else None
            sd = float(values.std()) if len(known) > 1 and not level else None
            yield Characteristic(cohort, name, level, len(known), int(is_member.sum()) - len(known), mean, sd)

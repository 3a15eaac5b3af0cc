"""The feature columns as one matrix."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from clfbench.arrays import Array
from clfbench.data.identifiers import identifier_reason, is_repeating_id
from clfbench.errors import UserError, quoted
from clfbench.readers.columns import Feature, read_feature
from clfbench.readers.table import Table
from clfbench.study.datasets import DatasetEntry

_MOST_COLUMN_NOTES = 10
_RELEASE_CELLS = 1 << 22


@dataclass(frozen=True)
class Features:
    matrix: Array
    names: list[str]
    levels: dict[str, list[str]]
    kinds: Counter[str]
    missing_cells: int
    notes: list[str]


def _check_identifier(name: str, feature: Feature) -> None:
    if reason := identifier_reason(name, feature):
        raise UserError(
            f"column {name!r} looks like an identifier: {reason}. A classifier could learn the order of the rows from "
            "it. List it under `drop`, or under `keep` if it is a real feature. If rows share it, name it in `group`."
        )


def read_features(table: Table, names: list[str], entry: DatasetEntry, rows: int) -> Features:
    """Take the columns out of `table`, which frees them one by one. Only the first `rows` rows are judged."""
    categorical = {table.find(name, "categorical") for name in entry.categorical}
    kept = {table.find(name, "keep") for name in entry.keep}
    matrix = np.empty((len(table), len(names)), order="F")
    used: list[str] = []
    levels, notes, missing_cells = {}, [], 0
    kinds: Counter[str] = Counter()
    remarks: dict[str, list[str]] = {"nameless": [], "empty": [], "constant": [], "ids": []}
    for index, name in enumerate(names):
        feature = read_feature(table, name, entry.missing, name in categorical)
        del table.columns[name]
        if index % max(1, _RELEASE_CELLS // len(matrix)) == 0:
            pa.default_memory_pool().release_unused()
        judged = feature._replace(values=feature.values[:rows])
        gaps = int(np.count_nonzero(np.isnan(judged.values)))
        if gaps == rows and name.lower().startswith(("column ", "unnamed:")) and not entry.columns:
            remarks["nameless"].append(name)
            continue
        if name not in kept:
            _check_identifier(name, judged)
            if is_repeating_id(name, judged):
                remarks["ids"].append(name)
        if gaps == rows:
            remarks["empty"].append(name)
        elif (judged.values == judged.values[0]).all():
            remarks["constant"].append(name)
        matrix[:, len(used)] = feature.values
        used.append(name)
        kinds[feature.kind] += 1
        missing_cells += gaps
        if feature.kind == "text":
            levels[name] = feature.levels
        if feature.note:
            notes.append(feature.note)
    if len(remarks["empty"]) == len(used):
        raise UserError(f"no feature with values is left in {table.name}. Check `drop` and `separator`.")
    if len(notes) > _MOST_COLUMN_NOTES:
        notes[_MOST_COLUMN_NOTES:] = [f"Notes like these apply to {len(notes) - _MOST_COLUMN_NOTES:,} more columns."]
    sentences = {
        "nameless": "Left out for having neither a name nor values: {}.",
        "empty": "Features without any value: {}.",
        "constant": "Features with the same value in every row: {}.",
        "ids": "Used as features, but named like identifiers: {}. If rows that share one belong together, set `group`.",
    }
    notes += [sentences[key].format(quoted(columns, 5)) for key, columns in remarks.items() if columns]
    return Features(matrix[:, : len(used)], used, levels, kinds, missing_cells, notes)

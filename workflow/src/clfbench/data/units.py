"""Which rows are not independent.

A *unit* is a set of rows that no split may divide: a group, the exact copies of a row, or groups linked by copies.
"""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from clfbench.arrays import Array
from clfbench.data.features import dense
from clfbench.errors import UserError
from clfbench.formatting import counted

LARGEST_UNIT = 0.1  # of the rows: one fold in ten
SMALLEST_CROWD = 20  # rows


class Units(NamedTuple):
    codes: Array | None
    notes: list[str]
    warnings: list[str]


def _bits(values: Array, precision: type[np.floating]) -> Array:
    """The bits of each number, made equal for equal numbers: zero and NaN can each be stored in several ways."""
    canonical = np.where(np.isnan(values), np.nan, values.astype(precision) + 0.0)
    return canonical.astype(np.float64, copy=False).view(np.uint64)


def copy_codes(features: Any, precision: type[np.floating] = np.float64) -> Array:
    """Rows with equal features get the same code, counting from 0 in order of appearance.

    A 64-bit hash stands for each row: among a million rows, two collide once in 30 million data sets.
    """
    digest = np.zeros(features.shape[0], np.uint64)
    if isinstance(features, np.ndarray):
        for column in features.T:
            digest = pd.util.hash_array(digest ^ _bits(column, precision)) + np.uint64(1)
    else:
        cells = features.tocoo()
        places = pd.util.hash_array(cells.col.astype(np.uint64) + np.uint64(1))
        np.add.at(digest, cells.row, pd.util.hash_array(places ^ _bits(cells.data, precision)))
    return np.asarray(pd.factorize(digest)[0])


def _joined(groups: Array, copies: Array) -> Array:
    """The connected components of rows that share a group or are copies."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    offset = groups.max() + 1
    size = offset + copies.max() + 1
    links = coo_array((np.ones(len(groups), bool), (groups, offset + copies)), shape=(size, size))
    return np.asarray(connected_components(links, directed=False)[1][groups])


def _without_crowds(copies: Array, groups: Array | None) -> tuple[Array, int]:
    """Treat copies as independent where they would make one unit too large for a fold.

    Returns the new codes of the copies, and the number of rows that this concerns.
    """
    units = copies if groups is None else _joined(groups, copies)
    largest_group = 1 if groups is None else np.bincount(groups).max()
    is_crowd = np.bincount(units)[units] > max(LARGEST_UNIT * len(units), SMALLEST_CROWD, 2 * largest_group)
    is_freed = is_crowd & (np.bincount(copies)[copies] > 1)
    return pd.factorize(np.where(is_freed, -1 - np.arange(len(copies)), copies))[0], int(is_freed.sum())


def _are_measurements(features: Any, copies: Array) -> bool:
    """Whether two columns each tell nearly all distinct rows apart, so that no row repeats by chance."""
    distinct = dense(features[np.unique(copies, return_index=True)[1][:1000], :100])
    return len(distinct) >= 20 and sum(len(np.unique(column)) > 0.9 * len(column) for column in distinct.T) >= 2


def count_repeats(copies: Array) -> int:
    return len(copies) - int(copies.max()) - 1


def stay_together(copies: Array, duplicates: str) -> bool:
    repeats = count_repeats(copies)
    return repeats > 0 and (duplicates == "together" or (duplicates == "auto" and 2 * repeats <= len(copies)))


def _units_of(features: Any, copies: Array, groups: Array | None, duplicates: str, rows: Array) -> Units:
    """The units among the rows that are True in `rows`."""
    copies, groups = pd.factorize(copies[rows])[0], None if groups is None else pd.factorize(groups[rows])[0]
    together = stay_together(copies, duplicates)
    notes: list[str] = []
    warnings: list[str] = []
    if count_repeats(copies) and not together and duplicates == "auto" and _are_measurements(features[rows], copies):
        warnings.append(
            "Most rows repeat another, so they were split independently, but they look like copied measurements, "
            "which inflates the scores. Set `duplicates: together`."
        )
    if together and duplicates == "auto":
        copies, freed = _without_crowds(copies, groups)
        if freed:
            notes.append(
                f"The copies among {freed:,} rows are so common that they count as independent draws instead: "
                "kept together, they would fill a test set. `duplicates: together` overrides this."
            )
    if groups is None:
        return Units(copies if together else None, notes, warnings)
    codes = pd.factorize(_joined(groups, copies) if together else groups)[0]
    before, after = int(groups.max()) + 1, int(codes.max()) + 1
    if after < before:
        notes.append(
            f"Groups that share a copy of a row stay together, which leaves {after:,} of {counted(before, 'group')}."
        )
    return Units(codes, notes, warnings)


def find_units(features: Any, copies: Array, groups: Array | None, duplicates: str, held_out: Array) -> Units:
    """Each row's unit. The rows that are `held_out` get units of their own, and do not affect the others."""
    units = _units_of(features, copies, groups, duplicates, ~held_out)
    if units.codes is None:
        return units
    if groups is not None and units.codes.max() == 0 and not held_out.any():
        is_one = np.ptp(groups) == 0
        cause = "the `group` column has one value" if is_one else "exact copies of rows link all the groups"
        fix = "Check `group`" if is_one else "Set `duplicates: independent`"
        raise UserError(f"{cause}, so no split can keep the groups apart. {fix}.")
    codes = np.empty(len(copies), np.int64)
    codes[~held_out] = units.codes
    if held_out.any():
        tested = _units_of(features, copies, groups, duplicates, held_out).codes
        codes[held_out] = units.codes.max() + 1 + (np.arange(held_out.sum()) if tested is None else tested)
    return units._replace(codes=codes)

"""Columns that name rows instead of describing them."""

import re

import numpy as np

from clfbench.readers.columns import Feature

_ID_WORDS = r"id|uuid|guid|identifier|mrn"
_ID_NAME = re.compile(rf"(?i:(^|[\W_])({_ID_WORDS})$|^id[\W_]|^(patient|subject|sample|row|user)id$)|[a-z](Id|ID)$")
_INDEX_NAME = re.compile(r"unnamed: ?\d+|column 1|\.\.\.1|index|level_0|row[ _.]?(number|names?)?", re.I)
_UNIT_NAME = re.compile(r"(patient|subject|participant|speaker|person)([\W_]?(no|nr|number|code))?", re.I)
_ENOUGH_ROWS = 20  # fewer can all differ, or count up, by chance


def _distinct_codes(feature: Feature) -> int:
    """0 for a column of measurements."""
    if feature.kind == "text":
        return len(feature.levels)
    values = feature.values[~np.isnan(feature.values)]
    return len(np.unique(values)) if np.all(values == np.round(values)) else 0


def identifier_reason(name: str, feature: Feature) -> str | None:
    """Why the column is plainly an identifier or a saved row index, as a clause. None if it is not."""
    values, rows = feature.values, len(feature.values)
    if feature.kind == "text":
        if rows >= _ENOUGH_ROWS and len(feature.levels) > 0.9 * rows:
            return f"it has {len(feature.levels):,} different texts in {rows:,} rows"
    elif (
        rows >= _ENOUGH_ROWS and values[0] % 1 == 0 and np.ptp(values) == rows - 1 and _distinct_codes(feature) == rows
    ):
        return "it numbers the rows"
    if _INDEX_NAME.fullmatch(name) and _distinct_codes(feature) == rows:
        return "it is a saved row index"
    if _ID_NAME.search(name) and (distinct := _distinct_codes(feature)) > max(2, rows / 2):
        return f"it is named like one and has {distinct:,} different values in {rows:,} rows"
    return None


def is_repeating_id(name: str, feature: Feature) -> bool:
    """Whether the column seems to name the patients, or other units, that several rows share."""
    if not (_ID_NAME.search(name) or _UNIT_NAME.fullmatch(name)) or np.isnan(feature.values).any():
        return False
    return 5 <= _distinct_codes(feature) < len(feature.values)


def is_long_serial(feature: Feature) -> bool:
    """Large whole numbers that rarely repeat. Incomes look the same, so this is only a hint."""
    rows = len(feature.values)
    return rows >= _ENOUGH_ROWS and feature.values.min() >= 1000 and _distinct_codes(feature) > 0.9 * rows

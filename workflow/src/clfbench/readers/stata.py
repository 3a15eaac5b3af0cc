"""Stata files, whose numbers can carry labels."""

import struct
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

from clfbench.errors import UserError
from clfbench.readers.frames import table_of
from clfbench.readers.numbers import is_missing, is_number, parse_number
from clfbench.readers.table import Table, name_key, tidy
from clfbench.study.datasets import DatasetEntry


def _labels(labelled: pd.Series, numbers: pd.Series) -> dict[str, float]:
    """Each label that occurs in a column, with the number that it replaced."""
    pairs = pd.DataFrame({"label": labelled, "number": numbers}).drop_duplicates().itertuples(index=False)
    return {tidy(label): float(number) for label, number in pairs if isinstance(label, str)}


def _meanings(labels: dict[str, float], is_kept: bool, missing: list[str]) -> dict[str, float]:
    """What the labels mean among numbers, or NaN where only the user can tell, as of a 99 labelled "refused"."""
    settled = {parse_number(tidy(text)) for text in missing}
    meanings = {}
    for label, number in labels.items():
        is_none = label.lower() == "none"  # a count of nothing, where a program's `None` would be a gap
        if is_none or not (is_missing(label) or is_number(label)):
            meanings[label] = number if is_kept or number in settled or (is_none and number == 0) else np.nan
    return meanings


def read_stata(path: Path, name: str, entry: DatasetEntry) -> Table:
    try:
        with warnings.catch_warnings(action="ignore"):
            frame = pd.read_stata(path)
            labelled = list(frame.select_dtypes("category"))
            numbers = pd.read_stata(path, convert_categoricals=False, convert_dates=False) if labelled else frame
            table = table_of(frame, name, target=entry.target)
    except (ValueError, OverflowError, struct.error) as error:
        reason = " ".join(str(error).split())[:200]
        raise UserError(f"cannot read the Stata file {name}: {reason} Save it as CSV, or use a `loader`.") from None
    table.lines = range(1, len(table) + 1)
    for column in labelled:
        is_kept = name_key(column) in map(name_key, entry.keep)
        table.value_labels[column] = _meanings(_labels(frame[column], numbers[column]), is_kept, entry.missing)
        if any(is_number(str(value)) for value in frame[column].cat.categories):
            table.categorical.discard(column)  # a count or an age with a few labels is still a measurement
    return table

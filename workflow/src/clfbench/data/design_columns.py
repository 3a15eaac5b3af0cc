"""The columns that shape the splits: `group`, `fold` and `time`."""

import numpy as np
import pandas as pd

from clfbench.arrays import Array
from clfbench.errors import UserError
from clfbench.formatting import counted
from clfbench.readers.columns import Words, first_row, read_words
from clfbench.readers.numbers import parse_number
from clfbench.readers.table import Table


def read_complete(table: Table, name: str, key: str) -> Words:
    words = read_words(table, name)
    if (empty := words.codes < 0).any():
        raise UserError(
            f"{table.locate(int(empty.argmax()))}: the `{key}` column {name!r} is empty "
            f"({counted(int(empty.sum()), 'such row')}). Every row needs a value there."
        )
    return words


def read_times(table: Table, name: str) -> Array:
    """Dense ranks of numbers or ISO 8601 dates. Other dates are refused, since 01/02/2024 has two readings."""
    words = read_complete(table, name, "time")
    moments = np.array([parse_number(value, table.decimal or ".") for value in words.values])
    if np.isnan(moments).mean() > 0.5:
        moments = pd.to_datetime(words.values, format="ISO8601", utc=True, errors="coerce").tz_localize(None).to_numpy()
    if (unread := np.isnan(moments)).any():
        value = words.values[unread.argmax()]
        raise UserError(
            f"{table.locate(first_row(words, value))}: cannot order {value[:60]!r} in the `time` column {name!r}. "
            "Use either numbers or dates such as 2024-03-31 or 2024-03-31 14:30."
        )
    ranks: Array = np.unique(moments, return_inverse=True)[1][words.codes]
    return ranks

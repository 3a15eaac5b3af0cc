"""Work on rows of features alike, whether they are in a DataFrame, an array or a sparse matrix."""

from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from clfbench.arrays import Array

UNKNOWN = -1


def take(features: Any, positions: Array) -> Any:
    return features.iloc[positions] if isinstance(features, pd.DataFrame) else features[positions]


def stacked(first: Any, second: Any) -> Any:
    if isinstance(first, pd.DataFrame):
        return pd.concat([first, second], ignore_index=True)
    return sparse.vstack([first, second], format="csr") if sparse.issparse(first) else np.concatenate([first, second])


def find(features: Any, among: Any, groups: Array | None) -> Array:
    """Each row's position `among` others, by its values. UNKNOWN if it is not there, or is there in several groups."""
    places: dict[Any, int] = {}
    for position, values in enumerate(_hashable_rows(among)):
        first = places.setdefault(values, position)
        if first != UNKNOWN and groups is not None and groups[first] != groups[position]:
            places[values] = UNKNOWN
    return np.array([places.get(values, UNKNOWN) for values in _hashable_rows(features)])


def _hashable_rows(features: Any) -> list[Any]:
    if not sparse.issparse(features):
        return list(pd.util.hash_pandas_object(pd.DataFrame(features), index=False))
    matrix = features.tocsr().sorted_indices()
    return [(*matrix.indices[start:end], matrix.data[start:end].tobytes()) for start, end in pairwise(matrix.indptr)]

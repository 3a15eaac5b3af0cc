"""DataFrames, arrays and sparse matrices as tables."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from clfbench.errors import UserError
from clfbench.readers.limits import check_size, check_width
from clfbench.readers.table import Cells, Table, name_columns


def _cells(column: pd.Series) -> Cells:
    """What is neither a number, a boolean nor a list becomes text, which is then read as a file's text is."""
    if isinstance(column.dtype, pd.CategoricalDtype | pd.SparseDtype):
        column = pd.Series(np.asarray(column, object if isinstance(column.dtype, pd.CategoricalDtype) else None))
    if column.dtype.kind == "m":
        column = column.dt.total_seconds()
    content = pd.api.types.infer_dtype(column)
    if content in ("floating", "mixed-integer-float", "decimal"):
        return pa.chunked_array([column.to_numpy(float, na_value=np.nan)])
    if content == "boolean" or column.dtype.kind in "iu":
        return pa.chunked_array(pa.array(column, from_pandas=True))
    if content in ("mixed", "unknown-array") and any(map(pd.api.types.is_list_like, column)):
        return pa.chunked_array([pa.nulls(len(column), pa.list_(pa.null()))])  # refused if the study uses it
    return pa.chunked_array(pa.array(column.astype("str"))).cast(pa.string())


def unnamed_columns(count: int) -> list[str]:
    return [f"x{place}" for place in range(count)]


def table_of(data: Any, name: str, labels: pd.Series | None = None, target: str | None = None) -> Table:
    """`labels` become the last column, and the default target. An array's columns are x0, x1 and so on."""
    from scipy import sparse

    if isinstance(data, list | tuple) and any(map(np.ma.isMaskedArray, data)):
        data = np.ma.array(data)
    # pandas makes missing values of a masked array's masked ones, which `asarray` would uncover.
    if not isinstance(data, pd.DataFrame | np.ma.MaskedArray) and not sparse.issparse(data):
        data = np.asarray(data, object if isinstance(data, list) else None)
    if data.ndim != 2:
        raise UserError(f"{name} must have rows and columns, but its shape is {data.shape}. Reshape it.")
    rows, width = data.shape
    check_width(width, name)
    table = Table(name, {}, range(rows), "row")
    names = [str(key) for key in data.columns] if isinstance(data, pd.DataFrame) else unnamed_columns(width)
    columns: list[Any]
    if sparse.issparse(data):
        table.sparse, columns = sparse.csc_array(data, dtype=float, copy=True), list(range(width))
        table.sparse.sum_duplicates()
    else:
        frame = pd.DataFrame(data, copy=False)
        places = [i for i, dtype in enumerate(frame.dtypes) if getattr(dtype, "fill_value", None) == 0]
        check_size(rows, width - len(places), name)
        columns = [column for _, column in frame.items()]
        if places:
            table.sparse = sparse.csc_array(frame.iloc[:, places].sparse.to_coo(), dtype=float)
        for number, place in enumerate(places):
            columns[place] = number
        index = [key for key in frame.index.names if key is not None and str(key) not in names]
        table.ignored = list(map(str, index))  # no features, but `group`, `time` and `id` can name them
        names += table.ignored
        columns += [pd.Series(frame.index.get_level_values(key)) for key in index]
    if labels is not None:
        names, columns = [*names, str(labels.name)], [*columns, labels]
    for key, column in name_columns(names, columns, target, table.notes).items():
        table.columns[key] = column if isinstance(column, int) else _cells(column)
        if isinstance(getattr(column, "dtype", None), pd.CategoricalDtype):
            table.categorical.add(key)
    table.target = None if labels is None else list(table.columns)[-1]
    return table

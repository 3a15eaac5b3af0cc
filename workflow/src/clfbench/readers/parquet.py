"""Parquet files."""

from pathlib import Path

import pyarrow as pa

from clfbench.readers.limits import check_cells
from clfbench.readers.table import Table, name_columns
from clfbench.study.datasets import DatasetEntry


def read_parquet(path: Path, name: str, entry: DatasetEntry) -> Table:
    import pyarrow.parquet as pq

    with pq.ParquetFile(path, pre_buffer=False) as file:
        check_cells(file.metadata.num_rows, file.metadata.num_columns, name)
        stored = file.read(use_threads=False)
    notes: list[str] = []
    columns = name_columns(stored.column_names, stored.columns, entry.target, notes)
    categorical = {column for column, cells in columns.items() if pa.types.is_dictionary(cells.type)}
    return Table(
        name,
        columns | {column: columns[column].cast(columns[column].type.value_type) for column in categorical},
        lambda row: f"{name}, row {row + 1}",
        decimal=entry.decimal,
        categorical=categorical,
        ignored=[column for column in columns if column.startswith("__index_level_")],  # pandas' row index
        notes=notes,
    )

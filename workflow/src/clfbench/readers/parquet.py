"""Parquet files."""

from pathlib import Path

import pyarrow as pa

from clfbench.readers.limits import check_size, check_unpacked_size
from clfbench.readers.table import Table, name_columns
from clfbench.study.datasets import DatasetEntry


def read_parquet(path: Path, name: str, entry: DatasetEntry) -> Table:
    import pyarrow.parquet as pq

    about, size = pq.read_metadata(path), path.stat().st_size
    groups = [about.row_group(index) for index in range(about.num_row_groups)]
    # A cell that holds a list counts once for each of its values.
    values = sum(group.column(index).num_values for group in groups for index in range(about.num_columns))
    check_size(about.num_rows, values // max(about.num_rows, 1), name, size)
    check_unpacked_size(sum(group.total_byte_size for group in groups), size, name)
    schema = about.schema.to_arrow_schema()
    # Read as a dictionary, a long text takes memory once, however many rows repeat it.
    with pq.ParquetFile(path, pre_buffer=False, read_dictionary=range(about.num_columns)) as file:
        stored = file.read(use_threads=False)
    table = Table(name, {}, range(1, len(stored) + 1), "row", decimal=entry.decimal)
    table.columns = name_columns(stored.column_names, stored.columns, entry.target, table.notes)
    table.categorical = {column.name for column in schema if pa.types.is_dictionary(column.type)}
    table.ignored = [column for column in table.columns if column.startswith("__index_level_")]  # pandas' row index
    return table

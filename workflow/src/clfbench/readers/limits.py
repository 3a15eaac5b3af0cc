"""Sizes past which input is refused. All lie far above real use."""

from clfbench.errors import UserError

MAX_CLASSES = 1000
MAX_FOLDS = 1000
MAX_SUBGROUPS = 200  # levels of one column
MAX_COLUMNS = 5_000_000
MAX_CELLS = 2_000_000_000
MAX_BYTES = 20 * 10**9  # of a download, and of an unpacked file
MAX_EXPANSION = 500  # unpacked over packed size
ALWAYS_UNPACKED_BYTES = 250 * 10**6  # below this, any expansion is harmless
ALWAYS_READ_BYTES = 10**9  # reading a table may always take this much memory
_BYTES_PER_CELL, _BYTES_PER_ROW = 24, 120  # while a table is read and checked


def check_unpacked_size(unpacked: int, packed: int, name: str) -> None:
    limit = min(MAX_BYTES, max(ALWAYS_UNPACKED_BYTES, MAX_EXPANSION * packed))
    if unpacked > limit:
        raise UserError(
            f"{name} unpacks to more than {limit / 1e6:,.0f} MB, the limit for a file of its size. "
            "If it is sound, unpack it yourself and name the result in `path`."
        )


def check_size(rows: int, columns: int, name: str, stored_bytes: int | None = None) -> None:
    """Refuse a dense table that is too large, or far larger than the `stored_bytes` that declare it."""
    found = f"{name} has {rows:,} rows of {columns:,} columns"
    if rows * columns > MAX_CELLS:
        raise UserError(f"{found}, and the limit is {MAX_CELLS:,} cells. Use a sample of the rows or fewer columns.")
    needed = rows * (_BYTES_PER_ROW + _BYTES_PER_CELL * columns)
    if stored_bytes is not None and needed > (limit := max(ALWAYS_READ_BYTES, MAX_EXPANSION * stored_bytes)):
        raise UserError(
            f"{found}, which need about {needed / 1e9:,.1f} GB as a dense table. The limit for data stored in "
            f"{stored_bytes / 1e6:,.1f} MB is {limit / 1e9:,.1f} GB. Use a sample, or read it with a `loader`: "
            "a sparse matrix of numbers stays sparse."
        )


def check_width(columns: int, name: str) -> None:
    if columns > MAX_COLUMNS:
        raise UserError(f"{name} has {columns:,} columns, and the limit is {MAX_COLUMNS:,}. Use fewer features.")

"""Sizes past which input is refused. All lie far above real use."""

from clfbench.errors import UserError

MAX_CLASSES = 1000
MAX_FOLDS = 1000
MAX_CELLS = 2_000_000_000
MAX_BYTES = 20 * 10**9  # of a download, and of an unpacked file
MAX_EXPANSION = 500  # unpacked over packed size
ALWAYS_UNPACKED_BYTES = 250 * 10**6  # below this, any expansion is harmless


def check_unpacked_size(unpacked: int, packed: int, name: str) -> None:
    limit = min(MAX_BYTES, max(ALWAYS_UNPACKED_BYTES, MAX_EXPANSION * packed))
    if unpacked > limit:
        raise UserError(
            f"{name} unpacks to more than {limit / 1e6:,.0f} MB, the limit for a file of its size. "
            "If it is sound, unpack it yourself and name the result in `path`."
        )


def check_cells(rows: int, columns: int, name: str) -> None:
    if rows * columns > MAX_CELLS:
        raise UserError(
            f"{name} has {rows:,} rows of {columns:,} columns, and the limit is {MAX_CELLS:,} cells. "
            "Use a sample of the rows or fewer columns."
        )

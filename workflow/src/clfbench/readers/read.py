"""One file, of any format, as a table. The content decides the format, whatever the file is called."""

import lzma
import tarfile
import zipfile
import zlib
from pathlib import Path

import pyarrow as pa

from clfbench.errors import UserError
from clfbench.readers.arff import is_arff, read_arff
from clfbench.readers.delimited import read_delimited
from clfbench.readers.limits import check_cells
from clfbench.readers.parquet import read_parquet
from clfbench.readers.table import Table
from clfbench.readers.unpack import ZIP_START, first_bytes, unpack
from clfbench.readers.workbook import read_workbook
from clfbench.study.datasets import DatasetEntry

_BINARY_READERS = {b"PAR1": read_parquet, ZIP_START: read_workbook}
_OLD_WORKBOOK_START = b"\xd0\xcf\x11\xe0"
_DAMAGE = (
    OSError, EOFError, NotImplementedError, lzma.LZMAError, zlib.error, tarfile.TarError, zipfile.BadZipFile,
    pa.ArrowInvalid,
)  # fmt: skip


def _read(path: Path, name: str, entry: DatasetEntry) -> Table:
    start = first_bytes(path)[:4]
    if start == _OLD_WORKBOOK_START:
        raise UserError(f"{name} is an old or password-protected Excel file. Save it as .xlsx or CSV.")
    reader = _BINARY_READERS.get(start) or (read_arff if is_arff(path, entry.encoding) else read_delimited)
    return reader(path, name, entry)


def read_table(path: Path, name: str, entry: DatasetEntry, scratch: Path) -> Table:
    """`name` is the file's name in messages. `scratch` must last as long as the table is used."""
    try:
        table = _read(unpack(path, name, entry.member, scratch), name, entry)
    except UnicodeError:
        raise UserError(
            f"{name} is not {entry.encoding} text. Save it as UTF-8, or set `encoding`: "
            "`cp1252` for a Western Windows file, `utf-16` for Excel's Unicode text."
        ) from None
    except _DAMAGE as error:
        reason = getattr(error, "strerror", None) or error
        raise UserError(f"cannot read {name}: {reason}. Check that the file is whole and readable.") from None
    if not len(table):
        raise UserError(f"{name} has no data rows.")
    check_cells(len(table), len(table.columns), name)
    return table

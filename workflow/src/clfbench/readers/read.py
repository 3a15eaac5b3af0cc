"""One file, of any format, as a table. The content decides the format, whatever the file is called."""

import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import pyarrow as pa

from clfbench.errors import UserError
from clfbench.readers.arff import is_arff, read_arff
from clfbench.readers.delimited import read_delimited
from clfbench.readers.limits import check_size
from clfbench.readers.parquet import read_parquet
from clfbench.readers.stata import read_stata
from clfbench.readers.svmlight import is_svmlight, read_svmlight
from clfbench.readers.table import OwnHeader, Table
from clfbench.readers.unpack import ZIP_START, first_bytes, other_format, unpack
from clfbench.readers.workbook import read_workbook
from clfbench.study.datasets import DatasetEntry

_STATA_START = re.compile(rb"<stata_dta>|[\x69-\x73][\x01\x02]\x01")
_OTHER_FORMATS = {
    b"$FL2": "an SPSS file",
    b"$FL3": "an SPSS file",
    b"\xd0\xcf\x11\xe0": "an old (.xls) or password-protected Excel file",
    b"\x93NUMPY": "a NumPy .npy file",
    b"\x89HDF": "an HDF5 file",
    b"MATLAB 5.0": "a MATLAB file",
    b"MATLAB 7.3": "a MATLAB file",
    b'{"': "a JSON file",
    b'[{"': "a JSON file",
    b"ARROW1": "a Feather file",
    b"X\n\0\0": "an R data file",
    b"RDX3\n": "an R data file",
    b"\x80\x04\x95": "a Python pickle",
    b"\x80\x05\x95": "a Python pickle",
}
_DAMAGE = (
    OSError, EOFError, NotImplementedError, lzma.LZMAError, zlib.error, tarfile.TarError, zipfile.BadZipFile,
    pa.ArrowInvalid,
)  # fmt: skip


def _read(path: Path, name: str, entry: DatasetEntry, own_header: OwnHeader) -> Table:
    start = first_bytes(path)
    for magic, what in _OTHER_FORMATS.items():
        if start.startswith(magic):
            raise other_format(name, what)
    if start.startswith(b"PAR1"):
        return read_parquet(path, name, entry)
    if start.startswith(ZIP_START):
        return read_workbook(path, name, entry, own_header)
    if _STATA_START.match(start):
        return read_stata(path, name, entry)
    if is_arff(path, entry.encoding):
        return read_arff(path, name, entry)
    if is_svmlight(path, entry):
        return read_svmlight(path, name, entry)
    return read_delimited(path, name, entry, own_header)


def read_table(path: Path, name: str, entry: DatasetEntry, scratch: Path, own_header: OwnHeader = None) -> Table:
    """Read one file. `name` is what messages call it. A packed file is first unpacked into `scratch`."""
    try:
        table = _read(unpack(path, name, entry.member, scratch), name, entry, own_header)
    except UnicodeError:
        raise UserError(
            f"{name} is not {entry.encoding} text. Save it as UTF-8, or set `encoding: cp1252` for a Western Windows "
            "file or `encoding: utf-16` for Excel's Unicode text. If it is not text at all, read it with a `loader`."
        ) from None
    except _DAMAGE as error:
        reason = getattr(error, "strerror", None) or error
        raise UserError(f"cannot read {name}: {reason}. Check that the file is whole and readable.") from None
    if not len(table):
        raise UserError(f"{name} has no data rows.")
    if table.sparse is None:
        check_size(len(table), len(table.columns), name)
    return table


def read_further_table(path: Path, entry: DatasetEntry, scratch: Path, own_header: Sequence[str]) -> Table:
    """Read a file such as a test file, with the keys of the entry's own file, whose `Table.header` is given.

    `skip` applies only if the file cannot be read otherwise, since those lines may hold data here.
    """
    if entry.skip:
        with suppress(UserError):
            return read_table(path, path.name, entry.model_copy(update={"skip": None}), scratch, own_header)
    return read_table(path, path.name, entry, scratch, own_header)

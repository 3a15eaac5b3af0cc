"""Compressed files and archives, known by their first bytes. No name inside an archive becomes a path."""

import bz2
import gzip
import lzma
import os
import tarfile
import zipfile
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import Any

import pyarrow as pa

from clfbench.errors import UserError, quoted, suggest
from clfbench.readers.limits import check_unpacked_size

_DECOMPRESSORS: dict[bytes, Callable[[Path], Any]] = {
    b"\x1f\x8b": gzip.open,
    **{b"BZh%d1AY" % level: bz2.open for level in range(1, 10)},
    b"\xfd7zXZ": lzma.open,
    b"\x28\xb5\x2f\xfd": lambda path: pa.input_stream(path, compression="zstd"),
}
ZIP_START = b"PK\x03\x04"
_MOST_LAYERS = 4


def first_bytes(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(512)


def other_format(name: str, what: str) -> UserError:
    return UserError(
        f"{name} is {what}, which clfbench does not read. Save it as CSV, or name a Python function that reads it in "
        "`loader`."
    )


def _choose_member(members: list[str], wanted: str | None, name: str) -> str:
    members = [member for member in members if not PurePosixPath(member).name.startswith(".")]
    if wanted is None:
        if len(members) != 1:
            raise UserError(f"{name} holds {quoted(members) or 'no file'}. Name the one to read with `member`.")
        return members[0]
    matches = [member for member in members if member == wanted] or [
        member for member in members if member.endswith(f"/{wanted}")
    ]
    if len(matches) != 1:
        raise UserError(f"`member` names {wanted!r}, which is not one file in {name}. {suggest(wanted, members)}")
    return matches[0]


def unpack(path: Path, name: str, member: str | None, scratch: Path) -> Path:
    """The data file itself: `path`, or a new file in `scratch`."""
    packed = path.stat().st_size

    def extract(source: Any, declared_size: int = 0) -> Path:
        check_unpacked_size(declared_size, packed, name)
        target = scratch / os.urandom(8).hex()
        with source, target.open("wb") as file:
            while block := source.read(1 << 20):
                file.write(block)
                check_unpacked_size(file.tell(), packed, name)
        return target

    for _ in range(_MOST_LAYERS):
        start = first_bytes(path)
        if opener := next((opener for magic, opener in _DECOMPRESSORS.items() if start.startswith(magic)), None):
            path = extract(opener(path))
        elif start.startswith(ZIP_START):
            with zipfile.ZipFile(path) as archive:
                sizes = {info.filename: info.file_size for info in archive.infolist() if not info.is_dir()}
                if "xl/workbook.xml" in sizes:
                    check_unpacked_size(sum(sizes.values()), packed, name)
                    break
                if sizes and all(file.endswith(".npy") for file in sizes):
                    raise other_format(name, "a NumPy or SciPy .npz file")
                if "content.xml" in sizes:
                    raise other_format(name, "an OpenDocument file")
                chosen, member = _choose_member(list(sizes), member, name), None
                if archive.getinfo(chosen).flag_bits & 1:
                    raise UserError(f"{name} is encrypted. Unpack it yourself and name the result in `path`.")
                path = extract(archive.open(chosen), sizes[chosen])
        elif start[257:263] in (b"ustar\0", b"ustar "):
            with tarfile.open(path, "r:") as tar:
                files = {info.name: info for info in tar if info.isfile()}
                chosen, member = _choose_member(list(files), member, name), None
                path = extract(tar.extractfile(files[chosen]), files[chosen].size)
        else:
            break
    else:
        raise UserError(f"{name} is packed more than {_MOST_LAYERS - 1} times over. Unpack it yourself.")
    if member is not None:
        raise UserError(f"`member` is set, but {name} is not a zip or tar archive. Remove `member`.")
    return path

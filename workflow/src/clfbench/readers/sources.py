"""From an entry's source to the tables of its files."""

import hashlib
from dataclasses import dataclass, replace
from pathlib import Path

from clfbench.errors import UserError, suggest
from clfbench.files import sha256
from clfbench.formatting import counted
from clfbench.readers.builtin import builtin_file, read_builtin
from clfbench.readers.download import download
from clfbench.readers.openml import fetch_openml
from clfbench.readers.read import read_table
from clfbench.readers.table import Table, stack, tidy
from clfbench.study.datasets import DatasetEntry, without_credentials
from clfbench.study.patterns import matching_files


@dataclass(frozen=True)
class Source:
    table: Table  # the rows of all files: one training file and then its test file, or all test files first
    description: str
    sha256: str
    train_sizes: tuple[int, ...] = ()  # rows of each file, where the entry has `test`
    test_sizes: tuple[int, ...] = ()

    @property
    def is_partitioned(self) -> bool:
        """Whether several pairs of files hold the same rows, split in different ways."""
        return len(self.test_sizes) > 1


def _files(pattern: str, key: str, folder: Path) -> list[Path]:
    if files := matching_files(pattern, folder):
        return files
    path = folder / Path(pattern).expanduser()
    siblings = sorted(file.name for file in path.parent.glob("*") if file.is_file())
    hint = suggest(path.name, siblings) if siblings else "Paths are relative to the study file."
    raise UserError(f"`{key}` names {pattern!r}, but there is no such file. {hint}")


def _read_local(entry: DatasetEntry, pattern: str, folder: Path, scratch: Path) -> Source:
    train = _files(pattern, "path", folder)
    test = _files(entry.test, "test", folder) if entry.test else []
    if len(train) != max(len(test), 1):
        raise UserError(
            f"`path` matches {counted(len(train), 'file')} and `test` {len(test)}. "
            "Each training file needs one test file."
        )
    if both := {file.resolve() for file in train} & {file.resolve() for file in test}:
        raise UserError(f"both `path` and `test` name {min(both).name}. Training and test files must differ.")
    files = test + train if len(test) > 1 else train + test
    tables = {file: read_table(file, file.name, entry, scratch) for file in files}
    digests = [sha256(file) for file in files]
    digest = hashlib.sha256(" ".join(digests).encode()).hexdigest() if test else digests[0]
    if entry.sha256 and digest != entry.sha256.lower():
        raise UserError(
            f"the sha256 of {pattern} is {digest}, not {entry.sha256}. Restore the file or update `sha256`."
        )
    sizes = [tuple(len(tables[file]) for file in side) for side in (train, test)]
    return Source(stack(list(tables.values())), f"{pattern} and {entry.test}" if test else pattern, digest, *sizes)


def read_source(entry: DatasetEntry, folder: Path, downloads: Path, scratch: Path) -> Source:
    if entry.builtin:
        return Source(
            read_builtin(entry.builtin), f"scikit-learn's {entry.builtin}", sha256(builtin_file(entry.builtin))
        )
    if entry.openml:
        path, target, ignored = fetch_openml(entry.openml, downloads)
        table = read_table(path, f"OpenML data set {entry.openml}", entry, scratch)
        table = replace(table, target=target, ignored=list(map(tidy, ignored)))
        return Source(table, table.name, sha256(path))
    if entry.url and entry.sha256:
        address, digest = without_credentials(entry.url), entry.sha256.lower()
        name = entry.member or address.rstrip("/").rpartition("/")[2]
        source = Source(
            read_table(download(entry.url, downloads / digest, digest), name, entry, scratch), address, digest
        )
    else:
        source = _read_local(entry, str(entry.path), folder, scratch)
    return replace(source, description=f"{entry.member} in {source.description}") if entry.member else source

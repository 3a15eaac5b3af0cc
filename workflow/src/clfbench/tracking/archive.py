"""One zip file from which a run's figures and report regenerate."""

import os
import re
import shutil
import sys
from collections.abc import Callable, Iterator, Mapping
from itertools import takewhile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from clfbench.errors import UserError, naming
from clfbench.files import replacing, sha256
from clfbench.results import paths
from clfbench.results.folder import STUDY_MARKER, written_files
from clfbench.results.records import Record, read_versioned
from clfbench.results.stored_study import GIVEN, is_as_recorded, missing_files, stored_files, stored_study
from clfbench.results.watched import fingerprint
from clfbench.study.location import DEFAULT_OUTPUT
from clfbench.study.patterns import matching_files
from clfbench.study.schema import Study
from clfbench.tracking.inputs import archived
from clfbench.tracking.requirements import requirements

# Zip files hold local times, and Snakemake refuses inputs that another time zone has put in the future.
DATE = (2000, 1, 1, 0, 0, 0)
RUN_AGAIN = "Run `clfbench run`, then export."
README = """\
{title}

Run {number} of a clfbench study. The report is results/report.html, and results/report.pdf.

    pip install -r requirements.txt    # and the release of clfbench that it names
    clfbench run                       # figures, tables and report from the stored predictions; trains nothing
    clfbench verify                    # trains afresh in a scratch folder and compares; needs the data

{data}
"""


class _Places:
    """Where the user's files go in the archive. Those from outside the study's folder go under `outside/`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._outside: dict[Path, Path] = {}

    def of(self, pattern: str, match: str | Path | None = None) -> str:
        """The new form of a path or pattern in the study, or of one file that it matches."""
        named, full = (
            Path(os.path.normpath(self.folder / Path(it).expanduser())) for it in (pattern, match or pattern)
        )
        if named.is_relative_to(self.folder):
            return full.relative_to(self.folder).as_posix()
        base = Path(*takewhile(lambda part: not re.search(r"[*?[{]", part), named.parent.parts))
        place = self._outside.setdefault(base, Path("outside", str(len(self._outside) + 1)))
        return (place / full.relative_to(base)).as_posix()


def export(folder: Path, record: Record, archive: Path, with_data: bool) -> None:
    """`record` is the study's last."""
    if archive.exists() or archive.is_symlink():
        raise UserError(f"{archive} already exists. Move it away, or name another file with --out.")
    manifest = record.manifest
    study, places = stored_study(manifest, record.results), _Places(folder)
    members: dict[str, Path | str] = {
        "README.txt": README.format(
            title=study.title,
            number=record.number,
            data="The data files are included." if with_data else "The data files are not included.",
        ),
        "config.yaml": archived(study, folder, places.of),
        "requirements.txt": requirements(manifest["packages"]),
        f"{DEFAULT_OUTPUT}/{STUDY_MARKER}": "",
    }
    members |= {f"{DEFAULT_OUTPUT}/{file}": record.results / file for file in _results(study, record)}
    members |= dict(_own_files(manifest, folder, places, with_data))

    patterns = {study.report.style: study.report.style} | (study.outside_predictions() if with_data else {})
    for name, checksum in manifest["files"].items():
        if name in patterns:
            file = _unchanged(name, folder / Path(name).expanduser(), checksum, sha256)
            members[places.of(patterns[name], file)] = file
    if with_data:
        members |= dict(_data_files(study, folder, record, places))
    _write(archive, members)


def _results(study: Study, record: Record) -> list[Path]:
    """Paths within the results folder."""
    results, manifest = record.results, record.manifest
    tables = [paths.TABLE.format(table=name) for name in paths.TABLE_NAMES]
    patterns = (paths.MANIFEST, *GIVEN, *tables, paths.HTML, paths.PDF)
    if missing := missing_files(study, results, *patterns):
        raise UserError(f"the results lack {missing}. {RUN_AGAIN}")
    is_superseded = study.train and read_versioned(results / paths.MANIFEST)["study"] != manifest["study"]
    if is_superseded or not is_as_recorded(manifest, results):
        raise UserError(f"a run after run {record.number} changed the results, and did not finish. {RUN_AGAIN}")
    further_tables = [Path(name) for name in written_files(results) if name.startswith("tables/")]
    recorded = [file.relative_to(results) for file in sorted(record.folder.glob("*.*"))]
    return [*stored_files(study, *patterns), *further_tables, *recorded]


def _own_files(
    manifest: Mapping[str, Any], folder: Path, places: _Places, with_data: bool
) -> Iterator[tuple[str, Path]]:
    """The user's modules and, with the data, the other files that those opened."""
    if "watched" not in manifest:  # format version 1 has only the modules' names
        for module, checksum in manifest["modules"].items():
            file = _unchanged(f"the module {module}", _find_module(module, folder), checksum, sha256)
            yield _place_of_module(module, file), file
    for name, about in manifest.get("watched", {}).items():
        path = Path(os.path.normpath(folder / name))
        # A hidden file, such as `.env` or `~/.netrc`, is where credentials are kept.
        is_hidden = any(part.startswith(".") and part != os.pardir for part in Path(name).parts)
        if about["module"] or (not is_hidden and (with_data or path.suffix == ".py")):
            _unchanged(
                f"the module {about['module']}" if about["module"] else name, path, about["fingerprint"], fingerprint
            )
            is_outside = about["module"] and not path.is_relative_to(folder)
            yield _place_of_module(about["module"], path) if is_outside else places.of(name), path


def _place_of_module(module: str, file: Path) -> str:
    """Beside the study file, where Python finds it."""
    return module.replace(".", "/") + ("/__init__.py" if file.name == "__init__.py" else file.suffix)


def _find_module(module: str, folder: Path) -> Path:
    stem = module.replace(".", "/")
    names = [f"{stem}.py", f"{stem}/__init__.py"]
    found = [file for depth in ("", "*/", "*/*/") for name in names for file in folder.glob(depth + name)]
    found += [file for place in sys.path for name in names if (file := Path(place, name)).is_file()]
    return found[0] if found else folder / names[0]


def _unchanged(name: str, file: Path, checksum: str, checksum_of: Callable[[Path], str]) -> Path:
    if not file.is_file() or checksum_of(file) != checksum:
        raise UserError(f"{name} has changed or gone since the last run. {RUN_AGAIN}")
    return file


def _data_files(study: Study, folder: Path, record: Record, places: _Places) -> Iterator[tuple[str, Path]]:
    """A loader's files are among those that were watched."""
    from clfbench.readers.sources import read_source  # not at the top: it brings pandas

    downloads = record.results / paths.DOWNLOADS
    for name, entry in study.datasets.items():
        if entry.loader:
            continue
        with naming(f"datasets.{name}"), TemporaryDirectory() as scratch:
            if read_source(entry, folder, downloads, Path(scratch)).sha256 != record.manifest["data"][name]["sha256"]:
                raise UserError(f"the data have changed since the last run. {RUN_AGAIN}")
        for path in entry.files.values():
            yield from ((places.of(path, file), file) for file in matching_files(path, folder))
        if entry.url or entry.openml:
            files = downloads.glob(str(entry.sha256).lower() if entry.url else f"openml-{entry.openml}[.-]*")
            yield from ((f"{DEFAULT_OUTPUT}/{paths.DOWNLOADS}/{file.name}", file) for file in files)


def _write(archive: Path, members: Mapping[str, Path | str]) -> None:
    with replacing(archive) as scratch:
        with ZipFile(scratch, "w") as zipped:
            for name, source in members.items():
                member = ZipInfo(name, DATE)
                member.compress_type, member.external_attr = ZIP_DEFLATED, 0o100644 << 16
                if isinstance(source, str):
                    zipped.writestr(member, source)
                else:
                    member.file_size = source.stat().st_size  # which decides whether it needs the 64-bit format
                    with source.open("rb") as file, zipped.open(member, "w") as packed:
                        shutil.copyfileobj(file, packed)
        archive.touch(exist_ok=False)  # another program may have taken the name meanwhile

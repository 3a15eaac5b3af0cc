"""One zip file from which a run's figures and report regenerate."""

import os
import re
import shutil
from collections.abc import Iterator, Mapping
from itertools import takewhile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from clfbench.errors import UserError, naming
from clfbench.files import replacing, sha256
from clfbench.results import paths
from clfbench.results.folder import STUDY_MARKER
from clfbench.study.patterns import matching_files
from clfbench.study.schema import Study
from clfbench.tracking.given import GIVEN, missing_files, stored_checksum, stored_files, table_files
from clfbench.tracking.inputs import outside_predictions, relocated
from clfbench.tracking.manifest import read_versioned
from clfbench.tracking.record import Record
from clfbench.tracking.requirements import requirements
from clfbench.tracking.sources import sources_of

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
    study, places = Study.model_validate(manifest["study"]), _Places(folder)
    members: dict[str, Path | str] = {
        "README.txt": README.format(
            title=study.title,
            number=record.number,
            data="The data files are included." if with_data else "The data files are not included.",
        ),
        "config.yaml": relocated(study, folder, places.of, train=False),
        "requirements.txt": requirements(manifest["packages"]),
        f"{paths.RESULTS}/{STUDY_MARKER}": "",
    }
    members |= {file.as_posix(): folder / file for file in _results(folder, record)}

    modules = sources_of(manifest["study"], folder).files
    for name, checksum in manifest["modules"].items():
        file = _unchanged(f"the module {name}", modules.get(name), checksum)
        members[name.replace(".", "/") + ("/__init__.py" if file.name == "__init__.py" else ".py")] = file
    patterns = {study.report.style: study.report.style} | (outside_predictions(study) if with_data else {})
    for name, checksum in manifest["files"].items():
        if name in patterns:
            file = _unchanged(name, next(iter(matching_files(name, folder)), None), checksum)
            members[places.of(patterns[name], file)] = file
    if with_data:
        members |= {places.of(path, file): file for path, file in _data_files(study, folder, manifest["data"])}
    _write(archive, members)


def _results(folder: Path, record: Record) -> list[Path]:
    study = record.manifest["study"]
    patterns = (paths.MANIFEST, *GIVEN, *table_files(study), paths.HTML, paths.PDF)
    if missing := missing_files(study, folder, *patterns):
        raise UserError(f"the results lack {missing}. {RUN_AGAIN}")
    is_superseded = study["train"] and read_versioned(folder / paths.MANIFEST)["study"] != study
    if is_superseded or stored_checksum(study, folder) != record.manifest["stored"]:
        raise UserError(f"a run after run {record.number} changed the results, and did not finish. {RUN_AGAIN}")
    recorded = [Path(paths.RUNS, record.folder.name, file.name) for file in sorted(record.folder.glob("*.*"))]
    return [*stored_files(study, *patterns), *recorded]


def _unchanged(name: str, file: Path | None, checksum: str) -> Path:
    if file is None or sha256(file) != checksum:
        raise UserError(f"{name} has changed or gone since the last run. {RUN_AGAIN}")
    return file


def _data_files(study: Study, folder: Path, recorded: Mapping[str, Any]) -> Iterator[tuple[str, Path]]:
    """Each with the path or pattern that names it."""
    from clfbench.readers.sources import read_source  # not at the top: it brings pandas

    for name, entry in study.datasets.items():
        with naming(f"datasets.{name}"), TemporaryDirectory() as scratch:
            if read_source(entry, folder, folder / paths.DOWNLOADS, Path(scratch)).sha256 != recorded[name]["sha256"]:
                raise UserError(f"the data have changed since the last run. {RUN_AGAIN}")
        named = [entry.path, entry.test]
        named += [f"{paths.DOWNLOADS}/{str(entry.sha256).lower()}"] if entry.url else []
        named += [f"{paths.DOWNLOADS}/openml-{entry.openml}[.-]*"] if entry.openml else []
        yield from ((path, file) for path in named if path for file in matching_files(path, folder))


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

"""`results/runs/`: one numbered folder for each run that changed results."""

import shutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from clfbench.errors import UserError
from clfbench.files import write_json
from clfbench.formatting import listing
from clfbench.results import paths
from clfbench.study.patterns import where_to_look
from clfbench.tracking.manifest import FORMAT_VERSION, read_versioned

TABLES = ("summary.csv", "tests.csv")
# The parts of a manifest that results depend on. The rest says when and where.
CAUSES = ("study", "data", "packages", "modules", "files", "stored")


@dataclass(frozen=True)
class Record:
    folder: Path

    @property
    def number(self) -> int:
        return int(self.folder.name)

    @cached_property
    def manifest(self) -> dict[str, Any]:
        return read_versioned(self.folder / "manifest.json")

    @cached_property
    def outcome(self) -> dict[str, Any]:
        return read_versioned(self.folder / "outcome.json")


def _records(study_folder: Path) -> list[Record]:
    folders = (study_folder / paths.RUNS).glob("*")
    return sorted((Record(folder) for folder in folders if folder.name.isdecimal()), key=lambda record: record.number)


def history(study_file: Path) -> list[Record]:
    """Oldest first, and never empty."""
    if study_file.is_dir():
        raise UserError(f"{study_file} is a folder. Name the study file in it.")
    if not (records := _records(study_file.parent)):
        hint = where_to_look(study_file) or "`clfbench run` records one."
        raise UserError(f"no run is recorded in {study_file.parent / paths.RUNS}. {hint}")
    return records


def numbered(records: list[Record], number: int) -> Record:
    for record in records:
        if record.number == number:
            return record
    known = listing([str(record.number) for record in reversed(records)])
    raise UserError(f"there is no run {number}. The recorded runs are {known}; `clfbench runs` lists them.")


def keep(study_folder: Path, manifest: dict[str, Any], outcome: dict[str, Any]) -> Record:
    """Record the results as they are now, unless the last record already holds them."""
    records = _records(study_folder)
    tables = [study_folder / paths.TABLES / name for name in TABLES]
    if records and _holds(records[-1], manifest, tables):
        return records[-1]
    scratch = study_folder / paths.RUNS / ".unfinished"
    shutil.rmtree(scratch, ignore_errors=True)
    write_json(scratch / "manifest.json", manifest)
    write_json(scratch / "outcome.json", {"format_version": FORMAT_VERSION, **outcome})
    # Copies, not links: saving a table from a spreadsheet must not rewrite history.
    for file in (*tables, study_folder / paths.HTML, study_folder / paths.PDF):
        shutil.copyfile(file, scratch / file.name)
    number = records[-1].number + 1 if records else 1
    return Record(scratch.rename(scratch.with_name(f"{number:04}")))


def _holds(record: Record, manifest: dict[str, Any], tables: list[Path]) -> bool:
    try:
        return all(record.manifest.get(key) == manifest[key] for key in CAUSES) and all(
            file.read_bytes() == (record.folder / file.name).read_bytes() for file in tables
        )
    except (UserError, OSError):
        return False

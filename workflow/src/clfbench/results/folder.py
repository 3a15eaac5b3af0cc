"""Owning a folder of results: one writer at a time, and only clfbench's own files are ever replaced or removed."""

import fcntl
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import IO

from clfbench.errors import UserError, quoted
from clfbench.files import read_json, write_json

# A marker says who made the folder, and holds the lock.
STUDY_MARKER = ".clfbench"
SCORES_MARKER = ".clfbench-compare"
WRITTEN = ".written"  # lists of the files whose names vary with the data

OWN_NAMES = {
    SCORES_MARKER: ("report.html", "report.pdf", "manifest.json", "tables", "figures", "paper", WRITTEN),
    STUDY_MARKER: (
        *("report.html", "report.pdf", "manifest.json", "tables", "figures", "paper", WRITTEN),
        *("data", "downloads", "splits", "predictions", "fits", "logs", "runs", ".cache"),
    ),
}


def claim(results: Path, marker: str) -> IO[str]:
    """Lock the folder until the returned file is closed. The system frees the lock however the process ends."""
    if results.exists() and not results.is_dir():
        raise UserError(f"{results} is a file, but the results need a folder there. Move or rename it.")
    if not (results / marker).exists() and (foreign := [n for n in OWN_NAMES[marker] if (results / n).exists()]):
        raise UserError(
            f"{results} holds {quoted(foreign)}, which this command did not write and would overwrite. "
            "Move them away, or use another folder."
        )
    results.mkdir(parents=True, exist_ok=True)
    lock = (results / marker).open("a")
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        lock.close()
        raise UserError(f"another run is using {results}. Wait for it to end, or stop it.") from None
    return lock


def note_written(results: Path, listing: Path, files: Iterable[Path], **about: object) -> None:
    """Record these files, and remove those that the same listing held before and that are now obsolete."""
    path = results / WRITTEN / listing
    current = sorted(str(file.relative_to(results)) for file in files)
    if path.exists():
        remove(results, set(read_json(path)["files"]).difference(current))
    write_json(path, {**about, "files": current})


def remove(results: Path, names: Iterable[str]) -> None:
    """These files under `results`, and the folders that this leaves empty."""
    for name in map(Path, names):
        if not name.is_absolute() and ".." not in name.parts:
            (results / name).unlink(missing_ok=True)
            with suppress(OSError):
                for folder in name.parents[:-1]:
                    (results / folder).rmdir()

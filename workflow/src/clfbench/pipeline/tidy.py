"""Clearing what earlier runs left in a study's results."""

import shutil
from base64 import urlsafe_b64decode
from contextlib import suppress
from pathlib import Path

from clfbench.files import PARTIAL_SUFFIX, read_json
from clfbench.results import paths
from clfbench.results.folder import WRITTEN, remove
from clfbench.study.schema import Study


def tidy(study: Study) -> None:
    """Run in the study's folder, holding the lock. Predictions are never removed: their entry may come back."""
    results = Path(paths.RESULTS)
    # Without its records, Snakemake would take whatever is there as current. A dry run recreates their folder, empty.
    if not any(Path(".snakemake", "metadata").glob("*")):
        shutil.rmtree(paths.CACHE, ignore_errors=True)
    _trust_finished_cells()
    if not any(Path(paths.RUNS).glob("[0-9]*")):
        Path(paths.RECORDED).unlink(missing_ok=True)
    for scratch in results.rglob(f".*{PARTIAL_SUFFIX}"):
        scratch.unlink(missing_ok=True)
    known = {"dataset": study.compared, "validation": list(study.validation)}
    for listing in list((results / WRITTEN).rglob("*.json")):
        written = read_json(listing)
        if any(name not in known[key] for key, name in written["names"].items()):
            remove(results, [written["output"], *written["files"], str(listing.relative_to(results))])
        elif not all((results / file).exists() for file in written["files"]):
            remove(results, [written["output"]])  # so that Snakemake runs its job again


def _trust_finished_cells() -> None:
    """Snakemake would redo a job whose end it did not see. A cell's own fingerprint says whether it is whole."""
    marks = Path(".snakemake", "incomplete")
    cell_folders = tuple(pattern.partition("{")[0].encode() for pattern in paths.CELL)
    for mark in filter(Path.is_file, list(marks.rglob("*"))):
        # A mark's name is its file's path in Base64, split over folders that begin with @ if it is long.
        with suppress(ValueError):
            if urlsafe_b64decode("".join(mark.relative_to(marks).parts).replace("@", "")).startswith(cell_folders):
                mark.unlink()

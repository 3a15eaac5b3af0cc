"""The stored files that everything else derives from, which a study with `train: false` takes as given."""

import hashlib
from collections.abc import Iterator, Mapping
from itertools import product
from pathlib import Path
from typing import Any

from clfbench.errors import UserError, suggest
from clfbench.formatting import listing
from clfbench.results import paths
from clfbench.study.classifiers import NON_FITTING_KEYS
from clfbench.study.datasets import SCORING_KEYS
from clfbench.study.schema import Study
from clfbench.tracking.changes import changed_values
from clfbench.tracking.manifest import as_recorded, read_versioned

WILDCARDS = {"dataset": "datasets", "validation": "validation", "classifier": "classifiers"}
GIVEN = (paths.FACTS, paths.SPLITS, *paths.CELL)
# Keys that may change without making the stored predictions those of another study.
FREE_KEYS = {
    "datasets": SCORING_KEYS | {"path", "test", "url"},
    "validation": {"label"},
    "classifiers": NON_FITTING_KEYS | {"predictions"},
}


def stored_files(study: Mapping[str, Any], *patterns: str) -> Iterator[Path]:
    """The paths for all of a resolved study's names, relative to its folder."""
    for pattern in patterns:
        keys = [key for key in WILDCARDS if f"{{{key}}}" in pattern]
        for names in product(*(study[WILDCARDS[key]] for key in keys)):
            yield paths.fill(pattern, **dict(zip(keys, names, strict=True)))


def table_files(study: Mapping[str, Any]) -> list[str]:
    has_audit = study.get("audit") is not None and study["train"]
    return [f"{paths.TABLES}/{name}.csv" for name in (*paths.TABLE_NAMES, *["audit", "audit_samples"] * has_audit)]


def stored_checksum(study: Mapping[str, Any], folder: Path) -> str:
    """It changes whenever a cell is trained or a data set is read differently."""
    checksum = hashlib.sha256()
    for file in sorted(stored_files(study, paths.FACTS, paths.FITS)):
        checksum.update((folder / file).read_bytes())
    return checksum.hexdigest()


def missing_files(study: Mapping[str, Any], folder: Path, *patterns: str) -> str:
    """A short list for a message; empty if all are there."""
    return listing([str(file) for file in stored_files(study, *patterns) if not (folder / file).is_file()], most=3)


def check_given(study: Study, folder: Path) -> None:
    """Refuse to report on stored predictions that are absent, or that another study made."""
    fix = "Restore the stored results, or remove `train: false` to train."
    if not (folder / paths.MANIFEST).is_file():
        raise UserError(f"`train: false` reports on stored results, but there is no {paths.MANIFEST}. {fix}")
    manifest = read_versioned(folder / paths.MANIFEST)
    # Validating fills in the keys that were added since the results were stored.
    made, asked = (as_recorded(it.publishable()) for it in (Study.model_validate(manifest["study"]), study))
    changes = list(changed_values("seed", made["seed"], asked["seed"]))
    for section, free in FREE_KEYS.items():
        for name, entry in asked[section].items():
            if name not in made[section]:
                raise UserError(
                    f"{section}.{name} has no stored predictions, and `train: false` makes none. "
                    + suggest(name, made[section])
                )
            before, after = (it | dict.fromkeys(free) for it in (made[section][name], entry))
            changes += changed_values(f"{section}.{name}", before, after)
    if changes:
        raise UserError(
            f"the stored predictions were made with other settings ({changes[0]}). "
            "Undo the change, or remove `train: false` to train."
        )
    if missing := missing_files(asked, folder, *GIVEN):
        raise UserError(f"`train: false` reports on stored results, but they lack {missing}. {fix}")
    is_checkable = not missing_files(made, folder, paths.FACTS, paths.FITS)
    if is_checkable and stored_checksum(made, folder) != manifest["stored"]:
        raise UserError(f"the stored results changed after {paths.MANIFEST} was written, as in a stopped run. {fix}")

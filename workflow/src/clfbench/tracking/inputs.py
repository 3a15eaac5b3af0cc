"""The user's files that a study names, and the same study for another folder."""

import re
from collections.abc import Callable
from itertools import product
from pathlib import Path
from typing import Any

import yaml

from clfbench.files import sha256
from clfbench.study.patterns import matching_files
from clfbench.study.schema import Study
from clfbench.tracking.given import stored_checksum
from clfbench.tracking.manifest import manifest
from clfbench.tracking.sources import sources_of


def describe(study: Study, folder: Path, data: dict[str, Any]) -> dict[str, Any]:
    """The manifest of a study whose cells are all stored."""
    resolved = study.publishable()
    sources = sources_of(resolved, folder)
    modules = {name: sha256(file) for name, file in sources.files.items()}
    named = [study.report.style, *outside_predictions(study)]
    return manifest(folder, resolved, data, sources.versions, modules) | {
        "files": {name: sha256(file) for name in named for file in matching_files(name, folder)},
        "stored": stored_checksum(resolved, folder),
    }


def outside_predictions(study: Study) -> dict[str, str]:
    """The files of predictions made elsewhere, each with the pattern that names it."""
    return {
        str(entry.predictions_file(*names)): entry.predictions
        for entry in study.classifiers.values()
        if entry.predictions
        for names in product(study.datasets, study.validation)
    }


def relocated(study: Study, folder: Path, move: Callable[[str], str], train: bool) -> str:
    """The text of a study file with each path replaced by `move(path)`. It logs nothing to MLflow."""
    content = study.model_dump(include={"title", "seed", "metric", "alpha"})
    content |= study.model_dump(exclude_defaults=True, exclude={"mlflow", "train", "validation"})
    content |= study.model_dump(include={"validation"}, exclude_none=True)
    places = [(entry, key) for entry in content["datasets"].values() for key in ("path", "test")]
    places += [(entry, "predictions") for entry in content["classifiers"].values()]
    if matching_files(study.report.style, folder):
        places.append((content.get("report", {}), "style"))
    for entry, key in places:
        if key in entry:
            entry[key] = move(entry[key])
    return yaml.dump(content | {"train": train}, Dumper=_Dumper, sort_keys=False, allow_unicode=True)


class _Dumper(yaml.SafeDumper):
    def represent_str(self, data: str) -> yaml.ScalarNode:
        """A study file reads an unquoted `1e-3` as a number, and `None` as null."""
        is_plain = re.fullmatch(r"[A-Za-z_][\w ./-]*", data) and data != "None"
        return self.represent_scalar("tag:yaml.org,2002:str", data, style=None if is_plain else '"')


_Dumper.add_representer(str, _Dumper.represent_str)

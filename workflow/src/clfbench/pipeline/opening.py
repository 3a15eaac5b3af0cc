"""Reading a study file, with every check that needs no data."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from clfbench.errors import naming
from clfbench.measures.of_study import resolve_measures
from clfbench.study.load import load_study
from clfbench.study.schema import Study


def open_study(path: Path, overrides: Mapping[str, Any] | None = None) -> Study:
    study = load_study(path, overrides)
    with naming(path):
        return resolve_measures(study)

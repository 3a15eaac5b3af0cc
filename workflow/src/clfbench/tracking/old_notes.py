"""The first release stored its notes on data and fits with secrets and local paths in them."""

from functools import partial
from pathlib import Path
from typing import Any

from clfbench.files import read_json
from clfbench.privacy.local_paths import shown_path, with_params_moved, without_paths
from clfbench.privacy.secrets import Secrets
from clfbench.privacy.settings import hidden

TUNE = ("classifiers", "", "tune")


def cleaned_notes(file: Path, secrets: Secrets, study_folder: Path) -> dict[str, Any] | None:
    """The content of a JSON file under `data/` or `fits/` as it would be stored now. None if that is how it is."""

    def clean(text: str) -> str:
        return without_paths(secrets.hide(text), study_folder)

    stored: dict[str, Any] = read_json(file)
    cleaned: dict[str, Any]
    if "source" in stored:
        cleaned = {"source": without_paths(stored["source"], study_folder)}
    else:
        cleaned = {
            "error": stored["error"] and clean(stored["error"]),
            "warnings": {clean(text): count for text, count in stored["warnings"].items()},
            "chosen": with_params_moved(hidden(stored["chosen"], TUNE), partial(shown_path, folder=study_folder), TUNE),
        }
    return None if stored | cleaned == stored else stored | cleaned

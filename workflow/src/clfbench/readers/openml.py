"""OpenML data sets. scikit-learn's `fetch_openml` has no time limit and gives no table for sparse data."""

from pathlib import Path
from typing import NamedTuple

from clfbench.errors import UserError
from clfbench.files import read_json
from clfbench.readers.download import download

API = "https://www.openml.org/api/v1/json"


class OpenmlFile(NamedTuple):
    path: Path
    target: str | None
    ignored: list[str]  # row ids, and columns that OpenML says to leave out


def fetch_openml(number: int, downloads: Path) -> OpenmlFile:
    about = download(f"{API}/data/{number}", downloads / f"openml-{number}.json", None)
    features = download(f"{API}/data/features/{number}", downloads / f"openml-{number}-features.json", None)
    try:
        description = read_json(about)["data_set_description"]
        url, md5 = description["url"], description["md5_checksum"]
        columns = read_json(features)["data_features"]["feature"]
        targets = [column["name"] for column in columns if column["is_target"] == "true"]
        ignored = [column["name"] for column in columns if "true" in (column["is_ignore"], column["is_row_identifier"])]
    except (ValueError, KeyError, TypeError):
        about.unlink(missing_ok=True)
        features.unlink(missing_ok=True)
        raise UserError(f"OpenML's answer does not describe data set {number}. Check the id, or try later.") from None
    path = download(url, downloads / f"openml-{number}.arff", md5, "md5")
    return OpenmlFile(path, targets[0] if len(targets) == 1 else None, ignored + targets)

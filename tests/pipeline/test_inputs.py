import pytest

from clfbench.errors import UserError
from clfbench.pipeline.run import Run
from clfbench.tracking.sources import sources_of
from studies import Folder


def test_a_users_code_is_followed_through_packages_stars_and_added_paths(tmp_path):
    files = {
        "models/__init__.py": "",
        "models/net.py": "from . import layers\nfrom parts import *\nimport far, json, yaml",
        "models/layers.py": "",
        "models/unused.py": "",
        "parts/__init__.py": "__all__ = ['one']",
        "parts/one.py": "",
        "lib/far.py": "",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    sources = sources_of({"class": "models.net.Net", "params": {"inner": {"class": "__main__.Other"}}}, tmp_path)
    assert {str(file.relative_to(tmp_path)) for file in sources.files.values()} == files.keys() - {"models/unused.py"}
    assert list(sources.versions) == ["pyyaml"]


def test_a_users_file_where_results_would_replace_it_is_refused(tmp_path):
    folder = Folder.small(tmp_path)
    folder.study["classifiers"]["cnn"] = {"predictions": "results/predictions/{dataset}/{validation}/cnn.parquet"}
    folder.write()
    with pytest.raises(UserError, match="where clfbench replaces files"):
        Run.open(tmp_path / "config.yaml")

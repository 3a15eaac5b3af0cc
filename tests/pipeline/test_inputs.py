import pytest

from clfbench.errors import UserError
from clfbench.pipeline.opening import open_study
from studies import Folder


def test_a_users_file_where_results_would_replace_it_is_refused(tmp_path):
    folder = Folder.small(tmp_path)
    folder.study["classifiers"]["cnn"] = {"predictions": "results/predictions/{dataset}/{validation}/cnn.parquet"}
    folder.write()
    with pytest.raises(UserError, match="where clfbench replaces files"):
        open_study(tmp_path / "config.yaml")


@pytest.mark.parametrize("output", [".", ".."])
def test_results_need_a_folder_of_their_own(tmp_path, output):
    Folder.small(tmp_path, output=output).write()
    with pytest.raises(UserError, match="a folder for the results alone"):
        open_study(tmp_path / "config.yaml")

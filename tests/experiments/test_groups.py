"""A run on a few large groups that are people: their names, and a learning curve that cannot meet its sizes."""

from zipfile import ZipFile

import numpy as np
import pytest

from studies import LDA, Folder, clfbench, table


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = Folder.small(
        tmp_path_factory.mktemp("groups"),
        datasets={"d": {"path": "data.csv", "target": "outcome", "group": "mrn", "subgroups": ["sex"]}},
        classifiers={"lda": LDA, "aimed": LDA | {"threshold": {"recall": 0.8}}},
        validation={"cv": {"method": "leave_one_out", "train_size": [0.1, 0.2, 0.6]}},
    )
    rows = np.arange(120)
    frame = table(120).assign(mrn=[f"MRN7700{row // 30}" for row in rows], sex=np.array(["f", "m"])[rows % 2])
    frame.to_csv(folder.path / "data.csv", index=False)
    done = folder.run(status=1)
    folder.printed = " ".join((done.stdout + done.stderr).split())
    return folder


def test_the_sizes_that_were_used_are_told(folder):
    used = "on average 30 (33%) and 60 (67%) of 90 training rows"
    methods = " ".join((folder.results / "paper/methods.md").read_text().split())
    assert used in methods
    assert "10%" not in methods
    assert f"asks for 10%, 20% and 60%, but the learning curve has {used}" in folder.printed
    [curve] = folder.results.glob("paper/**/*learning_curve.md")
    assert [
        cell.strip() for cell in next(it for it in curve.read_text().splitlines() if "|" in it).split("|")[2:-1]
    ] == ["30", "60", "90"]


def test_a_size_of_one_group_costs_only_its_own_point(folder):
    assert "the training rows are all of one group" in folder.printed
    assert set(folder.table("learning_curve").query("classifier == 'aimed'").train_size) == {0.6, 1}


def test_an_archive_says_which_names_it_holds_and_holds_no_others(folder):
    printed = clfbench("export", "--out", "a.zip", cwd=folder.path).stdout
    assert "mrn ('group 1', 'group 2', 'group 3' and 1 more); sex ('f', 'm')" in printed
    with ZipFile(folder.path / "a.zip") as zipped:
        assert not [name for name in zipped.namelist() if b"MRN77" in zipped.read(name)]
    assert not [file for file in folder.results.glob("paper/**/*.*") if b"MRN77" in file.read_bytes()]

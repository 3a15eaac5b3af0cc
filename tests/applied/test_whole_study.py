"""An applied study through the real commands, from the run to an archive and a model that loads without clfbench."""

import json
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader

import clfbench as library
from applied.clinic import CV, GIVEN, LOGISTIC, visits
from clfbench.errors import UserError
from studies import Folder, clfbench

COUNTING = """
import os
from sklearn.naive_bayes import GaussianNB

class Bayes(GaussianNB):
    def fit(self, features, labels):
        os.write(os.open("fits.count", os.O_CREAT | os.O_WRONLY | os.O_APPEND), f"{len(labels)}\\n".encode())
        return super().fit(features, labels)
"""
WITHOUT_CLFBENCH = """
import sys
sys.modules["clfbench"] = None
import joblib, pandas
print(*joblib.load("model.joblib").predict(pandas.read_csv("oslo.csv")))
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("applied")
    files = {"clinic": visits(240), "oslo": visits(100, 1, ["oslo"]), "bergen": visits(80, 2, ["bergen"])}
    for name, frame in files.items():
        frame.to_csv(path / f"{name}.csv", index=False)
    (path / "counting.py").write_text(COUNTING)
    entry = {"path": "clinic.csv", "target": "outcome", "test": {"oslo": "oslo.csv", "bergen": "bergen.csv"}}
    study = {
        "metric": "roc_auc",
        "baseline": "score",
        "datasets": {"clinic": entry | {"group": "patient", "drop": ["site", "points"], "prevalence": 0.05}},
        "classifiers": {
            "score": {"column": "points", "threshold": 2},
            "lr": LOGISTIC | {"threshold": {"recall": 0.9}, "tune": {"C": [0.1, 1]}},
            "bayes": {"class": "counting.Bayes", "without": ["marker"]},
        },
        "validation": {"cv": CV, "external": GIVEN},
        "report": {"formats": ["svg"]},
    }
    made = Folder(path, study)
    made.run()
    made.fits_of_first_run = (path / "fits.count").read_text().split()
    study["datasets"]["clinic"] |= {"id": "patient", "subgroups": ["sex", "site"]}
    made.run()
    return made


def test_one_fit_serves_every_cohort_and_subgroups_train_nothing(folder):
    assert folder.fits_of_first_run.count("240") == 1
    assert (folder.path / "fits.count").read_text().split() == folder.fits_of_first_run
    summary = folder.table("summary").query("metric == 'roc_auc'")
    assert list(summary.validation.unique()) == ["cv", "external.oslo", "external.bergen"]
    assert summary.estimate.notna().all()
    assert set(folder.table("differences").b) == {"score"}


def test_the_tables_have_the_promised_rows(folder):
    results = library.load(folder.results)
    subgroups = results.table("subgroups").query("validation == 'cv' and classifier == 'lr' and metric == 'roc_auc'")
    assert list(subgroups.level) == ["f", "m", "east", "north", "south", "west"]
    assert subgroups.rows.sum() == 2 * 240
    benefit = results.table("net_benefit").query("validation == 'external.oslo' and classifier == 'lr'")
    assert list(benefit.threshold) == [step / 100 for step in range(1, 100)]
    rows = results.table("rows").query("validation == 'external.bergen' and classifier == 'lr'").sort_values("row")
    predictions = results.predictions("clinic", "external.bergen", "lr")
    assert list(rows.id) == list(visits(80, 2).patient)
    assert list(rows.share_wrong) == list(predictions.truth != predictions.predicted)


def test_the_pdf_judges_each_cohort_with_its_curves(folder):
    text = " ".join(" ".join(page.extract_text().split()) for page in PdfReader(folder.results / "report.pdf").pages)
    assert text.count("Treat none") == 3
    assert all(words in text for words in ("site: oslo", "site: bergen", "Calibration slope", "existing score"))
    assert "person-" not in text


def test_the_operating_points_have_a_row_for_the_prevalence(folder):
    points = folder.table("operating_points").query("validation == 'external.oslo' and classifier == 'score'")
    own = points.query("rule == 'own'").set_index("metric").estimate
    expected = 0.05 * own.recall / (0.05 * own.recall + 0.95 * (1 - own.specificity))
    file = folder.results / "paper/tables/clinic/external.oslo/operating_point.md"
    [line] = [line for line in file.read_text().splitlines() if re.search(r"score +\| its own .*\| 5\\?% ", line)]
    assert float(line.split("|")[7].split()[0]) == pytest.approx(expected, abs=0.005)


def test_a_cohorts_mean_has_the_decimals_of_its_spread(folder):
    marker = visits(100, 1).marker
    assert f"{marker.mean():.2f} ({marker.std():.2f})" in (
        (folder.results / "paper/tables/clinic/cohorts.md").read_text().replace("−", "-")
    )


def test_ids_reach_one_table_and_no_archive_without_the_data(folder, tmp_path):
    files = [file for file in folder.results.rglob("*") if file.is_file() and b"person-" in file.read_bytes()]
    assert {file.relative_to(folder.results).as_posix() for file in files} == {
        "tables/rows.csv",
        "data/ids/clinic.json",
    }
    clfbench("export", "--with-data", "--out", tmp_path / "all.zip", cwd=folder.path)
    assert b"person-" in ZipFile(tmp_path / "all.zip").read("results/tables/rows.csv")
    clfbench("export", "--out", tmp_path / "public.zip", cwd=folder.path)
    with ZipFile(tmp_path / "public.zip") as archive:
        assert not [name for name in archive.namelist() if b"person-" in archive.read(name)]
        archive.extractall(tmp_path / "public")
    clfbench("run", cwd=tmp_path / "public")
    again = Folder(tmp_path / "public", {})
    for name in ("subgroups", "net_benefit", "operating_points", "cohorts"):
        pd.testing.assert_frame_equal(again.table(name), folder.table(name))
    pd.testing.assert_frame_equal(again.table("rows").drop(columns="id"), folder.table("rows").drop(columns="id"))


def test_fit_and_predict_repeat_the_external_validation(folder):
    assert "someone you trust" in clfbench("fit", "lr", "--out", "model.joblib", cwd=folder.path).stdout
    clfbench("predict", "model.joblib", "oslo.csv", "--out", "predictions.csv", cwd=folder.path)
    validated = folder.predictions()["predictions/clinic/external.oslo/lr.parquet"]
    predicted = pd.read_csv(folder.path / "predictions.csv", dtype=str)
    assert list(predicted.score_ill.map(float)) == list(validated.score_ill)
    done = subprocess.run([sys.executable, "-c", WITHOUT_CLFBENCH], cwd=folder.path, capture_output=True, check=True)
    assert done.stdout.decode().split() == list(predicted.predicted) == list(validated.predicted)

    description = json.loads((folder.path / "model.json").read_text())
    auc = folder.table("summary").query("classifier == 'lr' and metric == 'roc_auc'")
    assert [it["roc_auc"]["estimate"] for it in description["estimates"].values()] == pytest.approx(list(auc.estimate))
    assert (description["classes"], description["features"]) == (["ill", "well"], ["sex", "age", "marker"])
    assert description["chosen"].keys() == {"C"}
    assert "scikit-learn" in description["versions"]


def test_fit_replaces_no_other_file(folder, tmp_path):
    (tmp_path / "notes.json").write_text("{}")
    assert "is no model" in clfbench("fit", "lr", "--out", tmp_path / "notes.joblib", cwd=folder.path, status=2).stderr


def test_results_fit_leaves_the_caller_alone(folder, tmp_path):
    path = shutil.copytree(folder.path, tmp_path / "copy", symlinks=True)
    results = library.load(path / "results")
    before = Path.cwd(), random.getstate(), np.random.get_state()[1].tolist()  # noqa: NPY002
    model = results.fit("bayes")
    assert (Path.cwd(), random.getstate(), np.random.get_state()[1].tolist()) == before  # noqa: NPY002
    expected = results.predictions("clinic", "external.oslo", "bayes").score_ill
    assert list(model.predict_proba(visits(100, 1))[:, 0]) == pytest.approx(list(expected))
    with pytest.raises(UserError, match="no model to fit"):
        results.fit("score")
    visits(240, 5).to_csv(path / "clinic.csv", index=False)
    with pytest.raises(UserError, match="have changed"):
        results.fit("lr")

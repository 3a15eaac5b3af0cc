"""Variants and a learning curve, through the whole pipeline."""

import shutil
import zipfile

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from clfbench import UserError, load
from studies import LDA, Folder, clfbench, table

NEIGHBOURS = {"class": "sklearn.neighbors.KNeighborsClassifier"}
COUNTS = list(range(1, 14))  # a fifth of the training rows is 12, too few for the last


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = Folder.small(
        tmp_path_factory.mktemp("experiments"),
        classifiers={"knn": NEIGHBOURS | {"vary": {"n_neighbors": COUNTS}}, "lda": LDA},
        validation={"cv": {"method": "kfold", "folds": 2, "train_size": [0.2, 1]}},
    )
    table(120).to_csv(folder.path / "data.csv", index=False)
    folder.printed = folder.run(status=1).stdout
    return folder


def stored_fits(folder):
    return set(folder.path.glob(".clfbench/**/*.arrow"))


def test_the_curve_is_that_of_scikit_learn_on_the_same_rows(folder):
    data, results = table(120), load(folder.results)
    features, labels = data.drop(columns="outcome").to_numpy(), data.outcome.to_numpy()
    curve = results.table("learning_curve").query("classifier == 'knn[n_neighbors=3]' and metric == 'accuracy'")
    assert curve[["train_size", "rows"]].to_numpy().tolist() == [[0.2, 12], [1, 60]]
    model = make_pipeline(StandardScaler(), KNeighborsClassifier(3))
    for estimate, name in zip(curve.estimate, ["cv.size-0.2", "cv"], strict=True):
        splits = results.splits["d", name]
        sides = [(splits.train_rows(index), split.test) for index, split in enumerate(splits.splits)]
        scores = [
            model.fit(features[train], labels[train]).score(features[test], labels[test]) for train, test in sides
        ]
        assert estimate == pytest.approx(np.mean(scores))
    summary = results.table("summary")
    assert set(summary.validation) == {"cv"}
    assert len(curve.merge(summary)) == 1  # the full size, with its interval


def test_a_failure_at_a_small_size_costs_only_that_point(folder):
    assert "knn (n_neighbors=13) failed on d (cv, training size 20%)" in " ".join(folder.printed.split())
    assert set(folder.table("learning_curve").query("classifier == 'knn[n_neighbors=13]'").train_size) == {1}
    assert "knn[n_neighbors=13]" in set(folder.table("summary").classifier)


def test_loaded_results_know_the_family(folder):
    results = load(folder.results)
    assert results.table("variants").iloc[2].tolist() == ["knn[n_neighbors=3]", "n_neighbors", "knn", "3"]
    best = [name for name in results.headline.order if name != "lda"][:5]
    assert set(pd.read_csv(folder.results / "figures/d/cv/roc.csv").classifier) == {*best, "lda"}
    for name in ("roc", "learning_curve"):
        assert len(results.plot(name, classifiers=["lda", "knn[n_neighbors=1]"]).legends[0].get_texts()) == 2
    with pytest.raises(UserError, match="takes no `classifiers`"):
        results.plot("ranks", classifiers=["lda"])


def test_another_study_shares_the_fits_of_a_variant_and_of_the_full_size(folder, tmp_path):
    classifiers = {"mine": NEIGHBOURS | {"params": {"n_neighbors": 3}}, "lda": LDA}
    changes = {"classifiers": classifiers, "validation": {"plain": {"method": "kfold", "folds": 2}}}
    other = Folder(shutil.copytree(folder.path, tmp_path / "copy"), folder.study | changes)
    before = stored_fits(other)
    other.run()
    assert before
    assert stored_fits(other) == before
    assert not list(other.results.glob("[tf][ai][bg]*/**/variants.*"))
    assert not (other.results / "tables/learning_curve.csv").exists()


def test_an_archive_gives_the_same_tables_without_training(folder, tmp_path):
    clfbench("export", "-o", tmp_path / "run.zip", cwd=folder.path)
    with zipfile.ZipFile(tmp_path / "run.zip") as archive:
        archive.extractall(tmp_path)
    [study] = tmp_path.rglob("config.yaml")
    clfbench("run", cwd=study.parent, status=1)
    for name in ("variants", "learning_curve"):
        assert Folder(study.parent, {}).table(name).equals(folder.table(name))


def test_try_takes_a_family_and_status_scores_each_size(folder):
    assert clfbench("try", "--classifier", "knn", cwd=folder.path).stdout.count("knn[") == len(COUNTS)
    estimate = folder.table("learning_curve").query("classifier == 'lda' and metric == 'accuracy'").estimate.iloc[0]
    assert f"cv.size-0.2 lda done 2 of 2 {estimate:.3f}" in " ".join(clfbench("status", cwd=folder.path).stdout.split())

"""The final model takes a plain DataFrame, gives the user's labels, and is the one that was validated."""

import json
import pickle

import joblib
import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_matrix
from sklearn import metrics
from threadpoolctl import threadpool_info, threadpool_limits

from applied.clinic import FOREST, GIVEN, LOGISTIC, Clinic, visits
from clfbench.api.fitting import fit_final
from clfbench.api.model_files import description_of, save_model
from clfbench.cli import main
from clfbench.errors import UserError
from studies import Folder


class Plain:
    """It owes nothing to scikit-learn."""

    def __init__(self, api_key=None, keeps_header=False):
        self.api_key, self.header = api_key, keeps_header and f"Bearer {api_key}"

    def fit(self, features, labels):
        self.centres = np.array([np.asarray(features)[labels == code].mean(axis=0) for code in range(labels.max() + 1)])

    def predict_proba(self, features):
        nearness = np.exp(-np.linalg.norm(np.asarray(features)[:, None] - self.centres, axis=2))
        return nearness / nearness.sum(axis=1, keepdims=True)

    def predict(self, features):
        return self.predict_proba(features).argmax(axis=1)


PLAIN = {"class": f"{__name__}.Plain"}
BOOSTER = {"params": {"n_estimators": 10}}
ENTRIES = {
    "tuned": LOGISTIC | {"tune": {"C": [0.01, 1]}, "threshold": {"recall": 0.9}, "without": ["points"]},
    "forest": FOREST | {"preprocess": ["auto", {"class": "imblearn.over_sampling.RandomOverSampler"}]},
    "svm": {"class": "sklearn.svm.SVC"},
    "svm at": {"class": "sklearn.svm.SVC", "threshold": -0.5},
    "xgboost": BOOSTER | {"class": "xgboost.XGBClassifier", "threshold": {"specificity": 0.8}},
    "lightgbm": {
        "class": "lightgbm.LGBMClassifier",
        "preprocess": "none",
        "params": {"n_estimators": 10, "verbose": -1},
    },
    "plain": PLAIN,
    "plain at": PLAIN | {"threshold": 0.45},
}


def awkward(rows, seed, sites):
    """With gaps, a code for a missing value, and categories that pandas reads as numbers."""
    frame = visits(rows, seed, sites)
    return frame.assign(
        age=frame.age.where(frame.index % 11 > 0, -999),
        sex=frame.sex.where(frame.index % 13 > 0),
        ward=pd.Series(np.where(frame.marker > 0, "01", "02")).where(frame.index % 7 > 0),
        smokes=frame.points > 2,
    )


def saved(clinic, classifier):
    final = fit_final(clinic.study, classifier, "d", clinic.dataset)
    file = clinic.folder / "model.joblib"
    save_model(final.estimator, description_of(final, clinic.study, classifier, "d", {}), clinic.study, file)
    return file


def predicted(file, data):
    assert main(["predict", str(file), str(data), "--out", str(file.with_name("out.csv"))]) == 0
    return pd.read_csv(file.with_name("out.csv"), dtype=str)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ENTRIES)
def test_it_repeats_the_external_validation_exactly(tmp_path, name):
    cohorts = {"oslo": awkward(60, 1, ["east", "oslo"]), "bergen": awkward(40, 2, ["bergen"])}
    reading = {"group": "patient", "missing": ["-999"], "categorical": ["ward"]}
    clinic = Clinic(tmp_path, awkward(200, 0, ["east", "west"]), GIVEN, cohorts, {"it": ENTRIES[name]}, **reading)
    cell, file = clinic.cells("v.oslo")["it"], saved(clinic, "it")
    labels = np.array(["ill", "well"])[cell.test.predicted].tolist()

    by_command = predicted(file, tmp_path / "oslo.csv")
    assert list(by_command) == ["row", "predicted", "score_ill", "score_well", "patient"]
    assert by_command.predicted.tolist() == labels
    assert np.array_equal(by_command[["score_ill", "score_well"]].map(float), cell.test.scores)

    model, frame = joblib.load(file), pd.read_csv(tmp_path / "oslo.csv").iloc[:, ::-1]
    assert b"clfbench" not in file.read_bytes()
    assert model.classes_.tolist() == ["ill", "well"]
    assert model.predict(frame).tolist() == labels
    expected = metrics.roc_auc_score(frame.outcome == "ill", cell.test.scores[:, 0])
    assert metrics.get_scorer("roc_auc")(model, frame, frame.outcome) == pytest.approx(expected)
    assert pickle.loads(pickle.dumps(model)).predict(frame).tolist() == labels


@pytest.mark.parametrize(
    ("labels", "positive"),
    [([0, 1], None), ([0, 1], "0"), ([False, True], None), ([10, -2], None), ([3, 20, 100], None), (list("cab"), None)],
)
def test_labels_keep_their_type(tmp_path, labels, positive):
    frame = visits(120).assign(outcome=lambda it: np.array(labels)[pd.qcut(it.marker, len(labels), labels=False)])
    entry = LOGISTIC | ({"threshold": 0.5} if len(labels) == 2 else {})
    file = saved(Clinic(tmp_path, frame, classifiers={"lr": entry}, positive=positive), "lr")
    model = joblib.load(file)
    assert model.classes_.tolist() == sorted(labels)
    assert model.score(frame, frame.outcome) > 0.9
    assert np.array_equal(model.classes_[model.predict_proba(frame).argmax(axis=1)], model.predict(frame))
    assert predicted(file, tmp_path / "development.csv").predicted.tolist() == list(map(str, model.predict(frame)))


def test_its_coefficients_can_be_read_and_fitting_it_again_changes_nothing(tmp_path):
    frame = visits(200)
    model = joblib.load(saved(Clinic(tmp_path, frame, drop=["site", "points"]), "lr"))
    coefficients = dict(zip(model[:-1].get_feature_names_out(), model[-1].coef_[0], strict=True))
    assert set(coefficients) == {"age", "marker", "sex_f", "sex_m"}
    assert coefficients["marker"] > 0.5  # for the positive class
    before = model.predict_proba(frame)
    assert np.array_equal(model.fit(frame[:30], frame.outcome[:30]).predict_proba(frame), before)


def test_free_text_and_sparse_data(tmp_path):
    frame = visits(80).assign(note=lambda it: (it.outcome + " since the last visit").where(it.index % 9 > 0))
    file = saved(Clinic(tmp_path, frame, text=["note"]), "lr")
    assert joblib.load(file).score(frame, frame.outcome) > 0.9
    lines = [f"{index % 2} {index % 2 + 1}:1 {index % 17 + 3}:{index + 1}\n" for index in range(60)]
    (tmp_path / "rows.svm").write_text("".join(lines))
    clinic = Clinic(tmp_path, frame, path="rows.svm", target=None, id=None)
    assert clinic.dataset.is_sparse
    assert predicted(saved(clinic, "lr"), tmp_path / "rows.svm").predicted.tolist() == ["0", "1"] * 30


def test_predict_refuses_what_it_cannot_do(tmp_path, capsys):
    file = saved(Clinic(tmp_path, visits(80)), "lr")
    visits(10).drop(columns=["marker", "outcome"]).to_csv(tmp_path / "new.csv", index=False)

    def complaint(data="new.csv", out="out.csv"):
        assert main(["predict", str(file), str(tmp_path / data), "--out", str(tmp_path / out)]) == 2
        return capsys.readouterr().err

    assert "lacks columns that the study's data has: 'marker'" in complaint()
    assert "would replace" in complaint(out="new.csv")
    joblib.dump("another model", file)
    assert "describes another model" in complaint("development.csv")
    with pytest.raises(ValueError, match="marker"):
        fit_final((it := Clinic(tmp_path, visits(80))).study, "lr", "d", it.dataset).estimator.predict(
            visits(10).drop(columns="marker")
        )


def test_a_model_file_holds_no_secret(tmp_path, monkeypatch):
    secret = "made-up-value-for-this-test"
    monkeypatch.setenv("MY_KEY", secret)
    classifiers = {
        "variable": PLAIN | {"params": {"api_key": {"env": "MY_KEY"}}},
        "derived": PLAIN | {"params": {"api_key": {"env": "MY_KEY"}, "keeps_header": True}},
        "written": PLAIN | {"params": {"api_key": secret}},
    }
    clinic = Clinic(tmp_path, visits(80), classifiers=classifiers)
    for name in ("derived", "written"):
        with pytest.raises(UserError, match="would hold the secret"):
            saved(clinic, name)
    assert not list(tmp_path.glob("*model*"))
    file = saved(clinic, "variable")
    assert secret.encode() not in file.read_bytes() + file.with_suffix(".json").read_bytes()
    assert json.loads(file.with_suffix(".json").read_text())["environment"] == ["MY_KEY"]
    monkeypatch.setenv("MY_KEY", "another")
    assert joblib.load(file)[-1].api_key == "another"


@pytest.mark.parametrize(
    ("values", "keeps_words"),
    [
        (["1.5", "?", "3"], False),
        (["a", "?", "b"], False),
        ([" a", "b ", " c"], False),
        (["a", "NA", "b"], False),
        (["1", "-999", ""], False),
        (["None", "mild", "severe"], False),
        (["None", "mild", ""], True),
    ],
)
def test_what_pandas_reads_differently_still_gets_the_validated_scores(tmp_path, values, keeps_words):
    def with_column(frame):
        return frame.assign(grade=np.array(values)[pd.qcut(frame.marker, 3, labels=False)]).drop(columns="marker")

    reading = {"missing": ["-999"], "categorical": ["grade"] if "-999" in values else []}
    clinic = Clinic(tmp_path, with_column(visits(120)), GIVEN, {"oslo": with_column(visits(30, 1))}, **reading)
    expected, file = clinic.cells("v.oslo")["lr"].test.scores, saved(clinic, "lr")
    frame = pd.read_csv(tmp_path / "oslo.csv", **({"keep_default_na": False, "na_values": ""} if keeps_words else {}))
    assert joblib.load(file).predict_proba(frame) == pytest.approx(expected)
    assert np.array_equal(predicted(file, tmp_path / "oslo.csv").score_ill.map(float), expected[:, 0])


def test_predict_points_out_new_categories_and_where_its_settings_are(tmp_path, capsys):
    file = saved(Clinic(tmp_path, visits(80)), "lr")
    predicted(file, tmp_path / "development.csv")
    assert not capsys.readouterr().err
    visits(10).assign(sex="female").to_csv(tmp_path / "new.csv", index=False)
    predicted(file, tmp_path / "new.csv")
    assert "no training row has ('female') in 10 rows" in " ".join(capsys.readouterr().err.split())
    visits(10).assign(age=["unknown", *range(9)]).to_csv(tmp_path / "new.csv", index=False)
    assert main(["predict", str(file), str(tmp_path / "new.csv"), "--out", str(tmp_path / "out.csv")]) == 2
    assert '"reading" in' in " ".join(capsys.readouterr().err.split())

    described_in = file.with_suffix(".json")
    description = json.loads(described_in.read_text())
    described_in.write_text(json.dumps(description | {"reading": {"missing": ["unknown", 0]}}))
    assert len(predicted(file, tmp_path / "new.csv")) == 10
    described_in.write_text(json.dumps(description | {"reading": {"mising": []}}))
    assert main(["predict", str(file), str(tmp_path / "new.csv"), "--out", str(tmp_path / "out.csv")]) == 2
    assert "Did you mean 'missing'" in " ".join(capsys.readouterr().err.split())


class Watching(Plain):
    def fit(self, features, labels):
        self.threads = {pool["num_threads"] for pool in threadpool_info()}
        super().fit(features, labels)


@pytest.mark.parametrize("threads", [1, 2])
def test_the_final_fit_has_the_threads_of_a_validated_one(tmp_path, threads):
    clinic = Clinic(tmp_path, visits(80), classifiers={"it": {"class": f"{__name__}.Watching", "fit_threads": threads}})
    with threadpool_limits(3):
        assert fit_final(clinic.study, "it", "d", clinic.dataset).model.estimator.threads == {threads}


def dense_rows(seed=0):
    random = np.random.default_rng(seed)
    features = random.normal(size=(80, 6)) * (random.random((80, 6)) < 0.8)
    return features, (features[:, 3] + random.normal(size=80) > 0).astype(int)


def sparse_rows(seed=0):
    features, labels = dense_rows(seed)
    return csr_matrix(features), labels


def new_dense_rows():
    return dense_rows(1)


def new_sparse_rows():
    return sparse_rows(1)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("rows", "new_rows"), [(dense_rows, new_dense_rows), (sparse_rows, new_sparse_rows)])
def test_a_model_of_some_columns_of_an_array_takes_the_whole_array(tmp_path, rows, new_rows):
    reading = {"path": None, "target": None, "id": None}
    reading |= {"loader": f"{__name__}.{rows.__name__}", "test": f"{__name__}.{new_rows.__name__}"}
    clinic = Clinic(tmp_path, visits(8), GIVEN, classifiers={"lr": LOGISTIC | {"without": ["x1"]}}, **reading)
    expected, file = clinic.cells()["lr"].test.scores, saved(clinic, "lr")
    features, _ = new_rows()
    assert np.array_equal(joblib.load(file).predict_proba(features), expected)


@pytest.mark.parametrize(
    "entry", [LOGISTIC, LOGISTIC | {"without": ["wave3"]}, {"class": "sklearn.naive_bayes.GaussianNB"}]
)
def test_a_table_of_only_numbers_is_predicted_to_the_last_digit(tmp_path, entry):
    def numbers(frame):
        return frame.assign(**{f"wave{n}": np.sin(frame.marker * n + frame.age).round(5) for n in range(20)})

    clinic = Clinic(
        tmp_path, numbers(visits(120)), GIVEN, {"oslo": numbers(visits(60, 1))}, {"it": entry}, drop=["site", "sex"]
    )
    found = predicted(saved(clinic, "it"), tmp_path / "oslo.csv").score_ill.map(float)
    assert np.array_equal(found, clinic.cells("v.oslo")["it"].test.scores[:, 0])


@pytest.mark.parametrize("zones", [["1", "2"], ["1.0", "002"]])
def test_another_spelling_of_a_category_gets_its_score_and_no_warning(tmp_path, capsys, zones):
    def zoned(zones):
        return visits(80).assign(marker=lambda it: np.array(zones)[(it.marker > 0).astype(int)])

    file = saved(Clinic(tmp_path, zoned(["01", "02"]), categorical=["marker"]), "lr")
    zoned(zones).to_csv(tmp_path / "new.csv", index=False)
    expected = predicted(file, tmp_path / "development.csv")
    assert predicted(file, tmp_path / "new.csv").equals(expected)
    assert not capsys.readouterr().err
    by_pandas = joblib.load(file).predict_proba(pd.read_csv(tmp_path / "new.csv"))
    assert by_pandas[:, 0] == pytest.approx(expected.score_ill.map(float).to_numpy())


def test_predict_knows_the_header_that_columns_replaced(tmp_path):
    names = ["patient", "place", "gender", "years", "level", "total", "outcome"]
    file = saved(Clinic(tmp_path, visits(80), columns=names), "lr")
    visits(80).iloc[:, -2::-1].to_csv(tmp_path / "new.csv", index=False)
    assert predicted(file, tmp_path / "new.csv").equals(predicted(file, tmp_path / "development.csv"))


def test_predict_replaces_only_its_own_predictions(tmp_path):
    file, new = saved(Clinic(tmp_path, visits(80)), "lr"), tmp_path / "new.csv"
    visits(10).to_csv(new, index=False)
    predicted(file, tmp_path / "development.csv").assign(remark="seen").to_csv(tmp_path / "edited.csv", index=False)
    assert len(predicted(file, new)) == 10
    for name in ("development.csv", "edited.csv"):
        before = (tmp_path / name).read_bytes()
        assert main(["predict", str(file), str(new), "--out", str(tmp_path / name)]) == 2
        assert (tmp_path / name).read_bytes() == before
    assert main(["predict", str(file), str(new), "--out", str(tmp_path)]) == 2


def test_fit_replaces_only_its_own_model(tmp_path):
    folder = Folder.small(tmp_path)
    folder.write()

    def status(out):
        return main(["fit", "lda", str(tmp_path / "config.yaml"), "--out", str(tmp_path / out)])

    assert (status("data.joblib"), status("data.joblib")) == (0, 0)
    (tmp_path / "notes.json").write_text("[]")
    before = {file: file.read_bytes() for file in tmp_path.iterdir() if file.is_file()}
    assert [status(out) for out in ("data.csv", "data.pickle", "notes.joblib", "config.yaml")] == [2, 2, 2, 2]
    assert {file: file.read_bytes() for file in tmp_path.iterdir() if file.is_file()} == before

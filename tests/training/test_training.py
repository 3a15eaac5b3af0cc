import numpy as np
import pandas as pd
import pytest
from pydantic import TypeAdapter
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, RepeatedStratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.utils import all_estimators

from clfbench.data.load import load_dataset
from clfbench.errors import UserError
from clfbench.evaluation.evaluate import evaluate
from clfbench.measures import MEASURES
from clfbench.measures.problem import Problem
from clfbench.splitting.make import make_splits
from clfbench.study.classifiers import ClassifierEntry
from clfbench.study.datasets import DatasetEntry
from clfbench.study.validation import Validation
from clfbench.training.estimators import check_classifier
from clfbench.training.model import PREDICTS_MOST_PROBABLE, Learner
from clfbench.training.predictions import gather
from clfbench.training.train import fit_numbers, fit_splits
from clfbench.training.tuning import Objective
from studies import table

LOGISTIC = "sklearn.linear_model.LogisticRegression"
NEAREST = {"class": "sklearn.neighbors.KNeighborsClassifier", "params": {"n_neighbors": 1}}
CV = {"method": "kfold", "folds": 5}


class Trial:
    def __init__(self, folder, frame, validation=CV, **reading):
        frame.to_parquet(folder / "data.parquet")
        entry = DatasetEntry(path="data.parquet", target="outcome", **reading)
        self.dataset = data = load_dataset(entry, folder, folder)
        method = TypeAdapter(Validation).validate_python(validation)
        self.splits = make_splits(method, data.labels, data.facts.classes, 0, data.units)
        self.problem = Problem.of(entry, data.facts.classes, data.facts.class_counts)

    def train(self, entry, seed=0, numbers=None):
        entry = ClassifierEntry.model_validate(entry)
        check_classifier(entry)
        objective = Objective(MEASURES[entry.search.metric], self.problem)
        return gather(
            fit_splits(self.dataset, self.splits, entry, seed, numbers or fit_numbers(self.splits), objective)
        )

    def assess(self, entry):
        return evaluate(self.splits, {"it": self.train(entry)}, self.problem, MEASURES, 0).assessments["it"]

    def accuracy(self, entry):
        return self.assess(entry).estimates["accuracy"].value


def noise(rows, columns, seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(rows, columns))).add_prefix("x")
    return frame.assign(outcome=random.permutation(["a", "b"] * (rows // 2)))


def test_auto_preprocessing_equals_scikit_learns_with_gaps_and_unseen_levels(tmp_path):
    frame = table(80).assign(colour=["red", "blue", None, "green"] * 19 + ["red", "red", "blue", "teal"])
    frame.loc[::7, "a"] = np.nan
    frame["rare"] = [1.5] + [np.nan] * 79
    trial = Trial(tmp_path, frame)
    numbers = make_pipeline(SimpleImputer(strategy="median", keep_empty_features=True), StandardScaler())
    columns = make_column_transformer(
        (numbers, ["a", "b", "c", "rare"]), (OneHotEncoder(handle_unknown="ignore"), ["colour"])
    )
    cell = trial.train({"class": LOGISTIC})
    for number, split in enumerate(trial.splits.splits):
        train = frame.iloc[trial.splits.train_rows(number)]
        model = make_pipeline(clone(columns), dict(all_estimators())["LogisticRegression"]()).fit(train, train.outcome)
        expected = model.predict_proba(frame.iloc[split.test])
        np.testing.assert_allclose(cell.test.scores[cell.test.split == number], expected, atol=1e-12)


@pytest.mark.parametrize("name", sorted(PREDICTS_MOST_PROBABLE))
@pytest.mark.filterwarnings("ignore")
def test_labels_taken_from_probabilities_equal_predict_also_in_ties(tmp_path, name):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.integers(0, 3, (120, 2)), columns=["a", "b"]).assign(outcome=list("xyz") * 40)
    dataset, kind = Trial(tmp_path, frame).dataset, dict(all_estimators())[name]
    entry = ClassifierEntry.model_validate({"class": f"{kind.__module__}.{name}", "preprocess": "none"})
    model = Learner(entry, dataset).fit(np.arange(90), np.empty(0, int), 0, {})
    rows = np.arange(120)
    assert model.predict(dataset, rows).predicted.tolist() == model.estimator.predict(dataset.frame(rows)).tolist()


def test_a_class_missing_from_training_gets_probability_0_in_its_own_column(tmp_path):
    frame = table(41, classes=("a", "c"))
    frame.loc[40, "outcome"] = "b"
    cell = Trial(tmp_path, frame).train({"class": LOGISTIC, "params": {"class_weight": {"b": 2, "c": 1}}})
    lacking = cell.test.split == cell.test.split[cell.test.row == 40]
    assert (cell.test.scores[lacking, 1] == 0).all()
    assert (cell.test.scores[lacking, 2] > 0).all()
    assert set(cell.test.predicted[lacking]) == {0, 2}


@pytest.mark.parametrize("classes", ["ab", "abc"])
def test_decision_scores_give_an_auc_but_no_log_loss(tmp_path, classes):
    estimates = Trial(tmp_path, table(90, tuple(classes))).assess({"class": "sklearn.svm.LinearSVC"}).estimates
    assert estimates["roc_auc"].value > 0.7
    assert np.isnan(estimates["log_loss"].value)


class Recorder(ClassifierMixin, BaseEstimator):
    """Has only `predict`, and keeps what it was given."""

    fits = []  # noqa: RUF012

    def __init__(self, inner=None, random_state=None):
        self.inner, self.random_state = inner, random_state

    def fit(self, features, labels):
        self.fits.append((self, features, labels))
        return self

    def predict(self, features):
        return np.zeros(len(features), int)


@pytest.fixture
def recorder():
    Recorder.fits.clear()
    return {"class": f"{__name__}.Recorder"}


def test_labels_alone_give_no_auc(tmp_path, recorder):
    estimates = Trial(tmp_path, table()).assess(recorder).estimates
    assert estimates["accuracy"].value == 0.5
    assert np.isnan(estimates["roc_auc"].value)


def test_seeds_reach_nested_estimators_unless_the_user_set_one(tmp_path, recorder):
    trial = Trial(tmp_path, table())
    trial.train(recorder | {"params": {"random_state": 5, "inner": {"class": "sklearn.tree.DecisionTreeClassifier"}}})
    assert {model.random_state for model, *_ in Recorder.fits} == {5}
    assert len({model.inner.random_state for model, *_ in Recorder.fits} - {None}) == 5


def test_a_fit_depends_on_the_seed_but_not_on_which_fits_ran_before(tmp_path):
    trial, entry = (
        Trial(tmp_path, table()),
        {"class": "sklearn.ensemble.ExtraTreesClassifier", "params": {"n_estimators": 3}},
    )
    whole, alone = trial.train(entry).test, trial.train(entry, numbers=[3]).test
    assert np.array_equal(whole.scores[whole.split == 3], alone.scores)
    assert not np.array_equal(whole.scores, trial.train(entry, seed=1).test.scores)


def test_only_semi_supervised_estimators_get_the_hidden_rows_and_never_their_labels(tmp_path, recorder):
    trial = Trial(tmp_path, table(100), CV | {"labelled": 0.1})
    assert len(trial.train(recorder).seen) == 5 * 72
    trial.train(recorder | {"semi_supervised": True})
    counts = [np.bincount(labels + 1).tolist() for *_, labels in Recorder.fits]
    assert counts == [[0, 4, 4]] * 5 + [[72, 4, 4]] * 5


def test_a_sampler_changes_training_rows_only(tmp_path, recorder):
    trial = Trial(tmp_path, table(100, ("a", "a", "a", "b")))
    cell = trial.train(recorder | {"preprocess": ["auto", {"class": "imblearn.over_sampling.SMOTE"}]})
    assert [np.bincount(labels).tolist() for *_, labels in Recorder.fits] == [[60, 60]] * 5
    assert sorted(cell.test.row) == list(range(100))


def test_without_preprocessing_an_estimator_gets_names_and_text(tmp_path, recorder):
    Trial(tmp_path, table().assign(colour=["red", "blue", "green"] * 20)).train(recorder | {"preprocess": "none"})
    features = Recorder.fits[0][1]
    assert (list(features), set(features.colour)) == (["a", "b", "c", "colour"], {"red", "blue", "green"})


def test_tuning_picks_what_grid_search_picks(tmp_path):
    frame, grid = table(100), {"n_neighbors": [1, 5, 15, 31]}
    trial = Trial(tmp_path, frame)
    cell = trial.train({"class": NEAREST["class"], "tune": grid, "search": {"metric": "roc_auc"}, "preprocess": "none"})
    for number, chosen in enumerate(cell.fits.chosen):
        train = frame.iloc[trial.splits.train_rows(number)]
        seed = int(np.random.SeedSequence([0, number + 1]).generate_state(1)[0] // 4)
        folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=1, random_state=seed)
        search = GridSearchCV(KNeighborsClassifier(), grid, scoring="roc_auc", cv=folds)
        assert chosen == search.fit(train[["a", "b", "c"]], train.outcome).best_params_


def test_a_random_search_stays_in_range_and_reaches_steps(tmp_path):
    entry = {
        "class": LOGISTIC,
        "preprocess": ["auto", {"class": "sklearn.feature_selection.SelectKBest"}],
        "tune": {
            "C": {"low": 0.01, "high": 10, "scale": "log"},
            "selectkbest__k": {"low": 1, "high": 2, "scale": "integer"},
        },
        "search": {"iterations": 3, "folds": 2},
    }
    fits = Trial(tmp_path, table()).train(entry).fits
    assert all(0.01 <= chosen["C"] <= 10 for chosen in fits.chosen)
    assert [chosen["selectkbest__k"] for chosen in fits.chosen] == fits.measured["complexity"]


def test_tuning_inside_a_resample_does_not_reward_finding_copies(tmp_path):
    trial = Trial(tmp_path, noise(100, 5), {"method": "bootstrap", "replicates": 30})
    chosen = trial.train({"class": NEAREST["class"], "tune": {"n_neighbors": [15, 1]}}).fits.chosen
    assert sum(each["n_neighbors"] == 1 for each in chosen) < 24  # with copies across folds, it wins all 30


def test_selecting_among_noise_features_scores_at_chance(tmp_path):
    select = {"class": "sklearn.feature_selection.SelectKBest", "params": {"k": 20}}
    trial = Trial(tmp_path, noise(100, 2000), CV | {"repeats": 2})
    assert trial.accuracy({"class": LOGISTIC, "preprocess": ["auto", select]}) == pytest.approx(0.5, abs=0.12)


def test_near_copies_score_at_chance_with_their_group_and_also_in_tuning(tmp_path):
    frame = noise(100, 5).assign(patient=range(100)).iloc[np.arange(400) // 4].reset_index(drop=True)
    frame["x0"] += np.random.default_rng(1).normal(0, 0.01, 400)
    assert Trial(tmp_path, frame, drop=["patient"]).accuracy(NEAREST) > 0.95
    grouped = Trial(tmp_path, frame, group="patient")
    assert grouped.accuracy(NEAREST) == pytest.approx(0.5, abs=0.12)
    search = {"estimator": {"class": NEAREST["class"]}, "param_grid": {"n_neighbors": [1]}}
    entry = ClassifierEntry.model_validate({"class": "sklearn.model_selection.GridSearchCV", "params": search})
    learner = Learner(entry, grouped.dataset)
    assert learner.fit(np.arange(400), np.empty(0, int), 0, {}).estimator.best_score_ < 0.65
    for fit, test in learner.inner_folds(np.arange(400), 5, 0):
        assert not {*frame.patient[fit]} & {*frame.patient[test]}


def test_the_632plus_error_of_nearest_neighbour_on_random_labels_is_near_a_half(tmp_path):
    # The estimate on one sample of 400 rows is noisy, so take the mean over several.
    trials = (Trial(tmp_path, noise(400, 5, seed), {"method": "bootstrap", "replicates": 20}) for seed in range(8))
    errors = pd.DataFrame(trial.assess(NEAREST).bootstrap["error_rate"] for trial in trials).mean()
    assert errors["apparent"] == 0
    assert errors["632"] == pytest.approx(0.32, abs=0.02)
    assert errors["632plus"] == pytest.approx(0.5, abs=0.03)


def test_costs_warnings_and_reliability_are_noted(tmp_path):
    trial = Trial(tmp_path, table())
    fits = trial.train({"class": LOGISTIC, "params": {"max_iter": 1}, "refits": 1}).fits
    assert [(message.partition(":")[0], count) for message, count in fits.warnings.items()] == [
        ("ConvergenceWarning", 5)
    ]
    assert (fits.measured["complexity"], fits.measured["reliability"]) == ([3] * 5, [1] * 5)
    stumps = {
        "class": "sklearn.ensemble.ExtraTreesClassifier",
        "params": {"n_estimators": 3, "max_depth": 1},
        "refits": 2,
    }
    measured = trial.train(stumps).fits.measured
    assert measured["complexity"] == [6] * 5
    assert np.mean(measured["reliability"]) < 1
    measured = trial.train(NEAREST).fits.measured
    assert measured["complexity"] == [48] * 5
    assert min(measured["model_bytes"]) > 48 * 3 * 8


def test_params_can_name_classes(tmp_path):
    trial, entry = Trial(tmp_path, table()), {"class": "sklearn.dummy.DummyClassifier"}
    assert set(trial.train(entry | {"params": {"strategy": "constant", "constant": "yes"}}).test.predicted) == {1}
    with pytest.raises(UserError, match="'Yes', which is not a class"):
        trial.train({"class": LOGISTIC, "params": {"class_weight": {"Yes": 2}}})


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"class": "sklearn.svm.SCV"}, "sklearn.svm has no 'SCV'"),
        ({"class": "sklearn.svn.SVC"}, "cannot import"),
        ({"class": "SVC"}, "not an import path"),
        ({"class": "sklearn.svm.SVR"}, "not a classifier"),
        ({"class": LOGISTIC, "params": {"max_itr": 5}}, "Did you mean 'max_iter'"),
        ({"class": LOGISTIC, "params": {"C": -1}}, "'C' parameter"),
        ({"class": LOGISTIC, "tune": {"c": [1]}}, "Did you mean 'C'"),
        ({"class": LOGISTIC, "tune": {"solver": ["lbfgs", "fast"]}}, "'solver' parameter"),
        ({"class": LOGISTIC, "preprocess": [{"class": "sklearn.svm.SVC"}]}, "neither `transform`"),
        (
            {
                "class": "sklearn.ensemble.BaggingClassifier",
                "params": {"estimator": {"class": LOGISTIC, "params": {"c": 1}}},
            },
            "no param 'c'",
        ),
    ],
)
def test_bad_entries_are_refused(entry, message):
    with pytest.raises(UserError, match=message):
        check_classifier(ClassifierEntry.model_validate(entry))


class Plain:
    """Not derived from scikit-learn. Its probabilities are one column, and `predict_proba` spoils its input."""

    def __init__(self, class_weight=None, random_state=None):
        self.shift = np.random.default_rng(random_state).normal(0, 0.1) + np.log((class_weight or {}).get(1, 1))

    def fit(self, features, labels):
        return self

    def predict_proba(self, features):
        probabilities = 1 / (1 + np.exp(-features[:, :1] - self.shift))
        features[:] = -9
        return probabilities

    def predict(self, features):
        return (features[:, 0] + self.shift > 0).astype(int)


def test_a_plain_estimator_is_seeded_weighted_and_read_correctly(tmp_path):
    trial, entry = Trial(tmp_path, table(), positive="no"), {"class": f"{__name__}.Plain"}
    test = trial.train(entry).test
    assert np.array_equal(test.scores, trial.train(entry).test.scores)
    np.testing.assert_allclose(test.scores.sum(axis=1), 1)
    assert test.predicted.tolist() == test.scores.argmax(axis=1).tolist()
    assert trial.assess(entry).estimates["roc_auc"].value > 0.7
    assert set(trial.train(entry | {"params": {"class_weight": {"yes": 1e6}}}).test.predicted) == {1}
    with pytest.raises(ValueError, match="a column for each of 3 classes"):
        Trial(tmp_path, table(classes=tuple("abc"))).train(entry)


class Boosted(DummyClassifier):
    """Weighs class 1, as XGBoost does."""

    def __init__(self, scale_pos_weight=1):
        super().__init__()
        self.scale_pos_weight = scale_pos_weight

    def fit(self, features, labels):
        return super().fit(features, labels, sample_weight=np.where(labels == 1, self.scale_pos_weight, 1))


@pytest.mark.parametrize(("positive", "index"), [("no", 0), ("yes", 1)])
def test_params_about_the_positive_class_reach_it(tmp_path, positive, index):
    trial = Trial(tmp_path, table(), positive=positive)
    test = trial.train({"class": f"{__name__}.Boosted", "params": {"scale_pos_weight": 9}}).test
    assert set(test.predicted) == {index}
    np.testing.assert_allclose(test.scores[:, index], 0.9)
    # YAML reads a bare `no` or `yes` here as a boolean.
    params = {"estimator": {"class": LOGISTIC}, "threshold": 0.0, "pos_label": bool(index)}
    entry = {"class": "sklearn.model_selection.FixedThresholdClassifier", "params": params}
    assert set(trial.train(entry).test.predicted) == {index}


def test_one_against_one_scores_are_not_taken_for_class_scores(tmp_path):
    steps = [["svm", {"class": "sklearn.svm.SVC", "params": {"decision_function_shape": "ovo"}}]]
    entry = {"class": "sklearn.pipeline.Pipeline", "params": {"steps": steps}}
    assert Trial(tmp_path, table(classes=tuple("abc"))).train(entry).fits.score_kind == "labels"


def test_inner_folds_of_a_time_series_look_forward(tmp_path):
    dataset = Trial(tmp_path, table().assign(day=np.arange(60)[::-1]), time="day").dataset
    folds = Learner(ClassifierEntry.model_validate(NEAREST), dataset, is_ordered=True).inner_folds(np.arange(60), 3, 0)
    assert [(fit.min(), test.max(), len(test)) for fit, test in folds] == [(45, 44, 15), (30, 29, 15), (15, 14, 15)]


def test_copies_that_would_fill_a_fold_are_independent_but_others_stay_together(tmp_path):
    frame = table(200).iloc[[*range(200), *[0] * 60, 1]].reset_index(drop=True)
    units = Trial(tmp_path, frame).dataset.units
    assert (np.bincount(units).max(), units[1]) == (2, units[-1])
    forced = Trial(tmp_path, frame, {"method": "kfold", "folds": 10}, duplicates="together")
    assert np.bincount(forced.dataset.units).max() == 61
    assert "uneven" in forced.splits.notes[-1]

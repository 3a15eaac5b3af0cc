"""XGBoost, LightGBM, CatBoost and histogram boosting; and the cores that one fit gets."""

import threading
from importlib.util import find_spec

import numpy as np
import pytest
from joblib import effective_n_jobs
from sklearn.dummy import DummyClassifier
from threadpoolctl import threadpool_info, threadpool_limits

from clfbench.errors import UserError
from clfbench.study.classifiers import ClassifierEntry
from clfbench.training import learner
from clfbench.training.aliases import ALIASES
from clfbench.training.estimators import check_classifier
from studies import table
from training.trials import SMOTE, Trial, noise, spec

XGBOOST, LIGHTGBM, CATBOOST = "xgboost.XGBClassifier", "lightgbm.LGBMClassifier", "catboost.CatBoostClassifier"
HISTOGRAM = "sklearn.ensemble.HistGradientBoostingClassifier"
needs_catboost = pytest.mark.skipif(not find_spec("catboost"), reason="CatBoost is not installed")
LIBRARIES = [XGBOOST, LIGHTGBM, pytest.param(CATBOOST, marks=needs_catboost)]
ROUNDS_USED = {
    XGBOOST: lambda model: model.best_iteration + 1,
    LIGHTGBM: lambda model: model.best_iteration_,
    CATBOOST: lambda model: model.tree_count_,
    HISTOGRAM: lambda model: model.n_iter_,
}


def scores(trial, entry, **options):
    return trial.train(entry, numbers=[0], **options).test.scores


@pytest.mark.parametrize(
    ("path", "alias", "name", "value"),
    [
        (XGBOOST, "eta", "learning_rate", 0.7),
        ("xgboost.XGBRFClassifier", "eta", "learning_rate", 0.7),
        (LIGHTGBM, "eta", "learning_rate", 0.7),
        (LIGHTGBM, "min_data_in_leaf", "min_child_samples", 3),
        pytest.param(CATBOOST, "depth", "max_depth", 2, marks=needs_catboost),
    ],
)
def test_an_alias_has_the_effect_of_its_param(tmp_path, path, alias, name, value):
    trial, plain = Trial(tmp_path, table(100)), spec(path, n_estimators=3)
    expected = scores(trial, spec(path, n_estimators=3, **{name: value}))
    assert not np.allclose(scores(trial, plain), expected)
    assert np.array_equal(scores(trial, spec(path, n_estimators=3, **{alias: value})), expected)
    assert np.array_equal(scores(trial, plain | {"tune": {alias: [value]}, "search": {"folds": 2}}), expected)
    seeded = spec(path, n_estimators=3, random_state=0)
    in_grid = [scores(trial, grid_search(seeded, {key: [value]})) for key in (alias, name)]
    assert np.array_equal(*in_grid)


def grid_search(estimator, grid):
    return spec("sklearn.model_selection.GridSearchCV", estimator=estimator, param_grid=grid, cv=2)


def bagged(estimator):
    return spec("sklearn.ensemble.BaggingClassifier", estimator=estimator)


@pytest.mark.parametrize(
    "entry",
    [
        spec(XGBOOST, learning_rate=0.3) | {"tune": {"eta": [1, 0.03]}},
        spec(XGBOOST, seed=1, random_state=2),
        spec(XGBOOST) | {"tune": {"alpha": [0, 1], "reg_alpha": [2, 3]}},
        spec(LIGHTGBM, min_data_in_leaf=5) | {"tune": {"min_child_samples": [2, 60]}},
        spec(LIGHTGBM, min_data_in_leaf=5, min_child_samples=20),  # 20 is the default
        spec(LIGHTGBM, num_iterations=5) | {"tune": {"n_estimators": [10, 20]}},
        bagged(spec(LIGHTGBM, min_data=5)) | {"tune": {"estimator__min_child_samples": [20]}},
        grid_search(bagged(spec(XGBOOST, eta=0.5)), {"estimator__learning_rate": [0.1, 1]}),
        grid_search(bagged(None), {"estimator": [spec(XGBOOST, gamma=1)], "estimator__min_split_loss": [0, 2]}),
    ],
)
def test_two_names_for_one_param_are_refused(entry):
    with pytest.raises(UserError, match="two names for one param"):
        check_classifier(ClassifierEntry.model_validate(entry))


def test_the_listed_aliases_are_lightgbms():
    from lightgbm.basic import _ConfigAliases

    for name, names in ALIASES["lightgbm"].items():
        assert set(names) == _ConfigAliases.get_by_alias(name)


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        (spec(LIGHTGBM, boosting_type="dart"), "cannot stop early with `dart`"),
        (spec(LIGHTGBM) | {"tune": {"boosting": ["gbdt", "dart"]}}, "cannot stop early with `dart`"),
        (spec(LIGHTGBM, metric="None"), "needs a `metric`"),
        (spec(LIGHTGBM, n_iter_no_change=3), "param `n_iter_no_change`"),
        (spec(XGBOOST, early_stopping_rounds=1), "param `early_stopping_rounds`"),
        (spec(HISTOGRAM, early_stopping=False), "param `early_stopping`"),
        (spec(HISTOGRAM) | {"tune": {"n_iter_no_change": [5, 10]}}, "param `n_iter_no_change`"),
    ],
)
def test_early_stopping_is_refused_where_it_cannot_do_what_it_says(entry, message):
    with pytest.raises(UserError, match=message):
        check_classifier(ClassifierEntry.model_validate(entry | {"early_stopping": {}}))


@pytest.mark.parametrize(
    ("path", "params", "metrics"),
    [
        (XGBOOST, {}, ["loss"]),
        (XGBOOST, {"eval_metric": ["auc", "error"]}, ["error"]),
        (LIGHTGBM, {}, ["loss"]),
        (LIGHTGBM, {"metrics": ["auc", "binary_logloss"]}, ["auc", "loss"]),
        (LIGHTGBM, {"metric": ["auc", "binary_logloss"], "first_metric_only": True}, ["auc"]),
        (HISTOGRAM, {}, ["loss"]),
        (HISTOGRAM, {"scoring": "f1"}, ["f1"]),
        pytest.param(CATBOOST, {"eval_metric": "AUC"}, ["AUC"], marks=needs_catboost),
    ],
)
def test_a_fit_notes_what_it_stopped_on(tmp_path, path, params, metrics):
    model = Trial(tmp_path, table(100)).model(spec(path, **params) | {"early_stopping": {"rounds": 2}})
    assert model.applied == [f"stopped on {metric}" for metric in metrics]


@pytest.mark.parametrize(("path", "param"), [(XGBOOST, "monotone_constraints"), (HISTOGRAM, "monotonic_cst")])
def test_a_constraint_by_name_holds_beside_free_text(tmp_path, path, param):
    frame = noise(200, 2).assign(note=["x0 was high", "no fever today", "fever at night", "x0 low"] * 50)
    frame["outcome"] = np.where(frame.x0.abs() > 0.7, "b", "a")
    trial, rows = Trial(tmp_path, frame, text=["note"], positive="b"), frame.iloc[[0] * 9].drop(columns="outcome")
    rows["x0"] = np.linspace(-2, 2, 9)
    free, bound = (trial.model(spec(path, **{param: {"x0": sign}})).pipeline.predict_proba(rows) for sign in (0, 1))
    assert np.diff(free[:, 1]).min() < -0.5
    assert np.diff(bound[:, 1]).min() >= 0
    assert scores(trial, spec(path, **{param: {"x0": 1}})).shape == (40, 2)


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        (spec(XGBOOST, max_dept=3), "Did you mean 'max_depth'"),
        (spec(XGBOOST) | {"tune": {"depth": [2, 3]}}, "no use for 'depth'"),
        (spec(XGBOOST) | {"tune": {"tree_method": ["hist", "hst"]}}, "'hst'"),
        (spec(LIGHTGBM, verbose=-1) | {"tune": {"leaves": [4]}}, "no use for 'leaves'"),
        (spec(LIGHTGBM) | {"tune": {"subsample": {"low": 0.5, "high": 2}}}, "bagging_fraction"),
        pytest.param(spec(CATBOOST) | {"tune": {"depth": [4, 30]}}, "depth is 16", marks=needs_catboost),
    ],
)
def test_a_bad_name_or_value_is_refused_before_training(entry, message):
    with pytest.raises(UserError, match=message):
        check_classifier(ClassifierEntry.model_validate(entry))


@pytest.mark.parametrize(
    "entry",
    [
        spec(XGBOOST, objective="multi:softprob", use_label_encoder=False, monotone_constraints="(1,0,0,0,0,0,1)"),
        spec(XGBOOST, device="cuda") | {"tune": {"grow_policy": ["lossguide"], "lambda": [1]}},
        spec(XGBOOST, seed=1, random_state=1, n_jobs=1, nthread=1),
        spec(LIGHTGBM, objective="multiclass", num_iterations=10**6, importance_type="gain"),
        spec("sklearn.ensemble.BaggingClassifier", estimator=spec(LIGHTGBM)) | {"tune": {"estimator__eta": [0.5]}},
        pytest.param(
            spec(CATBOOST) | {"tune": {"grow_policy": ["Lossguide"], "max_leaves": [8]}}, marks=needs_catboost
        ),
    ],
)
def test_valid_params_pass_whatever_data_or_machine_they_need(entry):
    check_classifier(ClassifierEntry.model_validate(entry))


@pytest.mark.parametrize("path", LIBRARIES)
def test_each_library_gets_a_seed_and_one_core_and_writes_no_file(tmp_path, path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    trial = Trial(tmp_path, table(100))
    entry = spec(path, n_estimators=5, subsample=0.6, **({"subsample_freq": 1} if path == LIGHTGBM else {}))
    assert np.array_equal(scores(trial, entry), scores(trial, entry))
    assert not np.array_equal(scores(trial, entry), scores(trial, entry, seed=1))
    own_seed = spec(path, **entry["params"], **{"random_seed" if path == CATBOOST else "seed": 5})
    assert np.array_equal(scores(trial, own_seed), scores(trial, own_seed, seed=1))
    name = "thread_count" if path == CATBOOST else "n_jobs"
    assert [trial.model(entry | {"fit_threads": n}).estimator.get_params()[name] for n in (1, 2)] == [1, 2]
    assert [file.name for file in tmp_path.iterdir()] == ["data.parquet"]


def test_a_monotone_constraint_speaks_of_the_positive_class_whatever_else_is_written(tmp_path):
    trial = Trial(tmp_path, table(150, ("healthy", "case")), positive="case")
    entry = spec(XGBOOST, n_estimators=5, monotone_constraints="(1,1,0)")
    assert trial.assess(entry).estimates["roc_auc"].value > 0.7
    assert np.array_equal(scores(trial, entry), scores(trial, spec(XGBOOST, **entry["params"], scale_pos_weight=1)))


@pytest.mark.parametrize("path", [XGBOOST, LIGHTGBM])
def test_any_column_name_trains(tmp_path, path):
    names = {"a": "dose [mg]", "b": "dose _mg_", "c": 'ratio: a<b, "c"'}
    entry = spec(path, n_estimators=3) | {"preprocess": "none"}
    expected = scores(Trial(tmp_path, table(100)), entry)
    assert np.array_equal(scores(Trial(tmp_path, table(100).rename(columns=names)), entry), expected)


@pytest.mark.parametrize("path", [*LIBRARIES, HISTOGRAM])
def test_early_stopping_holds_out_whole_groups(tmp_path, path):
    # Labels are random, so only a patient's other visits could make the held-out loss fall for long.
    frame = noise(100, 4).assign(patient=range(100)).iloc[np.arange(600) % 100].reset_index(drop=True)
    frame["x0"] += np.random.default_rng(1).normal(0, 0.001, 600)
    entry = spec(path, learning_rate=0.3, **{"max_iter" if path == HISTOGRAM else "n_estimators": 40})
    entry["early_stopping"] = {"rounds": 3}
    assert ROUNDS_USED[path](Trial(tmp_path, frame, drop=["patient"]).model(entry).estimator) > 30
    assert ROUNDS_USED[path](Trial(tmp_path, frame, group="patient").model(entry).estimator) < 15
    if path == HISTOGRAM:
        own = spec(path, **entry["params"], early_stopping=True, n_iter_no_change=3)
        assert Trial(tmp_path, frame, group="patient").model(own).estimator.n_iter_ < 15


@pytest.mark.parametrize("path", [XGBOOST, LIGHTGBM])
def test_a_param_for_early_stopping_points_to_the_key(tmp_path, path):
    with pytest.raises(ValueError, match="give the classifier the key `early_stopping`"):
        Trial(tmp_path, table()).train(spec(path, early_stopping_rounds=5))


def test_held_out_rows_are_the_latest_and_reach_no_step(tmp_path, monkeypatch):
    given, stop_early = [], learner.stop_early
    monkeypatch.setattr(learner, "stop_early", lambda *them: given.append(them) or stop_early(*them))
    frame = table(200, tuple("aaab")).assign(a=np.arange(200) + 0.5)
    trial = Trial(tmp_path, frame, {"method": "time_series", "folds": 3}, keep=["a"])
    steps = [spec("sklearn.preprocessing.MaxAbsScaler"), spec(SMOTE)]
    trial.model(spec(XGBOOST, n_estimators=2) | {"preprocess": steps, "early_stopping": {"fraction": 0.3}}, number=1)
    *_, features, labels = given[0]
    np.testing.assert_allclose(features.a, frame.a[70:100] / 69.5)
    assert labels.tolist() == (frame.outcome[70:100] == "b").tolist()


class Watcher(DummyClassifier):
    seen = []  # noqa: RUF012

    def __init__(self, n_jobs=None):
        super().__init__()
        self.n_jobs = n_jobs

    def fit(self, features, labels):
        pools = {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}
        is_main = threading.current_thread() is threading.main_thread()
        self.seen.append((self.n_jobs, effective_n_jobs(self.n_jobs), *pools, is_main))
        return super().fit(features, labels)


WATCHER = f"{__name__}.Watcher"
VOTE = spec("sklearn.ensemble.VotingClassifier", estimators=[["a", spec(WATCHER)], ["b", spec(WATCHER)]])


@pytest.mark.parametrize(
    ("entry", "seen"),
    [
        (spec(WATCHER), (None, 1, 1, True)),
        (spec(WATCHER, n_jobs=-1), (1, 1, 1, True)),
        (spec(WATCHER, n_jobs=2), (2, 2, 2, True)),
        (spec(WATCHER) | {"fit_threads": 2}, (None, 2, 2, True)),
        (spec(WATCHER, n_jobs=1) | {"fit_threads": 2}, (1, 1, 2, True)),
        (VOTE | {"fit_threads": 2}, (None, 1, 1, False)),
    ],
)
def test_a_fit_uses_its_cores_on_one_level(tmp_path, entry, seen):
    Watcher.seen.clear()
    with threadpool_limits(1):  # as in a worker
        Trial(tmp_path, table()).train(entry, numbers=[0])
    assert set(Watcher.seen) == {seen}

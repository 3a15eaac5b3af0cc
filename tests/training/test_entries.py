"""What a classifier's entry, and the study around it, settle before any fit."""

import pytest

from clfbench.errors import UserError
from clfbench.measures.of_study import measures_of, resolve_measures
from clfbench.measures.problem import Problem
from clfbench.study.classifiers import ClassifierEntry
from clfbench.study.datasets import DatasetEntry
from clfbench.study.schema import Study

SVM = {"class": "sklearn.svm.SVC"}
TUNED = SVM | {"tune": {"C": [1, 10]}}


def searches(classifiers, **keys):
    study = Study.model_validate({"datasets": {"d": {"builtin": "iris"}}, "classifiers": classifiers, **keys})
    resolved = resolve_measures(study)
    assert resolve_measures(Study.model_validate(resolved.model_dump())).classifiers == resolved.classifiers
    assert {entry.search.metric for entry in resolved.classifiers.values()} <= measures_of(resolved).keys()
    return [tuple(entry.search.model_dump().values()) for entry in resolved.classifiers.values()]


def test_a_search_takes_each_key_from_its_entry_then_from_the_study():
    entries = {"a": TUNED, "b": TUNED | {"search": {"metric": "accuracy", "iterations": None}}, "untuned": SVM}
    assert searches(entries, metric="roc_auc") == [("roc_auc", 5, None), ("accuracy", 5, None), ("accuracy", 5, None)]
    assert searches(entries, metric="roc_auc", search={"metric": "f1", "folds": 3, "iterations": 7}) == [
        ("f1", 3, 7),
        ("accuracy", 3, None),
        ("accuracy", 5, None),
    ]


def test_a_search_knows_a_measure_by_its_other_names():
    entries = {"a": TUNED, "b": TUNED | {"search": {"metric": "f1_macro"}}}
    assert searches(entries, metric="auc") == [("roc_auc", 5, None), ("f1_macro", 5, None)]


def test_a_cost_is_never_tuned_for():
    assert searches({"a": TUNED}, metric="fit_seconds") == [("accuracy", 5, None)]
    with pytest.raises(UserError, match=r"^search\.metric"):
        searches({"a": TUNED}, search={"metric": "fit_seconds"})


@pytest.mark.parametrize(
    ("keys", "cores"),
    [
        ({}, 1),
        ({"fit_threads": 3, "params": {"n_jobs": -1}}, 3),
        ({"params": {"estimators": [["forest", {"class": "a.B", "params": {"n_jobs": 4}}]]}}, 4),
        ({"tune": {"estimator__thread_count": [1, 2]}}, 2),
        ({"preprocess": [{"class": "a.B", "params": {"n_jobs": 5}}], "fit_threads": 2}, 5),
    ],
)
def test_a_fit_gets_the_cores_that_its_params_ask_for(keys, cores):
    assert ClassifierEntry.model_validate(SVM | keys).cores_per_fit == cores


@pytest.mark.parametrize(
    ("negative", "positive"),
    [("0", "1"), ("0.0", "1.0"), ("-1", "+1"), ("−1", "1"), ("False", "True"), ("no", "Yes")],
)
def test_usual_labels_have_their_usual_positive_even_where_it_is_common(negative, positive):
    entry = DatasetEntry(builtin="wdbc")
    assert Problem.of(entry, [negative, positive], [3, 9]).positive == 1
    assert Problem.of(entry, [positive, negative], [9, 3]).positive == 0
    assert Problem.of(entry, ["1", "2"], [9, 3]).positive == 1
    assert Problem.of(entry, ["1", "10"], [3, 9]).positive == 0

import pickle

import numpy as np
import pytest
from pytest import approx
from sklearn.datasets import make_classification
from sklearn.metrics import get_scorer
from sklearn.naive_bayes import GaussianNB

from clfbench.errors import UserError
from clfbench.evaluation.scoring import value_of
from clfbench.measures import MEASURES, Measure
from clfbench.measures.names import measure_named
from clfbench.measures.problem import Problem
from clfbench.measures.stack import Stack

ANY_CLASSES = [
    *("accuracy", "balanced_accuracy", "matthews_corrcoef", "neg_log_loss", "neg_brier_score"),
    *("roc_auc_ovr", "roc_auc_ovr_weighted", "jaccard_macro", "jaccard_weighted"),
    *(f"{name}_{average}" for name in ("f1", "precision", "recall") for average in ("macro", "weighted", "micro")),
]
TWO_CLASSES = ["f1", "jaccard", "average_precision", "positive_likelihood_ratio", "neg_negative_likelihood_ratio"]


@pytest.mark.parametrize(("classes", "scorers"), [(2, ANY_CLASSES + TWO_CLASSES), (3, [*ANY_CLASSES, "roc_auc_ovo"])])
def test_a_scorers_name_gives_its_value_in_scikit_learn(classes, scorers):
    shares = [0.6, 0.25][: classes - 1]
    features, labels = make_classification(200, n_classes=classes, n_informative=4, weights=shares, random_state=0)
    model = GaussianNB().fit(features, labels)
    problem = Problem("abc"[:classes], 1 if classes == 2 else None)
    stack = Stack(np.zeros_like(labels), labels, model.predict(features), model.predict_proba(features), 1, problem)
    for name in scorers:
        measure = pickle.loads(pickle.dumps(measure_named("metric", name, MEASURES)))
        assert measure.sign * value_of(measure, stack)[0] == approx(get_scorer(name)(model, features, labels)), name


@pytest.mark.parametrize(
    ("given", "name"),
    [
        ("sensitivity", "recall"),
        ("PPV", "precision"),
        ("npv", "negative_predictive_value"),
        ("auc", "roc_auc"),
        ("ROC-AUC", "roc_auc"),
        ("F1-score", "f1"),
        ("logloss", "log_loss"),
    ],
)
def test_usual_names(given, name):
    assert measure_named("metric", given, MEASURES) is MEASURES[name]


def test_a_users_own_measure_keeps_its_name():
    own = Measure("auc", "mine", "", "labels")
    assert measure_named("metric", "auc", MEASURES | {"auc": own}) is own


@pytest.mark.parametrize(
    ("given", "message"), [("sensitivty", "Did you mean 'sensitivity'"), ("neg_accuracy", "not known")]
)
def test_other_names_are_refused(given, message):
    with pytest.raises(UserError, match=message):
        measure_named("metric", given, MEASURES)

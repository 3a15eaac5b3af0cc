"""Slips in a user's estimator are refused before any training."""

import pytest
from sklearn.base import BaseEstimator, ClassifierMixin

from clfbench.errors import UserError
from clfbench.study.classifiers import ClassifierEntry
from clfbench.training.estimators import check_classifier


class Sound(ClassifierMixin, BaseEstimator):
    def fit(self, features, labels):
        return self

    def predict(self, features):
        return [0] * len(features)


class Renaming(Sound):
    def __init__(self, size=1):
        self.how_large = size


class Starred(Sound):
    def __init__(self, *args):
        self.args = args


class Raising(Sound):
    def __init__(self):
        raise KeyError("weights")


class Changing(Sound):
    def __init__(self, sizes=(1,)):
        self.sizes = list(sizes)


class Unsettable(Sound):
    def __init__(self, random_state=None):
        self.random_state = random_state

    def set_params(self):
        return self


def own(kind):
    return {"class": f"{__name__}.{kind.__name__}"}


def bagged(kind):
    return {"class": "sklearn.ensemble.BaggingClassifier", "params": {"estimator": own(kind)}}


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        (own(Renaming), "params of Renaming cannot be read: .* 'size'. scikit-learn's rule"),
        (own(Renaming) | {"tune": {"size": [1, 2]}}, "scikit-learn's rule"),
        (bagged(Renaming), "params of Renaming cannot be read"),
        (own(Starred), r"takes \*args. scikit-learn's rule"),
        (own(Raising), "Raising .* KeyError: 'weights'"),
        (bagged(Changing), "BaggingClassifier must clone Changing, .* scikit-learn's rule"),
        (own(Unsettable), "Unsettable cannot be set up: TypeError: .*set_params"),
    ],
)
def test_a_slip_is_named(entry, message):
    with pytest.raises(UserError, match=message):
        check_classifier(ClassifierEntry.model_validate(entry))


def test_an_estimator_that_is_never_cloned_may_change_its_params():
    piped = {"class": "sklearn.pipeline.Pipeline", "params": {"steps": [["last", own(Changing)]]}}
    for entry in (own(Changing), piped, bagged(Sound)):
        check_classifier(ClassifierEntry.model_validate(entry))

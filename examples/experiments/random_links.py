"""Stands in for your new method. It is a random vector functional-link network, after Pao, Park and Sobajic (1994)."""

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import RidgeClassifier


class RandomLinks(ClassifierMixin, BaseEstimator):
    """Ridge regression on a hidden layer that is never trained and, with `direct`, on the features themselves."""

    def __init__(self, units=100, direct=True, alpha=1.0, random_state=None):
        self.units = units
        self.direct = direct
        self.alpha = alpha
        self.random_state = random_state

    def fit(self, features, labels):
        random, columns = np.random.default_rng(self.random_state), features.shape[1]
        self.weights_ = random.normal(scale=columns**-0.5, size=(columns, self.units))
        self.offsets_ = random.normal(size=self.units)
        self.ridge_ = RidgeClassifier(alpha=self.alpha).fit(self._expanded(features), labels)
        self.classes_ = self.ridge_.classes_
        return self

    def decision_function(self, features):
        return self.ridge_.decision_function(self._expanded(features))

    def predict(self, features):
        return self.ridge_.predict(self._expanded(features))

    def _expanded(self, features):
        hidden = np.maximum(features @ self.weights_ + self.offsets_, 0)
        return np.hstack([features, hidden]) if self.direct else hidden

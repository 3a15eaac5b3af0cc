"""One fitted model: its preprocessing and estimator, fitted on training rows only."""

import random
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.pipeline import Pipeline

from clfbench.arrays import Array
from clfbench.data.dataset import NO_LABEL, Dataset
from clfbench.splitting import assign
from clfbench.splitting.methods import Rows, split_rows
from clfbench.study.classifiers import ClassifierEntry
from clfbench.study.validation import TimeSeries
from clfbench.training.estimators import Template, params_of
from clfbench.training.predictions import ScoreKind
from clfbench.training.preprocess import AutoPreprocessor

# For these, `predict` is the most probable class, so one call gives both. Subclasses may differ and are not matched.
PREDICTS_MOST_PROBABLE = {
    *("LogisticRegression", "LinearDiscriminantAnalysis", "QuadraticDiscriminantAnalysis", "GaussianNB"),
    *("DecisionTreeClassifier", "RandomForestClassifier", "ExtraTreesClassifier", "KNeighborsClassifier"),
    *("GradientBoostingClassifier", "HistGradientBoostingClassifier", "MLPClassifier"),
}
# These define `predict` as the first of the most probable, so they agree in ties too.
BREAKS_TIES_LOW = {"DecisionTreeClassifier", "RandomForestClassifier", "ExtraTreesClassifier"}


@dataclass(frozen=True)
class Answers:
    predicted: Array
    scores: Array | None
    kind: ScoreKind


@dataclass(frozen=True)
class Model:
    auto: AutoPreprocessor | None
    transformers: list[Any]
    estimator: Any
    present: Array  # the data set's classes that the training rows held; the estimator knows them as 0, 1, ...

    def predict(self, dataset: Dataset, rows: Array) -> Answers:
        features = self.auto.transform(dataset.features[rows]) if self.auto else dataset.frame(rows)
        for transformer in self.transformers:
            features = transformer.transform(features)
        with config_context(**_checks(self.auto, self.transformers, is_checked=True)):
            # Some estimators change their input in place, and `predict` still needs it.
            scores, kind = self._scores(features if self._predicts_most_probable else features.copy())
            predicted = self._labels(features, scores if kind == "probabilities" else None)
        if scores is None:
            return Answers(predicted, None, "labels")
        placed = np.full((len(rows), len(dataset.facts.classes)), 0.0 if kind == "probabilities" else -np.inf)
        known = np.asarray(getattr(self.estimator, "classes_", range(len(self.present)))).astype(int)
        columns = self.present[known[known != NO_LABEL]]
        if scores.size == len(rows) and len(columns) == 2:  # of two classes, the second's alone
            second = scores.ravel()
            scores = np.column_stack([1 - second if kind == "probabilities" else -second, second])
        if scores.shape != (len(rows), len(columns)):
            raise ValueError(f"its {kind} have shape {scores.shape}, not a column for each of {len(columns)} classes")
        placed[:, columns] = scores
        return Answers(predicted, placed, kind)

    def _scores(self, features: Any) -> tuple[Array | None, ScoreKind]:
        kind: ScoreKind
        if hasattr(self.estimator, "predict_proba"):
            scores, kind = np.asarray(self.estimator.predict_proba(features), float), "probabilities"
        elif hasattr(self.estimator, "decision_function") and not self._scores_pairs():
            scores, kind = np.asarray(self.estimator.decision_function(features), float), "scores"
        else:
            return None, "labels"
        if np.isnan(scores).any():
            warnings.warn("its scores held NaN, so only its labels are used", stacklevel=1)
            return None, "labels"
        return scores, kind

    def _scores_pairs(self) -> bool:
        params = params_of(self.estimator).items() if len(self.present) > 2 else ()
        return any(key.endswith("decision_function_shape") and value == "ovo" for key, value in params)

    @property
    def _predicts_most_probable(self) -> bool:
        kind = type(self.estimator)
        return kind.__module__.startswith("sklearn.") and kind.__name__ in PREDICTS_MOST_PROBABLE

    def _labels(self, features: Any, probabilities: Array | None) -> Array:
        if probabilities is not None and self._predicts_most_probable:
            codes = probabilities.argmax(axis=1)
            leaders = probabilities > probabilities[np.arange(len(codes)), codes, None] - 1e-9
            counts_votes = getattr(self.estimator, "weights", None) == "uniform"
            breaks_ties_low = counts_votes or type(self.estimator).__name__ in BREAKS_TIES_LOW
            if breaks_ties_low or np.count_nonzero(leaders) == len(codes):
                return np.asarray(self.present[codes])
        codes = np.asarray(self.estimator.predict(features)).ravel()
        if len(codes) != features.shape[0] or not np.isin(codes, np.arange(len(self.present))).all():
            raise ValueError(f"`predict` must give one class a row, out of those that `fit` got; it gave {codes[:5]}")
        return np.asarray(self.present[codes.astype(int)])


def _checks(auto: AutoPreprocessor | None, steps: list[Any], is_checked: bool) -> dict[str, bool]:
    """Which of scikit-learn's checks would only repeat earlier ones."""
    return {"assume_finite": auto is not None and not steps, "skip_parameter_validation": is_checked}


@dataclass
class Learner:
    """A classifier entry on a data set."""

    entry: ClassifierEntry
    dataset: Dataset
    positive: int | None = None  # of two classes
    is_ordered: bool = False  # in time, so that inner folds must look forward too
    _templates: dict[tuple[str, bytes], Template] = field(default_factory=dict)

    @cached_property
    def _level_counts(self) -> Array:
        return np.array([len(self.dataset.levels.get(name, ())) for name in self.dataset.columns])

    def inner_folds(self, train: Array, count: int, seed: int) -> list[tuple[Array, Array]]:
        """Positions in `train`. Groups, and the copies that a resample makes, stay in one fold."""
        units = train if self.dataset.units is None else self.dataset.units[train]
        if self.is_ordered:
            times = train if self.dataset.times is None else self.dataset.times[train]
            rows = Rows(self.dataset.labels[train], units, times)
            forward = split_rows(TimeSeries(method="time_series", folds=count), rows, 0)
            return [(np.asarray(split.train), split.test) for split in forward]
        pool = assign.Pool(self.dataset.labels[train], units)
        everything = np.arange(len(train))
        tests = assign.folds(pool, min(count, len(pool.sizes)), 1, seed)
        return [(np.delete(everything, test), test) for test in tests]

    def fit(self, train: Array, unlabelled: Array, seed: int, candidate: Mapping[str, Any]) -> Model:
        dataset = self.dataset
        is_present = np.bincount(dataset.labels[train]) > 0
        present, labels = np.flatnonzero(is_present), (np.cumsum(is_present) - 1)[dataset.labels[train]]
        if self.positive == 0 and len(present) == 2 and self.entry.weighs_positives:
            present, labels = present[::-1], 1 - labels
        key = (repr(candidate), present.tobytes())
        if not (is_checked := key in self._templates):
            self._templates[key] = Template(self.entry, candidate)
            self._templates[key].name_classes(dataset.facts.classes, present.tolist())
        *steps, estimator = self._templates[key].fresh(seed)
        # For estimators that take no seed and draw from the global generators.
        np.random.seed(seed)  # noqa: NPY002
        random.seed(seed)

        rows = np.concatenate([train, unlabelled]) if len(unlabelled) else train
        auto = None
        if "auto" in self.entry.preprocess:
            auto = AutoPreprocessor(self._level_counts, has_gaps=dataset.facts.missing_cells > 0)
        with config_context(**_checks(auto, steps, is_checked)):
            features = auto.fit_transform(dataset.features[rows]) if auto else dataset.frame(rows)
            features, labels, transformers = _fit_steps(steps, features, labels)
            if features.shape[0] == len(train):
                self._keep_units_whole(estimator, train, seed)
            estimator.fit(features, np.concatenate([labels, np.full(len(unlabelled), NO_LABEL)]))
        return Model(auto, transformers, estimator, present)

    def _keep_units_whole(self, estimator: Any, train: Array, seed: int) -> None:
        """An estimator that cross-validates inside `fit` would otherwise split a row's copies, or its group."""
        if type(estimator) is Pipeline:  # its steps keep the rows; those of imbalanced-learn's subclass may not
            for _, step in estimator.steps:
                self._keep_units_whole(step, train, seed)
        folds = getattr(estimator, "cv", "absent")
        # TargetEncoder takes no list of folds, and RidgeClassifierCV's default means leave-one-out.
        is_sklearn = type(estimator).__module__.startswith("sklearn.") and hasattr(estimator, "predict")
        is_sklearn = is_sklearn and "Ridge" not in type(estimator).__name__
        has_ties = self.dataset.units is not None or (np.diff(train) == 0).any()
        if is_sklearn and isinstance(folds, int | None) and has_ties:
            estimator.cv = self.inner_folds(train, folds or 5, seed)


def _fit_steps(steps: list[Any], features: Any, labels: Array) -> tuple[Any, Array, list[Any]]:
    """Steps learn from the labelled rows, which come first. Samplers act in training only, so they are not returned."""
    if not steps:
        return features, labels, []
    unlabelled = features[len(labels) :] if len(features) > len(labels) else None
    features, transformers = features[: len(labels)], []
    for step in steps:
        if hasattr(step, "fit_resample"):
            features, labels = step.fit_resample(features, labels)
            continue
        # fit_transform is not always fit, then transform: TargetEncoder cross-fits in it.
        if hasattr(step, "fit_transform"):
            features = step.fit_transform(features, labels)
        else:
            features = step.fit(features, labels).transform(features)
        unlabelled = None if unlabelled is None else step.transform(unlabelled)
        transformers.append(step)
    return features if unlabelled is None else np.concatenate([features, unlabelled]), labels, transformers

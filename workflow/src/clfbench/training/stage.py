"""Fit a pipeline one step at a time, so that tuning can share its first steps and rows can be followed through it."""

import random
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from clfbench.arrays import Array
from clfbench.data.dataset import NO_LABEL
from clfbench.errors import UserError
from clfbench.training import inner_cv
from clfbench.training.folds import Ties
from clfbench.training.rows import UNKNOWN, find, stacked, take


@dataclass(frozen=True)
class Stage:
    """The steps that are fitted so far, and the rows as they leave the last one."""

    steps: list[tuple[str, Any]]
    features: Any
    labels: Array  # codes. Rows without a label come last.
    others: dict[str, Any]  # features that the steps transform and never learn from, by their purpose
    ties: Ties | None  # None once a sampler has made up rows
    was_bound: bool  # whether the rows had groups, copies or an order before any step
    has_units: bool
    seed: int
    auto_steps: int = 0  # how many of the first steps are those of `auto`

    def copy(self) -> Self:
        """For a step or estimator that may change its input in place, while another still needs it."""
        return replace(self, features=deepcopy(self.features), others=deepcopy(self.others))

    def transformed(self, name: str, step: Any, keeps_names: bool = False) -> Self:
        if keeps_names and hasattr(step, "set_output"):
            try:
                return self.transformed(name, deepcopy(step).set_output(transform="pandas"))
            except UserError:
                raise
            except ValueError:
                pass  # Its output is sparse, or has no names. Any other fault shows again below.
        step, features = self._fit(step, self._fit_transform)
        others = {purpose: step.transform(rows) for purpose, rows in self.others.items()}
        return replace(self, steps=[*self.steps, (name, step)], features=features, others=others)

    def resampled(self, name: str, sampler: Any, follows_rows: bool) -> Self:
        """A sampler changes the training rows only. Following them costs time, and only inner folds need it."""
        sampler, (features, labels) = self._fit(sampler, lambda it: it.fit_resample(self.features, self.labels))
        ties = None
        if follows_rows and self.ties:
            sources = getattr(sampler, "sample_indices_", None)
            sources = find(features, self.features, self._groups) if sources is None else np.asarray(sources)
            ties = None if UNKNOWN in sources else self.ties.take(sources)
        return replace(
            self, steps=[*self.steps, (name, sampler)], features=features, labels=np.asarray(labels), ties=ties
        )

    def finished(self, name: str, estimator: Any, **arguments: Any) -> Self:
        estimator, _ = self._fit(estimator, lambda it: it.fit(self.features, self.labels, **arguments))
        return replace(self, steps=[*self.steps, (name, estimator)])

    def on_labelled_rows(self, add_step: Callable[[Self], Self]) -> Self:
        """Add a step that might take NO_LABEL for a class. It transforms the unlabelled rows, and learns nothing."""
        unlabelled = np.flatnonzero(self.labels == NO_LABEL)
        if not len(unlabelled):
            return add_step(self)
        labelled = np.arange(unlabelled[0])
        after = add_step(
            replace(
                self,
                features=take(self.features, labelled),
                labels=self.labels[labelled],
                others=self.others | {"unlabelled": take(self.features, unlabelled)},
                ties=self.ties and self.ties.take(labelled),
            )
        )
        others = dict(after.others)
        return replace(
            after,
            features=stacked(after.features, others.pop("unlabelled")),
            labels=np.concatenate([after.labels, self.labels[unlabelled]]),
            others=others,
            ties=after.ties and self.ties and after.ties.followed_by(self.ties.take(unlabelled)),
        )

    @property
    def _groups(self) -> Array | None:
        return self.ties.units if self.ties and self.has_units else None

    def _fit_transform(self, step: Any) -> Any:
        # fit_transform is not always fit, then transform: TargetEncoder cross-fits in it.
        if hasattr(step, "fit_transform"):
            return step.fit_transform(self.features, self.labels)
        step.fit(self.features, self.labels)
        return step.transform(self.features)

    def _fit(self, estimator: Any, fit: Callable[[Any], Any]) -> tuple[Any, Any]:
        # For estimators that take no seed and draw from the global generators.
        np.random.seed(self.seed)  # noqa: NPY002
        random.seed(self.seed)
        is_bound = self.ties.bind if self.ties else self.was_bound
        if not is_bound or not (found := inner_cv.cross_validators(estimator)):
            return estimator, fit(estimator)
        if self.ties is None:
            name = type(found[0]).__name__
            raise UserError(
                f"the cross-validation in {name} cannot {inner_cv.KEEPING}, because a sampler before it makes up "
                f"rows. Put the sampler inside {name}, in an imblearn.pipeline.Pipeline, or use one that only copies "
                "or drops rows."
            )
        return inner_cv.Input(self.features, self.labels, self.ties, self._groups, self.seed).fit(estimator, fit)

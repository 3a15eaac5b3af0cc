"""The true value and every method's estimate, for one classifier on each sample."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import isfinite, nan
from typing import NamedTuple

import numpy as np

from clfbench.arrays import Array
from clfbench.evaluation.assess import Assessor
from clfbench.evaluation.result import Sample
from clfbench.measures import Measure
from clfbench.measures.problem import Problem
from clfbench.splitting.audit import Trial
from clfbench.splitting.splits import Splits
from clfbench.study.audit import AuditEntry
from clfbench.training.audit import Trained
from clfbench.training.predictions import Cell

BOOTSTRAP_ESTIMATORS = {"632": ".632", "632plus": ".632+"}


class Reading(NamedTuple):
    """One way to an estimate: a method and, for the bootstrap, one of its estimators."""

    method: str
    estimator: str
    label: str


def readings_of(entry: AuditEntry) -> list[Reading]:
    return [
        Reading(name, estimator, f"{method.label or name} {shown}".rstrip())
        for name, method in entry.methods.items()
        for estimator, shown in (BOOTSTRAP_ESTIMATORS if method.method == "bootstrap" else {"": ""}).items()
    ]


@dataclass(frozen=True)
class Scored:
    """One classifier. NaN is undefined."""

    truth: Array  # (samples,)
    estimates: Array  # (readings, samples)
    gaps: dict[str | None, str]  # the commonest reason for an undefined value, by method; None for the true value


def score_trials(
    trials: Sequence[Trial], trained: Sequence[Trained], entry: AuditEntry, problem: Problem, measure: Measure
) -> Scored:
    """Both sequences are in the order of their numbers."""
    readings = readings_of(entry)
    truth, estimates = np.empty(len(trials)), np.empty((len(readings), len(trials)))
    reasons: dict[str | None, Counter[str]] = {}

    def values(method: str | None, splits: Splits | str, cell: Cell) -> dict[str, float]:
        found, why = _estimates(splits, cell, problem, measure)
        if why:
            reasons.setdefault(method, Counter())[why] += 1
        return found

    for index, (trial, cells) in enumerate(zip(trials, trained, strict=True)):
        truth[index] = values(None, trial.truth, cells.truth).get("", nan)
        by_method = {name: values(name, splits, cells.methods[name]) for name, splits in trial.methods.items()}
        estimates[:, index] = [by_method[it.method].get(it.estimator, nan) for it in readings]
    return Scored(truth, estimates, {method: why.most_common(1)[0][0] for method, why in reasons.items()})


def _estimates(splits: Splits | str, cell: Cell, problem: Problem, measure: Measure) -> tuple[dict[str, float], str]:
    """The defined ones by estimator, with the one that a study reports under "", and why any is lacking."""
    if isinstance(splits, str) or cell.fits.error:
        return {}, str(cell.fits.error)
    # Intervals are not audited, so the test set is not resampled and its size does not matter.
    assessor = Assessor(splits, problem, {measure.name: measure}, Sample(len(splits.labels), 1, 1), None, 0)
    found = assessor.assess(cell)
    estimate, resampled = found.estimates[measure.name], found.bootstrap.get(measure.name)
    values = {key: resampled[key] for key in BOOTSTRAP_ESTIMATORS} if resampled else {"": estimate.value}
    defined = {key: value for key, value in values.items() if isfinite(value)}
    why = f"{measure.label} is undefined where {estimate.why_undefined or measure.undefined or 'it has no value'}"
    return defined, why * (len(defined) < len(values))

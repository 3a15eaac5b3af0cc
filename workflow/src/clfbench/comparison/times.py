"""What training costs, on one data set or over several."""

from collections.abc import Sequence
from statistics import geometric_mean

from clfbench.evaluation.result import Evaluation
from clfbench.measures.of_models import TRAINING_TIME


def training_seconds(evaluations: Sequence[Evaluation], classifiers: Sequence[str]) -> dict[str, float]:
    """The geometric mean, which keeps the ratios between classifiers and which no large data set dominates.

    It is over the data sets on which all have a time, apart from those classifiers that have none anywhere.
    """
    each = [_seconds(evaluation) for evaluation in evaluations]
    timed = [name for name in classifiers if any(name in seconds for seconds in each)]
    common = [seconds for seconds in each if all(name in seconds for name in timed)]
    return {name: geometric_mean(seconds[name] for seconds in common) for name in timed} if common else {}


def _seconds(evaluation: Evaluation) -> dict[str, float]:
    times = {name: assessment.estimates.get(TRAINING_TIME) for name, assessment in evaluation.assessments.items()}
    return {name: time.value for name, time in times.items() if time and time.value > 0}

"""The results of a table of scores made elsewhere."""

from typing import Literal

import pandas as pd

from clfbench.comparison.compare import compare_across, compare_within
from clfbench.comparison.result import Question
from clfbench.errors import UserError, suggest
from clfbench.evaluation.given_scores import FoldDesign, evaluations_of, measure_of
from clfbench.results.results import Results
from clfbench.study.schema import ACROSS

VIEW = "given"


def results_of_scores(
    scores: pd.DataFrame,
    *,
    metric: str = "score",
    lower_is_better: bool = False,
    baseline: str | None = None,
    alpha: float = 0.05,
    equivalence: float | None = None,
    title: str = "Classifier comparison",
    rows: Literal["datasets", "folds"] = "datasets",
    method: Literal["kfold", "holdout", "5x2cv"] | None = None,
    folds: int | None = None,
    repeats: int | None = None,
    test_size: float | None = None,
) -> Results:
    """The options are those of `clfbench.compare`."""
    if not 0 < alpha < 0.5 or not (equivalence is None or equivalence > 0) or rows not in ("datasets", "folds"):
        raise UserError("`alpha` must lie between 0 and 0.5, `equivalence` above 0, and `rows` be datasets or folds.")
    measure = measure_of(scores, metric, rows, lower_is_better)
    evaluations = evaluations_of(scores, measure, rows, FoldDesign(method, folds, repeats, test_size))
    labels = {name: name for name in next(iter(evaluations.values())).assessments}
    if baseline is not None and baseline not in labels:
        raise UserError(f"the baseline {baseline!r} is not in the table. {suggest(baseline, labels)}")
    if ACROSS in evaluations:
        raise UserError(f"the data set name {ACROSS} is reserved. Rename it.")

    question, measures = Question(measure, alpha, baseline, equivalence, labels), {measure.name: measure}
    datasets = {name: name for name in evaluations}
    comparisons = {name: compare_within(each, question, measures) for name, each in evaluations.items()}
    if len(evaluations) > 1:
        comparisons[ACROSS] = compare_across(evaluations, comparisons, question, datasets)
    return Results(
        title,
        question,
        measures,
        datasets,
        {VIEW: VIEW},
        {name: {VIEW: each} for name, each in evaluations.items()},
        {name: {VIEW: each} for name, each in comparisons.items()},
    )

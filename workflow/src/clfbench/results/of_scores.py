"""The results of a table of scores made elsewhere."""

from collections.abc import Mapping

import pandas as pd

from clfbench.comparison.result import Question
from clfbench.errors import UserError, suggest
from clfbench.evaluation.given_measure import Direction, identify, names_same_measure
from clfbench.evaluation.given_scores import FoldDesign, evaluations_of
from clfbench.readers.score_layout import scores_in
from clfbench.results.results import Results
from clfbench.study.schema import ACROSS
from clfbench.verdicts.compare import compare_across, compare_within

VIEW = "given"


def results_of_scores(
    table: pd.DataFrame,
    *,
    metric: str | None,
    better: Direction | None,
    columns: Mapping[str, str],
    design: FoldDesign | None,
    baseline: str | None,
    alpha: float,
    equivalence: float | None,
    title: str,
) -> Results:
    """Without a `design` the rows are data sets, and with one they are folds. The rest is as in `clfbench.compare`."""
    measure, scores = identify(
        scores_in(table, design is not None, metric, columns, names_same_measure), metric, better
    )
    evaluations = evaluations_of(scores, measure, design)
    labels = {name: name for name in scores.classifiers}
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

"""Every number that a manuscript may quote, by key, with the digits that it has in the report."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TypeAlias

from clfbench.comparison.result import Comparison, Difference
from clfbench.evaluation.result import Estimate
from clfbench.formatting import UNDEFINED, number, p_value
from clfbench.latex import latex
from clfbench.report.paper.escape import key_part
from clfbench.report.values import decimals_of
from clfbench.results.results import Results
from clfbench.verdicts.wording import difference_decimals

# The names that make up a key, and its parts by name.
Row: TypeAlias = tuple[tuple[str, ...], dict[str, str]]

OPERATING_POINT = ("specificity", "recall", "threshold", "precision_at_prevalence", "target_precision_at_prevalence")


def study_rows(results: Results) -> Iterator[Row]:
    yield ("alpha",), {"value": f"{results.question.alpha:g}"}
    yield ("datasets",), _count(len(results.evaluations))
    yield ("classifiers",), _count(len(results.question.labels))


def dataset_rows(results: Results, dataset: str) -> Iterator[Row]:
    """`dataset` can be ACROSS."""
    if facts := results.facts.get(dataset):
        for name in ("rows", "missing_cells", "duplicate_rows", "unlabelled_rows", "groups"):
            if (count := getattr(facts, name)) is not None:
                yield (dataset, name), _count(count)
        yield (dataset, "features"), _count(facts.features)
        yield (dataset, "classes"), _count(len(facts.classes))
        for name, count in zip(facts.classes, facts.class_counts, strict=True):
            yield (dataset, name, "rows"), _count(count)
    for view, comparison in results.comparisons[dataset].items():
        for key, parts in (*_estimates(results, dataset, view), *_differences(comparison), *_tests(comparison)):
            yield (dataset, view, *key), parts


def latex_row(row: Row) -> str:
    """An undefined number is left out, so that quoting it is an error and not a dash in a sentence."""
    key, parts = row
    pairs = "".join(f"{{{name}}}{{{_latex_number(text)}}}" for name, text in parts.items() if text != UNDEFINED)
    return pairs and f"\\clfrow{{{'/'.join(map(key_part, key))}}}{{{pairs}}}%\n"


def _latex_number(text: str) -> str:
    return text.replace("< ", r"\clfbelow ") if text.isascii() else latex(text)


def _count(count: int) -> dict[str, str]:
    return {"value": f"{count:,}"}


def _with_interval(it: Estimate | Difference, decimals: int) -> dict[str, str]:
    return {"value": number(it.value, decimals), "low": number(it.low, decimals), "high": number(it.high, decimals)}


def _estimates(results: Results, dataset: str, view: str) -> Iterator[Row]:
    comparison, metric = results.comparisons[dataset][view], results.question.measure
    evaluation = results.evaluations.get(dataset, {}).get(view)
    assessments = evaluation.assessments if evaluation else {}
    if comparison.design.traits.has_splits:
        yield ("splits",), _count(comparison.design.splits)
    for name, measure in (results.measures if evaluation else {metric.name: metric}).items():
        estimates = {key: it.estimates[name] for key, it in assessments.items()} or comparison.estimates
        decimals = decimals_of(measure, estimates.values())
        for classifier, estimate in estimates.items():
            parts = _with_interval(estimate, decimals)
            if name == metric.name and classifier in comparison.mean_ranks:
                parts["rank"] = number(comparison.mean_ranks[classifier], 2)
            if evaluation:
                parts |= {key: number(it) for key, it in assessments[classifier].bootstrap.get(name, {}).items()}
            yield (classifier, name), parts
    for point in results.evaluations[dataset][view].operating_points if dataset in results.evaluations else []:
        yield (point.classifier, "operating_point"), {name: number(getattr(point, name)) for name in OPERATING_POINT}


def _differences(comparison: Comparison) -> Iterator[Row]:
    """Both ways round, so that a key does not depend on who is ahead."""
    decimals = difference_decimals(comparison.differences)
    for given in comparison.differences:
        opposite = replace(given, a=given.b, b=given.a, value=-given.value, low=-given.high, high=-given.low)
        for it in (given, replace(opposite, wins=given.losses, losses=given.wins)):
            parts = _with_interval(it, decimals)
            if it.outcome != "untested":
                parts |= {"p": p_value(it.p_adjusted), "p_equivalent": number(it.p_equivalent, 2)}
                parts |= {"wins": f"{it.wins:,}", "ties": f"{it.ties:,}", "losses": f"{it.losses:,}"}
            yield (it.a, it.b, "difference"), parts


def _tests(comparison: Comparison) -> Iterator[Row]:
    yield ("critical_difference",), {"value": number(comparison.critical_difference, 2)}
    for it in comparison.tests:
        parts = {"value": number(it.statistic, 2), "df": it.df or UNDEFINED}
        parts |= {"p": p_value(it.p_adjusted), "p_unadjusted": p_value(it.p_value)}
        yield ((it.a, it.b, it.test) if it.a else (it.test,)), parts

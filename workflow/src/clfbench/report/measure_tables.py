"""Tables of estimates."""

from collections import Counter
from math import isnan

import numpy as np

from clfbench.comparison.result import Comparison
from clfbench.evaluation.result import Estimate
from clfbench.formatting import capitalised, counted, listing
from clfbench.report.model import Table, Value
from clfbench.report.values import NO_VALUE, count, decimals_of, estimate_values, marks_explained, plain
from clfbench.report.view import View, heading
from clfbench.results.results import Results
from clfbench.study.schema import ACROSS

COMPANIONS = ("accuracy", "balanced_accuracy", "f1", "roc_auc")
PER_CLASS = ("recall", "specificity", "precision", "f1", "roc_auc", "average_precision")
MOST_CLASS_ROWS = 400
ESTIMATORS = {
    "apparent": "Apparent",
    "original": "Original",
    "out_of_bag": "Out of bag",
    "632": ".632",
    "632plus": ".632+",
}


def headline_table(view: View) -> Table:
    measures = [
        name for name in dict.fromkeys([view.results.question.measure.name, *COMPANIONS]) if name in view.values
    ]
    return view.by_classifier("headline", "Main results", view.how_to_read, measures[:4])


def ranking_table(view: View, name: str) -> Table:
    measure, values, estimates = view.results.measures[name], view.values[name], view.estimates(name)
    order = sorted(values, key=lambda it: np.nan_to_num(-measure.sign * values[it].number, nan=np.inf))
    rows: list[list[str | Value]] = [[view.classifiers[it], values[it]] for it in order]
    header = ["Classifier", heading(measure)]
    if any(remarks := [_remark(estimates[it], view) for it in order]):
        header, rows = [*header, "Remark"], [[*row, remark] for row, remark in zip(rows, remarks, strict=True)]
    formula = measure.formula.replace("`", "")
    caption = f"{measure.title}: {formula}. {measure.better.capitalize()} is better. {view.how_to_read}"
    return view.table(f"ranking_{name}", f"Ranked by {measure.label}", caption, header, rows)


def _remark(estimate: Estimate, view: View) -> str:
    if isnan(estimate.value):
        return f"undefined, because {estimate.why_undefined.replace('`', '')}"
    if estimate.left_out:
        splits = counted(view.evaluation.design.splits, "split")
        return f"without {estimate.left_out:,} of {splits}, where {estimate.why_undefined}"
    return {"pooled": "from summed confusion matrices", "632plus": ".632+", "out_of_bag": "out of bag"}.get(
        estimate.estimator, ""
    )


def all_measures_table(view: View) -> Table:
    rows: list[list[str | Value]] = [
        [heading(view.results.measures[name]), *values.values()]
        for name, values in view.values.items()
        if view.results.measures[name].needs not in ("fits", "overlap")
    ]
    return view.table("measures", "All measures", view.how_to_read, ["Measure", *view.classifiers.values()], rows)


def remarks(view: View) -> list[str]:
    """Why values are missing or estimated differently, with the measures that share a reason in one sentence."""
    measures_of: dict[tuple[str, str], list[str]] = {}
    for name, measure in view.results.measures.items():
        classifiers_of: dict[str, list[str]] = {}
        for classifier, estimate in view.estimates(name).items():
            if (remark := _remark(estimate, view)) not in ("", ".632+"):
                classifiers_of.setdefault(remark, []).append(view.classifiers[classifier])
        for remark, labels in classifiers_of.items():
            whose = "" if len(labels) == len(view.classifiers) else f" of {listing(labels, 4)}"
            measures_of.setdefault((whose, remark), []).append(measure.label)
    sentences = [f"{listing(labels, 40)}{whose}: {remark}." for (whose, remark), labels in measures_of.items()]
    return list(map(capitalised, sentences))


def per_class_table(view: View) -> Table | None:
    assessments, problem = view.evaluation.assessments, view.evaluation.problem
    if problem is None:
        return None
    shown = [name for name in PER_CLASS if any(name in it.per_class for it in assessments.values())]
    fits = len(problem.classes) * len(assessments) <= MOST_CLASS_ROWS
    rows: list[list[str | Value]] = []
    for classifier, label in view.classifiers.items():
        it = assessments[classifier]
        for index, name in enumerate(problem.classes if fits else ()):
            rows.append(
                [label, name, *(plain(it.per_class[m][index]) if m in it.per_class else NO_VALUE for m in shown)]
            )
        for average in ("macro", "weighted", "micro"):
            values = (plain(it.averages.get(m, {}).get(average, np.nan)) for m in shown)
            rows.append([label, f"({average} average)", *values])
    caption = "Each class against the rest. tables/per_class.csv and tables/averages.csv hold every class and measure."
    header = ["Classifier", "Class", *(view.results.measures[name].title for name in shown)]
    return view.table("per_class", "Measures by class", caption, header, rows)


def bootstrap_table(view: View) -> Table | None:
    measure = view.results.question.measure
    values = {name: view.evaluation.assessments[name].bootstrap.get(measure.name) for name in view.classifiers}
    rows: list[list[str | Value]] = [
        [view.classifiers[name], *(plain(each.get(estimator, np.nan)) for estimator in ESTIMATORS)]
        for name, each in values.items()
        if each
    ]
    caption = (
        "Apparent and original test on training rows and flatter a classifier; out of bag trains on fewer distinct "
        "rows and is pessimistic. The last two weigh these, and .632+ allows for overfitting."
    )
    header = ["Classifier", *ESTIMATORS.values()]
    return view.table("bootstrap", f"Bootstrap estimates of {measure.label}", caption, header, rows) if rows else None


def operating_point_table(view: View) -> Table | None:
    points = view.evaluation.operating_points
    if view.results.study is None or not points:
        return None
    entry = view.results.study.datasets[view.dataset]
    columns = {"Specificity": "specificity", "Recall reached": "recall", "Threshold": "threshold"}
    caption = "Each row was scored at a threshold chosen on other rows, so the recall reached can miss its target."
    if entry.prevalence:
        columns |= {
            "Precision at target": "target_precision_at_prevalence",
            "Precision as is": "precision_at_prevalence",
        }
        caption += (
            f" Precision is for a prevalence of {entry.prevalence * 100:g}%; “as is” keeps the classifier’s own labels."
        )
    elif all(isnan(it.specificity) for it in points):
        return None
    for why in dict.fromkeys(it.why_undefined for it in points if it.why_undefined):
        caption += f" There is no threshold where {why}."
    points.sort(key=lambda it: list(view.classifiers).index(it.classifier))
    rows: list[list[str | Value]] = [
        [view.classifiers[it.classifier], *(plain(getattr(it, name)) for name in columns.values())] for it in points
    ]
    title = f"Specificity at {entry.recall_target * 100:g}% recall"
    return view.table("operating_point", title, caption, ["Classifier", *columns], rows)


def cost_table(view: View) -> Table | None:
    measures = [name for name in view.values if view.results.measures[name].needs in ("fits", "overlap")]
    caption = (
        "Means over the fits, each on one core unless its classifier asks for more. Complexity counts leaves, non-zero "
        "coefficients, support vectors or stored rows, so it compares like with like only."
    )
    return view.by_classifier("costs", "Cost and stability", caption, measures) if measures else None


def tuning_table(view: View) -> Table | None:
    rows: list[list[str | Value]] = []
    for classifier, label in view.classifiers.items():
        fits = view.results.fits.get((view.dataset, view.name, classifier))
        for param in fits.chosen[0] if fits and fits.chosen else ():
            assert fits is not None
            wins = Counter(_shown(chosen[param]) for chosen in fits.chosen)
            rows += [[label, param, value, count(times)] for value, times in wins.most_common(8)]
            if rest := sum(times for _, times in wins.most_common()[8:]):
                rows.append([label, param, f"({len(wins) - 8} others)", count(rest)])
    caption = "How often each value won the search inside a training set."
    return (
        view.table("tuning", "Tuned values", caption, ["Classifier", "Param", "Value", "Wins"], rows) if rows else None
    )


def _shown(value: object) -> str:
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def across_table(results: Results, views: list[View], comparison: Comparison, name: str) -> Table:
    """Data sets by classifiers."""
    measure, question = results.measures[name], results.question
    names = list(dict.fromkeys([*comparison.order, *(name for view in views for name in view.classifiers)]))
    decimals = decimals_of(measure, (it for view in views for it in view.estimates(name).values()))
    rows: list[list[str | Value]] = []
    for view in views:
        values = (view.values.get(name, {}).get(it, NO_VALUE) for it in names)
        aligned = (plain(it.number, decimals)._replace(standing=it.standing) for it in values)
        rows.append([results.dataset_labels[view.dataset], *aligned])
    caption = f"Under {comparison.design.description}. {measure.better.capitalize()} is better."
    tested = [view.comparison for view in views if view.comparison.deciding_test]
    if name == question.measure.name and tested:
        caption += f" Read along a row. {marks_explained(tested[0])}"
    else:
        caption += " The best value in each row is bold."
    if name == question.measure.name and comparison.mean_ranks:
        means = estimate_values(measure, comparison.estimates, comparison)
        rows.append(["Mean", *(means.get(it, NO_VALUE) for it in names)])
        rows.append(["Mean rank", *(plain(comparison.mean_ranks.get(it, np.nan), 2) for it in names)])
        caption += _about_the_means(comparison, len(views))
    title = f"{heading(measure)} on each data set"
    rows = rows if names else []
    return Table(f"{ACROSS}/{views[0].name}/{name}", title, caption, ["Data set", *map(question.label, names)], rows)


def _about_the_means(comparison: Comparison, datasets: int) -> str:
    text = ""
    if comparison.not_worse:
        text += " Among the means, † marks those that the test across data sets could not tell from the best."
    if comparison.design.splits < datasets:
        counted_over = counted(comparison.design.splits, "data set")
        text += f" Means and ranks count {counted_over}; the verdict says why."
    return text

"""What the methods text says of own columns, thresholds, cohorts, calibration and subgroups."""

from collections.abc import Iterator

from clfbench.formatting import counted, listing
from clfbench.report.bibliography import cite
from clfbench.report.notices import EVERY, grouped
from clfbench.results.results import Results
from clfbench.study.classifiers import Aim, ClassifierEntry
from clfbench.study.schema import Study
from clfbench.training.thresholds import FOLDS


def columns_and_thresholds(results: Results, study: Study) -> Iterator[str]:
    labels = study.labels("classifiers")
    for name, entry in study.classifiers.items():
        if entry.features:
            kept = [column for column in entry.features if column not in entry.without]
            yield f"{labels[name]} used only {listing(kept, EVERY)}."
        elif entry.without:
            yield f"{labels[name]} used all features but {listing(entry.without, EVERY)}."
    rules = ((_rule(results, name, entry), labels[name]) for name, entry in study.classifiers.items())
    for rule, who in grouped(rules).items():
        if rule:
            yield f"For {listing(who, EVERY)}, a row was called positive at or above {rule}."


def _rule(results: Results, name: str, entry: ClassifierEntry) -> str:
    if isinstance(entry.threshold, Aim):
        [(rate, share)] = entry.threshold.model_dump(exclude_none=True).items()
        scores = "" if entry.column else f", on scores from {FOLDS}-fold cross-validation"
        return f"a threshold that was chosen for {share * 100:g}% {rate} inside each training set{scores}"
    if entry.threshold is not None:
        return f"a score of {entry.threshold:g}"
    if not entry.column:
        return ""
    kinds = {fits.score_kind for cell, fits in results.fits.items() if cell[2] == name}
    return "the score that maximised Youden’s index on each training set" if "scores" in kinds else "a score of 0.5"


def cohorts_and_subgroups(results: Results, study: Study) -> Iterator[str]:
    for name, entry in study.datasets.items():
        if entry.cohorts:
            facts, of = results.facts[name], f" of {results.dataset_labels[name]}" if len(study.datasets) > 1 else ""
            cohorts = listing([f"{it.name} ({counted(sum(it.class_counts), 'row')})" for it in facts.cohorts], EVERY)
            yield (
                f"For external validation, each model was frozen on the {sum(facts.development_counts):,} development "
                f"rows{of} and applied to {cohorts}, which had no part in any fitting, tuning or other validation."
            )
    evaluations = [it for *_, it in results.each_evaluation()]
    if columns := list(dict.fromkeys(group.column for it in evaluations for group in it.subgroups)):
        yield f"The same predictions were also scored within each level of {listing(columns, EVERY)}."
    if any(it.net_benefit for it in evaluations) and any(map(study.is_applied, study.datasets)):
        yield (
            f"Calibration slope, intercept and the observed-to-expected ratio{cite('vancalster2019')} were computed "
            "from the pooled test rows of each repeat, with intervals from each row’s influence on them, and "
            f"usefulness was judged by decision curves{cite('vickers2006')}."
        )

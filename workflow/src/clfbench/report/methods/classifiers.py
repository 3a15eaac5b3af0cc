"""What the methods text says of the classifiers."""

from collections.abc import Iterator

from clfbench.formatting import counted, listing
from clfbench.measures.of_study import measures_of
from clfbench.report.notices import EVERY, grouped
from clfbench.report.settings import candidates, with_params
from clfbench.results.results import Results
from clfbench.study.classifiers import ClassifierEntry
from clfbench.study.schema import Study


def classifiers(results: Results, study: Study) -> Iterator[str]:
    labels = study.labels("classifiers")
    described = [
        f"{labels[name]} ({with_params(it.class_path, it.params) if it.class_path else 'predictions made elsewhere'})"
        for name, it in study.classifiers.items()
    ]
    yield f"We evaluated {listing(described, EVERY)}."
    trained = {labels[name]: it for name, it in study.classifiers.items() if it.class_path}
    applied = {label: _applied(results, name) for name, label in labels.items()}
    for how, who in grouped((_preprocessing(it, applied[label]), label) for label, it in trained.items()).items():
        yield f"Preprocessing {how}." if len(who) == len(labels) else f"For {listing(who, EVERY)}, preprocessing {how}."
    for label, entry in trained.items():
        if entry.tune:
            yield _tuning(label, entry, results, study)
        if "hypercube" in applied[label]:
            yield "Its candidates were drawn anew for each split, as a Latin hypercube."
        if stopping := entry.early_stopping:
            yield (
                f"For {label}, {stopping.fraction * 100:g}% of each training set was held out, and boosting stopped "
                f"when the loss on it had not fallen for {counted(stopping.rounds, 'round')}."
            )
    if any(it.tune or it.early_stopping for it in trained.values()):
        yield "Other parameters kept their defaults."
    elif trained:
        yield "Other parameters kept their defaults, and none was tuned."


def _applied(results: Results, classifier: str) -> set[str]:
    """What its fits noted of the choices that depend on the estimator and the data, such as `unscaled`."""
    return {word for (*_, name), fits in results.fits.items() if name == classifier for word in fits.applied}


def _auto(applied: set[str]) -> str:
    numbers = "median imputation and standardisation of numbers"
    if "unscaled" in applied:
        numbers = "median imputation of numbers"
    elif "sparse" in applied:
        numbers += " (in sparse data, division by the largest absolute value instead of standardisation)"
    steps = [numbers, "one-hot encoding of categories"]
    if "tf-idf" in applied:
        steps.append("TF-IDF weighting of free text")
    return listing(steps)


def _preprocessing(entry: ClassifierEntry, applied: set[str]) -> str:
    steps = [
        _auto(applied) if step == "auto" else with_params(step.class_path, step.params) for step in entry.preprocess
    ]
    return f"was fitted on each training set alone: {', then '.join(steps)}" if steps else "was not applied"


def _tuning(label: str, entry: ClassifierEntry, results: Results, study: Study) -> str:
    space = listing([f"{name} ({candidates(values)})" for name, values in entry.tune.items()], EVERY)
    search = f"a random search of {counted(entry.candidate_count, 'candidate')}"
    if entry.candidate_count == entry.grid_size:
        search = "a grid search"
    stratified, forward = f"{entry.search.folds}-fold stratified cross-validation", "forward validation"
    are_ordered = {it.design.traits.is_ordered for *_, it in results.each_evaluation()}
    if are_ordered == {True}:
        inner = f"{forward} on {entry.search.folds} blocks in time"
    else:
        inner = f"{stratified} ({forward} where the splits followed time)" if True in are_ordered else stratified
    return (
        f"{label} was tuned for {measures_of(study)[entry.search.metric].label} by {search} over {space}, "
        f"with {inner} inside each training set."
    )


def unlabelled(study: Study) -> Iterator[str]:
    labels = study.labels("classifiers")
    if learners := [labels[name] for name, entry in study.classifiers.items() if entry.is_semi_supervised]:
        others = "; the other classifiers saw only labelled rows" if len(learners) < len(labels) else ""
        yield f"Training was semi-supervised for {listing(learners, EVERY)}, with the unlabelled rows too{others}."


def failures(results: Results) -> Iterator[str]:
    failed = ((classifier, dataset) for (dataset, _, classifier), fits in results.fits.items() if fits.error)
    for classifier, datasets in grouped(failed).items():
        where = listing([results.dataset_labels[name] for name in datasets])
        yield f"{results.question.label(classifier)} failed on {where}, and is left out wherever it failed."

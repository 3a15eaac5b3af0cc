"""The methods text, written from what the study did. Citations are marks that `bibliography.resolve` fills in."""

from collections.abc import Iterable, Iterator, Mapping

from clfbench.comparison.registry import TESTS
from clfbench.comparison.result import Comparison
from clfbench.evaluation.intervals import MOST_COUNTED_SPLITS
from clfbench.formatting import counted, listing
from clfbench.libraries import LIBRARIES
from clfbench.measures.of_study import measures_of
from clfbench.report.bibliography import cite, cited, reference, resolve
from clfbench.report.model import Section, Text
from clfbench.results.results import Results
from clfbench.study.classifiers import THREAD_PARAMS, ClassifierEntry, Distribution
from clfbench.study.schema import ACROSS, Study

EVERY = 1000  # a methods text names every classifier and test
DATA_REFERENCES = {"wdbc": "street1993"}
ON_FAILURE = {
    "common": "This comparison used only the data sets that all classifiers finished.",
    "worst_rank": "In this comparison, a classifier ranked last on a data set on which it failed.",
}
SOFTWARE = {
    "python": "Python {}",
    "scikit-learn": "scikit-learn {}" + cite("pedregosa2011"),
    "scipy": "SciPy {}" + cite("virtanen2020"),
    "snakemake": "Snakemake {}" + cite("molder2021"),
}


def methods(results: Results) -> list[str]:
    """Its paragraphs."""
    if study := results.study:
        first = [
            [*_data(results, study), *_classifiers(results, study), *_unlabelled(study), *_failures(results)],
            [*_validation(results, study)],
        ]
    else:
        first = [[*_given_scores(results)]]
    first[-1] += _estimates(results)
    return [" ".join(sentences) for sentences in [*first, [*_tests(results), _software(results)]]]


def methods_section(results: Results) -> Section:
    paragraphs = methods(results)
    references = Text("References: " + " • ".join(map(reference, cited(paragraphs))), "note")
    return Section("Methods", [*(Text(resolve(paragraph)) for paragraph in paragraphs), references])


def _span(counts: Iterable[int], noun: str, plural: str = "") -> str:
    least, *rest = sorted(set(counts))
    return f"{least:,} to {counted(rest[-1], noun, plural)}" if rest else counted(least, noun, plural)


def _grouped(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """The second of each pair, gathered under the first."""
    groups: dict[str, dict[str, None]] = {}
    for key, member in pairs:
        groups.setdefault(key, {})[member] = None
    return {key: list(members) for key, members in groups.items()}


def _data(results: Results, study: Study) -> Iterator[str]:
    facts, labels = results.facts, results.dataset_labels
    names = [labels[name] + cite(DATA_REFERENCES.get(it.builtin or "", "")) for name, it in study.datasets.items()]
    sizes = [
        _span((it.rows for it in facts.values()), "row"),
        _span((it.features for it in facts.values()), "feature"),
        _span((len(it.classes) for it in facts.values()), "class", "classes"),
    ]
    which = f"the data set {names[0]}" if len(names) == 1 else f"{len(names):,} data sets ({listing(names, 15)})"
    yield f"We used {which}, with {listing(sizes)}."

    problems = {name: it.problem for name, _, it in results.each_evaluation() if it.problem}
    positives = [(name, it.classes[it.positive]) for name, it in problems.items() if it.positive is not None]
    if positives and len(facts) == 1:
        yield f"The positive class was {positives[0][1]}."
    elif positives:
        yield f"The positive class was {listing([f'{positive} in {labels[name]}' for name, positive in positives])}."
    if len(positives) < len(problems):
        yield "With more than two classes, measures of one class against the rest are macro averages."

    def remarks() -> Iterator[tuple[str, str]]:
        for name, it in facts.items():
            if it.groups:
                yield "rows of the same group stayed on one side of each random split", labels[name]
            if it.duplicate_rows:
                how = "stayed on one side of each random split" if it.copies_together else "were not kept together"
                yield f"rows with identical features {how}", labels[name]
            if it.unlabelled_rows:
                yield "rows without a label were never tested", labels[name]

    for remark, where in _grouped(remarks()).items():
        yield f"In {listing(where)}, {remark}." if len(facts) > 1 else f"{remark.capitalize()}."


def _setting(value: object) -> str:
    if isinstance(value, Distribution):
        scale = {"linear": "", "log": " on a log scale", "integer": " in whole numbers"}[value.scale]
        return f"{value.low:g} to {value.high:g}{scale}"
    if isinstance(value, Mapping) and "class" in value:
        return _call(str(value["class"]), value.get("params") or {})
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key}: {_setting(each)}" for key, each in value.items()) + "}"
    return "[" + ", ".join(map(_setting, value)) + "]" if isinstance(value, list) else str(value)


def _call(class_path: str, params: Mapping[str, object]) -> str:
    """The number of cores is left out. It changes no result, and -1 does not say how many a fit got."""
    settings = ", ".join(f"{name} = {_setting(value)}" for name, value in params.items() if name not in THREAD_PARAMS)
    name = class_path.rpartition(".")[2]
    return f"{name} with {settings}" if settings else name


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
    steps = [_auto(applied) if step == "auto" else _call(step.class_path, step.params) for step in entry.preprocess]
    return f"was fitted on each training set alone: {', then '.join(steps)}" if steps else "was not applied"


def _classifiers(results: Results, study: Study) -> Iterator[str]:
    labels = study.labels("classifiers")
    described = [
        f"{labels[name]} ({_call(it.class_path, it.params) if it.class_path else 'predictions made elsewhere'})"
        for name, it in study.classifiers.items()
    ]
    yield f"We evaluated {listing(described, EVERY)}."
    trained = {labels[name]: it for name, it in study.classifiers.items() if it.class_path}
    applied = {label: _applied(results, name) for name, label in labels.items()}
    for how, who in _grouped((_preprocessing(it, applied[label]), label) for label, it in trained.items()).items():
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


def _unlabelled(study: Study) -> Iterator[str]:
    labels = study.labels("classifiers")
    if learners := [labels[name] for name, entry in study.classifiers.items() if entry.is_semi_supervised]:
        others = "; the other classifiers saw only labelled rows" * (len(learners) < len(labels))
        yield f"Training was semi-supervised for {listing(learners, EVERY)}, with the unlabelled rows too{others}."


def _tuning(label: str, entry: ClassifierEntry, results: Results, study: Study) -> str:
    space = listing([f"{name} in {_setting(values)}" for name, values in entry.tune.items()], EVERY)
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


def _failures(results: Results) -> Iterator[str]:
    failed = ((classifier, dataset) for (dataset, _, classifier), fits in results.fits.items() if fits.error)
    for classifier, datasets in _grouped(failed).items():
        where = listing([results.dataset_labels[name] for name in datasets])
        yield f"{results.question.label(classifier)} failed on {where}, and is left out wherever it failed."


def _design(results: Results, view: str) -> str:
    designs = {each[view].design.description for each in results.evaluations.values() if view in each}
    return designs.pop() if len(designs) == 1 else "each data set’s own splits"


def _validation(results: Results, study: Study) -> Iterator[str]:
    first, *others = (_design(results, name) + cite(method.reference) for name, method in study.validation.items())
    yield (
        f"Performance was estimated under {first}"
        + f" and, in addition, under {listing(others, EVERY)}" * bool(others)
        + "."
    )
    yield f"All classifiers had the same splits, and the random seed was {study.seed}."
    if set(results.views) - set(study.validation):
        yield "Training rows whose labels were hidden were scored separately."
    measure = results.question.measure
    yield f"The main measure was {measure.label}{cite(measure.reference)}."
    further = [
        it.label + cite(it.reference)
        for it in results.measures.values()
        if it.reference and it.name != measure.name and any(c.best.get(it.name) for *_, c in results.each_comparison())
    ]
    if further:
        yield f"Further measures include {listing(further)}."


def _given_scores(results: Results) -> Iterator[str]:
    classifiers = listing(list(results.question.labels.values()), EVERY)
    on = counted(len(results.evaluations), "data set")
    has_splits = any(it.design.traits.has_splits for *_, it in results.each_evaluation())
    under = f", under {_design(results, results.views[0])}" * has_splits
    measure = results.question.measure
    yield f"We compared {classifiers} by their {measure.label} on {on}{under}; {measure.better} is better."


def _estimates(results: Results) -> Iterator[str]:
    evaluations = [it for *_, it in results.each_evaluation()]
    if any(it.design.traits.splits_overlap for it in evaluations):
        floor = f"; for a proportion they also cover the score interval{cite('wilson1927')}" if results.study else ""
        yield (
            "Estimates over folds or repeated hold-outs are means, with 95% t intervals whose variance is corrected "
            f"for overlapping training sets{cite('nadeau2003')}; in that correction, splits after the first repeat "
            f"counted half and at most {MOST_COUNTED_SPLITS} counted{floor}."
        )
        if results.study:
            yield (
                "Unbounded ratios, such as the odds ratio, come from summed confusion matrices instead, and so does a "
                f"measure of labels that is undefined on some split{cite('forman2010')}; tests of the latter use "
                "jackknife pseudo-values."
            )
    if on_one := [it for it in evaluations if it.design.traits.has_one_test_set]:
        ways = []
        if any(not it.design.grouped for it in on_one):
            ways.append(f"the score interval{cite('wilson1927')} for proportions")
        if any(each.auc_influence is not None for it in on_one for each in it.assessments.values()):
            ways.append(f"the nonparametric variance of two-class ROC AUC{cite('delong1988')}")
        ways.append(f"{'otherwise ' if ways else ''}the bootstrap{cite('efron1993')}")
        yield f"On a single test set, 95% intervals came from {listing(ways)}."
        if any(it.design.grouped for it in on_one):
            yield "Where rows had groups or were ordered in time, whole groups or blocks of time were resampled."
    if any(it.design.traits.resamples for it in evaluations):
        yield (
            "Bootstrap estimates have no interval. They are out of bag for measures of ranking, and wherever the .632+ "
            "estimate is undefined."
        )
    if any(it.design.traits.leaves_one_out for it in evaluations):
        yield "Under leave-one-out, measures of labels come from the summed confusion matrix."


def _named(tests: Iterable[str]) -> list[str]:
    return [f"the {TESTS[test].label}{cite(TESTS[test].reference)}" for test in tests]


def _deciding(comparisons: Iterable[Comparison]) -> str:
    """The pairwise tests. They can differ between data sets, as only some have groups or two classes."""
    choices = dict.fromkeys(
        tuple(dict.fromkeys(test.test for test in it.tests if test.decides and test.a)) for it in comparisons
    )
    return " or, depending on the data set, ".join(
        "both " * (len(tests) > 1) + listing(_named(tests)) for tests in choices if tests
    )


def _tests(results: Results) -> Iterator[str]:
    comparisons = [it for *_, it in results.each_comparison()]
    if not any(it.deciding_test for it in comparisons):
        yield "No classifier was tested against another."
        return
    question = results.question
    pairs = f"each classifier against {question.label(question.baseline)}" if question.baseline else "all pairs"
    yield (
        f"Differences in {question.measure.label} were tested for {pairs} at α = {question.alpha:g}, two-sided and "
        f"with Holm’s adjustment{cite('holm1979')}."
    )
    across = results.comparisons.get(ACROSS, {}).values()
    if test := _deciding(across):
        gates = _named({it.test for each in across for it in each.tests if it.decides and not it.a})
        gate = "".join(f", and a difference counted only if {each} was significant too" for each in gates)
        yield f"Across data sets, classifiers were ordered by mean rank and compared with {test}{gate}."
        if any(len(shared) > 1 for each in across for shared in each.datasets):
            yield "Data sets that share their rows were averaged and counted as one."
        if any(fits.error for fits in results.fits.values()):
            yield ON_FAILURE[question.on_failure]
    for view in results.views:
        within = [each[view] for name, each in results.comparisons.items() if name != ACROSS and view in each]
        where = f"{'On each data set, under' if across else 'Under'} {_design(results, view)}"
        if test := _deciding(within):
            yield f"{where}, we used {test}."
        elif results.study:
            yield f"{where}, no test was made."
    decides = {test.test for it in comparisons for test in it.tests if test.decides}
    used = {test.test for it in comparisons for test in it.tests} | {it.bayesian_test for it in comparisons}
    if others := _named(test for test in TESTS if test in used - decides):
        yield f"We also computed {listing(others, EVERY)}, on which no claim rests."
    if (margin := results.headline.equivalence) > 0:
        yield (
            f"A difference that was not significant counted as practically equivalent if its unadjusted "
            f"{100 - 100 * question.alpha:g}% interval lay within ±{margin:g}."
        )


def _software(results: Results) -> str:
    packages = dict(results.manifest["packages"])
    own = packages.pop("clfbench")
    shown = SOFTWARE if results.study else ("python", "scipy")
    others = [
        SOFTWARE.get(name, name + " {}").format(version)
        for name, version in packages.items()
        if name in shown or name not in LIBRARIES
    ]
    return f"We used clfbench {own} with {listing(others, EVERY)}."

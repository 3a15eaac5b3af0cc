"""What the methods text says of the data."""

from collections.abc import Iterable, Iterator

from clfbench.formatting import capitalised, counted, listing
from clfbench.report.bibliography import cite
from clfbench.report.notices import grouped
from clfbench.results.results import Results
from clfbench.study.schema import Study

DATA_REFERENCES = {"wdbc": "street1993"}


def data(results: Results, study: Study) -> Iterator[str]:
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
                same = f"with the same {it.group_column}" if it.group_column else "of the same group"
                yield f"rows {same} stayed on one side of each random split", labels[name]
            if it.duplicate_rows:
                how = "stayed on one side of each random split" if it.copies_together else "were not kept together"
                yield f"rows with identical features {how}", labels[name]
            if it.unlabelled_rows:
                yield "rows without a label were never tested", labels[name]

    for remark, where in grouped(remarks()).items():
        yield f"In {listing(where)}, {remark}." if len(facts) > 1 else f"{capitalised(remark)}."


def _span(counts: Iterable[int], noun: str, plural: str = "") -> str:
    least, *rest = sorted(set(counts))
    return f"{least:,} to {counted(rest[-1], noun, plural)}" if rest else counted(least, noun, plural)

"""The sections that say what was read, what the terms mean, and where the results come from."""

import re
from math import isinf

from clfbench.comparison.registry import TESTS
from clfbench.data.dataset import Facts
from clfbench.formatting import capitalised, counted, listing, number
from clfbench.measures import Measure
from clfbench.measures.problem import Problem
from clfbench.report.model import Block, Section, Table, Text
from clfbench.results.results import Results


def data_facts(facts: Facts, problem: Problem | None) -> list[Block]:
    kinds = {"numeric": facts.numeric_features, "boolean": facts.boolean_features, "text": facts.text_features}
    classes = [f"{name} ({rows:,})" for name, rows in zip(facts.classes, facts.class_counts, strict=True)]
    sentences = [
        f"The data set has {counted(facts.rows, 'row')} and {counted(facts.features, 'feature')} "
        f"({listing([f'{count:,} {kind}' for kind, count in kinds.items() if count])}), from {facts.source}.",
        f"The {len(classes)} classes are {listing(classes, most=100)}.",
    ]
    if problem and problem.positive is not None:
        sentences.append(f"The positive class is {facts.classes[problem.positive]}.")
    found = [
        counted(facts.missing_cells, "missing cell"),
        counted(facts.duplicate_rows, "duplicate row"),
        f"{counted(facts.unlabelled_rows, 'row')} without a label",
    ]
    sentences.append(f"It has {listing([re.sub('^0 ', 'no ', text) for text in found])}.")
    if facts.duplicate_rows:
        sentences.append(
            "Exact copies of a row stay on one side of every split."
            if facts.copies_together
            else "Exact copies of a row count as independent draws, and can fall on both sides of a split."
        )
    if facts.groups:
        sentences.append(f"The rows form {counted(facts.groups, 'group')}, and no group is on both sides of a split.")
    return [Text(" ".join(sentences)), *[Text(" ".join(facts.notes), "note")] * bool(facts.notes)]


def measure_range(measure: Measure) -> str:
    return " to ".join(number(end, 0) if isinf(end) or end == int(end) else f"{end:g}" for end in measure.bounds)


def glossary(results: Results, shown: set[str]) -> Section:
    measures = [
        [
            it.title,
            it.formula.replace("`", ""),
            measure_range(it),
            it.better,
            "yes" if it.moves_with_imbalance else "no",
        ]
        for name, it in results.measures.items()
        if name in shown
    ]
    used = {test.test for *_, comparison in results.each_comparison() for test in comparison.tests}
    used |= {comparison.bayesian_test or "" for *_, comparison in results.each_comparison()}
    tests = [[capitalised(it.label), it.description] for name, it in TESTS.items() if name in used]
    blocks: list[Block] = []
    if results.study and measures:
        caption = "TP, FP, FN and TN count true and false positives and negatives."
        header = ["Measure", "Definition", "Range", "Better", "Moves with class ratio"]
        blocks.append(Table("glossary/measures", "Measures", caption, header, measures))
    if tests:
        blocks.append(Table("glossary/tests", "Tests", "", ["Test", "What it asks"], tests))
    return Section("Glossary", blocks)


def provenance(results: Results) -> Section:
    manifest = results.manifest
    machine, git = manifest["machine"], manifest["git"]
    rows = [
        ["Made", manifest["created"].replace("T", " ")],
        ["Software", ", ".join(f"{name} {version}" for name, version in manifest["packages"].items())],
        ["Machine", f"{machine['system']}, {counted(machine['cores'], 'core')}"],
        *([["Git commit", git["commit"] + ", with uncommitted changes" * git["dirty"]]] if git else []),
        *([["Seed", str(results.study.seed)]] if results.study else []),
        *(
            [f"SHA-256 of {results.dataset_labels.get(name, name)}", it["sha256"]]
            for name, it in manifest["data"].items()
        ),
    ]
    caption = "manifest.json holds these" + " and the resolved study" * bool(results.study) + "."
    title = "The run that made the predictions" if results.study and not results.study.train else "This run"
    return Section("Provenance", [Table("provenance", title, caption, ["What", "Value"], rows)])

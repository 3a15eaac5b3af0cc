"""Tests, figures and a report for a table of scores made elsewhere."""

import hashlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import pandas as pd

from clfbench.comparison.compare import compare_across, compare_within
from clfbench.comparison.result import Question, Verdict
from clfbench.errors import UserError, suggest
from clfbench.evaluation.given_scores import FoldDesign, evaluations_of, measure_of
from clfbench.figures.catalogue import Look
from clfbench.figures.chart import Chart
from clfbench.figures.export import save
from clfbench.files import write, write_json
from clfbench.report.build import build_report
from clfbench.report.drawings import comparison_drawings, folder_of
from clfbench.report.html import render_html
from clfbench.report.paper.kit import write_paper
from clfbench.report.pdf import render_pdf
from clfbench.report.terminal import summary
from clfbench.results.folder import SCORES_MARKER, claim, note_written
from clfbench.results.results import Results
from clfbench.results.tables import TABLES, write_tables
from clfbench.study.report import ReportEntry
from clfbench.study.schema import ACROSS
from clfbench.tracking.manifest import manifest

VIEW = "given"


@dataclass(frozen=True, repr=False)
class Result:
    results: Results

    def __repr__(self) -> str:
        return summary(self.results)

    @property
    def verdict(self) -> Verdict:
        return self.results.headline.verdict

    def table(self, name: str) -> pd.DataFrame:
        """`summary`, `scores`, `tests`, `ranks` or `differences`, as under `tables/`."""
        if name not in TABLES:
            raise UserError(f"there is no table {name!r}. {suggest(name, TABLES)}")
        columns, rows = TABLES[name]
        return pd.DataFrame(rows(self.results), columns=list(columns))


def compare(
    scores: pd.DataFrame,
    out: str | Path | None = None,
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
) -> Result:
    """Compare the classifiers in a wide or long table. With `out`, write tables, figures and the report there.

    The options are those of `clfbench compare`. A mistake in the table raises `UserError`, a `ValueError`.
    """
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
    results = Results(
        title,
        measures,
        datasets,
        {VIEW: VIEW},
        {name: {VIEW: each} for name, each in evaluations.items()},
        {name: {VIEW: each} for name, each in comparisons.items()},
    )
    if out is not None:
        settings = {"metric": measure.name, "better": measure.better, "alpha": alpha, "baseline": baseline}
        settings |= {"equivalence": equivalence, "design": results.headline.design.description}
        data = {"the scores": {"sha256": hashlib.sha256(scores.to_csv().encode()).hexdigest()}}
        _write(replace(results, manifest=manifest(Path(), settings, data)), Path(out))
    return Result(results)


def _write(results: Results, out: Path) -> None:
    look = Look(ReportEntry(), Path(), results.question.labels)
    charts: dict[tuple[str, str], list[Chart]] = {}
    files = []
    with claim(out, SCORES_MARKER):
        for name, comparisons in results.comparisons.items():
            evaluations = results.evaluations.get(name, {})
            if name == results.scope or evaluations[VIEW].design.traits.has_splits:
                for view, drawing in comparison_drawings(comparisons, evaluations, results.view_labels, look):
                    if chart := drawing():
                        charts.setdefault((name, view), []).append(chart)
                        files += save(chart, folder_of(out / "figures", name, view), look.report)
        results = replace(results, charts=charts)
        report = build_report(results)
        with ThreadPoolExecutor(1) as beside:  # Typst releases the GIL
            pdf = beside.submit(render_pdf, report)
            write_tables(results, out / "tables")
            write_json(out / "manifest.json", results.manifest)
            write(out / "report.html", render_html(report))
            files += write_paper(report, results, out / "paper")
            write(out / "report.pdf", pdf.result())
        note_written(out, Path("compare.json"), files)

"""`clfbench.compare`: tests, figures and a report for a table of scores made elsewhere."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, get_args

import pandas as pd

from clfbench.errors import UserError, quoted
from clfbench.files import write_json
from clfbench.results.folder import SCORES_MARKER, claim, keep_only
from clfbench.results.of_scores import options_of, results_of_scores
from clfbench.results.results import Results
from clfbench.study.report import TableFormat


def compare(
    scores: pd.DataFrame,
    out: str | Path | None = None,
    *,
    metric: str | None = None,
    lower_is_better: bool = False,
    higher_is_better: bool = False,
    columns: Mapping[str, str] | None = None,
    baseline: str | None = None,
    alpha: float = 0.05,
    equivalence: float | None = None,
    title: str = "Classifier comparison",
    rows: Literal["datasets", "folds"] = "datasets",
    method: Literal["kfold", "holdout", "5x2cv"] | None = None,
    folds: int | None = None,
    repeats: int | None = None,
    test_size: float | None = None,
    tables: Sequence[TableFormat] = (),
) -> Results:
    """Test and rank the classifiers in a table of scores that were made elsewhere.

    Args:
        scores: A wide table, with a row for each data set or fold and a column for each classifier; or a long one,
            with a row for each score and columns such as `dataset`, `classifier` and `value`.
        out: A folder for the tables, figures, paper files and report. Without it, nothing is written.
        metric: What the scores measure, such as "accuracy" or "neg_log_loss". A known measure brings its direction
            and its range, against which the scores are checked. The default is what the table calls its scores.
        lower_is_better: For a measure that is not known, such as a time.
        higher_is_better: For a measure that is not known and whose name sounds like that of a loss.
        columns: The columns of a long table by their role, as in `{"classifier": "system", "value": "acc"}`. The
            roles are dataset, classifier, value, metric, validation, repeat, fold and time (of training, in seconds).
        baseline: Test each classifier against this one, not all pairs.
        alpha: The significance level.
        equivalence: Differences below this do not matter. The default is 0.01 for scores between 0 and 1.
        title: The report's title.
        rows: Whether the table holds one score for each independent data set, or one for each fold.
        method: How the folds were made. The default is "kfold", or "holdout" if `test_size` is given.
        folds: The number of folds in one repeat.
        repeats: The number of repeats. The default is what the number of rows implies.
        test_size: The share of rows that each repeated hold-out tested.
        tables: Add "docx" or "xlsx" to get the paper's tables for Word or Excel, besides LaTeX and Markdown.

    Returns:
        The results, with `verdict` and `table(name)`.

    Raises:
        UserError: A `ValueError` that names what is wrong with the table or the arguments, and how to fix it.
    """
    if not 0 < alpha < 0.5 or not (equivalence is None or equivalence > 0) or rows not in ("datasets", "folds"):
        raise UserError("`alpha` must lie between 0 and 0.5, `equivalence` above 0, and `rows` be datasets or folds.")
    if lower_is_better and higher_is_better:
        raise UserError("give `--lower-is-better` or `--higher-is-better`, not both.")
    if not set(tables) <= set(get_args(TableFormat)):
        raise UserError(f"`tables` must be a list of any of {quoted(get_args(TableFormat))}.")
    design = {"method": method, "folds": folds, "repeats": repeats, "test_size": test_size}
    results = results_of_scores(
        scores,
        metric=metric,
        better="lower" if lower_is_better else "higher" if higher_is_better else None,
        baseline=baseline,
        alpha=alpha,
        equivalence=equivalence,
        title=title,
        rows=rows,
        design=design,
        columns=columns,
    )
    return (
        results if out is None else _written(results, scores, options_of(results, design), Path(out).absolute(), tables)
    )


def _written(
    results: Results, scores: pd.DataFrame, options: dict[str, Any], folder: Path, tables: Sequence[str]
) -> Results:
    # Matplotlib and Typst are slow to import, and only this needs them.
    from clfbench.figures.writing import places_from_comparisons, write_figures
    from clfbench.report.writing import write_report
    from clfbench.tracking.manifest import manifest

    question = results.question
    settings = {
        "metric": question.measure.name,
        "better": question.measure.better,
        "alpha": question.alpha,
        "baseline": question.baseline,
        "equivalence": question.equivalence,
        "design": results.headline.design.description,
    }
    data = {"the scores": {"sha256": hashlib.sha256(scores.to_csv().encode()).hexdigest()}}
    results = replace(results, folder=folder, manifest=manifest(Path(), settings, data) | {"options": options})
    with claim(folder, SCORES_MARKER):
        places = [place for name in results.comparisons for place in places_from_comparisons(results, name)]
        written = write_figures(results, places)
        files = write_report(results, written.figures, tables)
        write_json(folder / "manifest.json", results.manifest)
        keep_only(folder, [*written.files, *files])
    return results

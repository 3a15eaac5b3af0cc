"""`clfbench.compare`: tests, figures and a report for a table of scores made elsewhere."""

import hashlib
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from clfbench.files import write_json
from clfbench.results.folder import SCORES_MARKER, claim, note_written
from clfbench.results.of_scores import results_of_scores
from clfbench.results.results import Results


def compare(scores: pd.DataFrame, out: str | Path | None = None, **options: Any) -> Results:
    """Compare the classifiers in a wide or long table. With `out`, write tables, figures and the report there.

    The options are those of `clfbench compare`. A mistake in the table raises `UserError`, a `ValueError`.
    """
    results = results_of_scores(scores, **options)
    return results if out is None else _written(results, scores, Path(out).absolute())


def _written(results: Results, scores: pd.DataFrame, folder: Path) -> Results:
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
    results = replace(results, folder=folder, manifest=manifest(Path(), settings, data))
    with claim(folder, SCORES_MARKER):
        places = [place for name in results.comparisons for place in places_from_comparisons(results, name)]
        written = write_figures(results, places)
        files = write_report(results, written.figures)
        write_json(folder / "manifest.json", results.manifest)
        note_written(folder, Path("compare.json"), [*written.files, *files])
    return results

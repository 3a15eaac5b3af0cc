"""Tables of scores that were made elsewhere, as evaluations that the comparisons take."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from math import inf, isnan, nan
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

import numpy as np
import pandas as pd

from clfbench.arrays import Array
from clfbench.errors import UserError, quoted
from clfbench.evaluation.intervals import corrected_interval, covering
from clfbench.evaluation.result import Assessment, Estimate, Evaluation
from clfbench.formatting import counted
from clfbench.measures import MEASURES, Measure
from clfbench.readers.numbers import parse_number
from clfbench.readers.read import read_table
from clfbench.readers.score_layout import scores_in
from clfbench.splitting.design import Design, describe
from clfbench.study.datasets import DatasetEntry
from clfbench.study.validation import FiveByTwo, Holdout, KFold

SOUNDS_LIKE_A_LOSS = re.compile(r"err|loss|cost|time|seconds|misclass|brier|\b(r?mse|mae)\b", re.I)
AS_GIVEN = Design("datasets", "the validation that gave these scores", splits=1)


@dataclass(frozen=True)
class FoldDesign:
    """How the folds were made. What the table itself shows may be left out."""

    method: Literal["kfold", "holdout", "5x2cv"] | None = None  # None: `holdout` with a `test_size`, else `kfold`
    folds: int | None = None
    repeats: int | None = None
    test_size: float | None = None

    def of(self, dataset: str, repeat_of_row: list[str]) -> Design:
        rows, sizes = len(repeat_of_row), set(Counter(repeat_of_row).values())
        method = self.method or ("kfold" if self.test_size is None else "holdout")
        if method == "holdout":
            return self._holdout(dataset, rows)
        if self.test_size is not None:
            raise UserError(f"`--test-size` belongs to the method `holdout`, not to `{method}`.")
        shown = max(sizes) if any(repeat_of_row) else None
        folds = self.folds or (2 if method == "5x2cv" else rows // self.repeats if self.repeats else shown)
        if folds is None:
            # Taking 10×10 for 100 folds would make every difference look far more certain than it is.
            raise UserError(
                "to compare folds, give their design: `--folds K` for k-fold cross-validation, repeated or not, "
                "`--test-size SHARE` for repeated hold-out, or `--method 5x2cv`."
            )
        repeats = self.repeats or (5 if method == "5x2cv" else max(rows // max(folds, 1), 1))
        fits = folds >= 2 and rows == folds * repeats and (shown is None or sizes == {folds})
        if not fits or (method == "5x2cv" and (folds, repeats) != (2, 5)):
            listed = f" in {counted(len(set(repeat_of_row)), 'repeat')}" if shown else ""
            raise UserError(
                f"{dataset!r} has {counted(rows, 'row')} of scores{listed}, which does not fit `{method}` with "
                f"{counted(repeats, 'repeat')} of {counted(folds, 'fold')}. Check the design and the table."
            )
        validation = (
            FiveByTwo(method="5x2cv", stratify=False)
            if method == "5x2cv"
            else KFold(method="kfold", folds=folds, repeats=repeats, stratify=False)
        )
        return Design(*describe(validation, rows), rows, folds, 1 / (folds - 1))

    def _holdout(self, dataset: str, rows: int) -> Design:
        if self.test_size is None or not 0 < self.test_size < 1 or self.folds is not None:
            raise UserError("the method `holdout` needs `--test-size`, a share between 0 and 1, and no `--folds`.")
        if rows < 2 or self.repeats not in (None, rows):
            raise UserError(
                f"{dataset!r} has {counted(rows, 'row')} of scores, but repeated hold-out needs one for each repeat, "
                "and at least two."
            )
        validation = Holdout(method="holdout", test_size=self.test_size, repeats=rows, stratify=False)
        return Design(*describe(validation, rows), rows, 1, self.test_size / (1 - self.test_size))


def read_score_table(path: Path) -> pd.DataFrame:
    """Any format that a data set can have. Cells stay text, unless they are numbers with a decimal comma."""
    with TemporaryDirectory() as scratch:
        table = read_table(path, str(path), DatasetEntry(path=str(path)), Path(scratch))
        columns = {name: cells.to_pylist() for name, cells in table.columns.items()}
    # The reader numbers a repeated name, which would enter one classifier twice.
    if repeated := [name for name in columns if f"{name} (2)" in columns and table.notes]:
        raise UserError(f"{path} has several columns named {quoted(repeated)}. Give each a name of its own.")

    def converted(cell: object) -> object:
        value = parse_number(cell.strip(), ",") if isinstance(cell, str) and "," in cell else nan
        return cell if isnan(value) else value

    frame = pd.DataFrame(columns, dtype=object)
    return frame.map(converted) if table.decimal == "," else frame


def measure_of(
    table: pd.DataFrame, name: str, rows: Literal["datasets", "folds"], lower_is_better: bool = False
) -> Measure:
    """The known measure of that name, or else one whose scale is read off the scores: 0 to 1, or unbounded."""
    scores = np.concatenate(list(scores_in(table, name, rows == "folds").rows.values()))
    known = MEASURES.get(re.sub(r"[\s-]+", "_", name.strip().casefold()))
    if not (known or lower_is_better) and SOUNDS_LIKE_A_LOSS.search(name):
        raise UserError(
            f"{name!r} sounds like a measure on which lower is better. Add `--lower-is-better`, or call it otherwise."
        )
    measure = known or Measure(name, name, "as given in the score table", "labels")
    if lower_is_better:
        measure = replace(measure, better="lower")
    low, high = measure.bounds
    return measure if low <= scores.min() and scores.max() <= high else replace(measure, bounds=(-inf, inf))


def evaluations_of(
    table: pd.DataFrame, measure: Measure, rows: Literal["datasets", "folds"], design: FoldDesign | None = None
) -> dict[str, Evaluation]:
    """By data set. Of a table with `metric` and `validation` columns: the measure's rows under the first validation."""
    if rows == "datasets" and design not in (None, FoldDesign()):
        raise UserError("a design applies only to folds. Add `--rows folds`, or leave the design out.")
    found = scores_in(table, measure.name, rows == "folds")
    evaluations = {}
    for dataset, given in found.rows.items():
        names = found.names[dataset]
        scores = np.array(given)
        if scores.min() < measure.bounds[0] or scores.max() > measure.bounds[1]:
            raise UserError(
                f"the scores on {dataset!r} run from {scores.min():g} to {scores.max():g}, but {measure.label} lies "
                f"between {measure.bounds[0]:g} and {measure.bounds[1]:g}. If they are percentages, divide by 100."
            )
        if rows == "datasets":
            own, assessments = AS_GIVEN, [Assessment({measure.name: Estimate(score)}, {}) for score in given[0]]
        else:
            own = (design or FoldDesign()).of(dataset, [repeat for repeat, _ in names])
            # The tests for 5×2cv pair the folds of a repeat, so the rows go in the order of their numbers.
            order = sorted(range(len(names)), key=lambda row: _numbers_in(" ".join(names[row])))
            assessments = [_assess(column, measure, own) for column in scores[order].T]
        evaluations[dataset] = Evaluation(own, dict(zip(found.classifiers, assessments, strict=True)))
    return evaluations


def _numbers_in(name: str) -> list[int]:
    """The repeat's number first, also in names such as `Fold2.Rep1`."""
    return [int(number) for number in re.findall(r"rep\D*(\d+)", name, re.I) + re.findall(r"\d+", name)]


def _assess(scores: Array, measure: Measure, design: Design) -> Assessment:
    mean = float(scores.mean())
    # Without the number of rows behind them, scores that never vary say nothing about their uncertainty.
    limits = covering(measure, mean, [corrected_interval(scores, design)] if np.ptp(scores) else [])
    return Assessment({measure.name: Estimate(mean, *limits)}, {measure.name: scores})

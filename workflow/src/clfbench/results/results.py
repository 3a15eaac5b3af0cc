"""The one object between stored numbers and everything that shows them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from clfbench.comparison.result import Comparison, Question, Verdict
from clfbench.data.dataset import Facts
from clfbench.errors import UserError, suggest
from clfbench.evaluation.result import Evaluation
from clfbench.formatting import listing
from clfbench.measures import Measure
from clfbench.measures.problem import Problem
from clfbench.results.tables import TABLES
from clfbench.splitting.splits import Splits
from clfbench.study.report import ReportEntry
from clfbench.study.schema import ACROSS, Study
from clfbench.training.predictions import Cell, Fits

if TYPE_CHECKING:
    from clfbench.evaluation.audit import Audit


@dataclass(frozen=True, repr=False, eq=False)
class Results:
    """What a study, or a table of scores, found.

    A *view* is one way of scoring a validation's predictions. It has the validation's name; a validation that hides
    labels has a second view, on the hidden rows, whose name ends in `.transductive`.
    """

    title: str
    question: Question
    measures: Mapping[str, Measure]
    dataset_labels: Mapping[str, str]
    view_labels: Mapping[str, str]
    evaluations: Mapping[str, Mapping[str, Evaluation]]  # by data set, then view
    comparisons: Mapping[str, Mapping[str, Comparison]]  # the same, and under ACROSS if there are several data sets
    folder: Path | None = None  # where the files are; None if nothing was written
    manifest: Mapping[str, Any] = field(default_factory=dict)
    # Only a study has the rest.
    study: Study | None = None
    study_folder: Path = field(default_factory=Path)  # where the user's modules and style file are
    facts: Mapping[str, Facts] = field(default_factory=dict)  # by data set
    problems: Mapping[str, Problem] = field(default_factory=dict)  # by data set
    splits: Mapping[tuple[str, str], Splits] = field(default_factory=dict)  # by data set and validation
    cells: Mapping[tuple[str, str], Mapping[str, Cell]] = field(default_factory=dict)  # the same, then classifier
    fits: Mapping[tuple[str, str, str], Fits] = field(default_factory=dict)  # by data set, validation and classifier
    audits: Mapping[str, "Audit"] = field(default_factory=dict)  # by data set

    @property
    def verdict(self) -> Verdict:
        return self.headline.verdict

    def table(self, name: str) -> pd.DataFrame:
        """Any table under `tables/`."""
        if name not in TABLES:
            raise UserError(f"there is no table {name!r}. {suggest(name, TABLES)}")
        columns, rows = TABLES[name]
        return pd.DataFrame(rows(self), columns=list(columns))

    def __repr__(self) -> str:
        from clfbench.report.terminal import summary

        return summary(self)

    @property
    def report_entry(self) -> ReportEntry:
        return self.study.report if self.study else ReportEntry()

    @cached_property
    def scope(self) -> str:
        """What the verdict is about: the one data set, or ACROSS."""
        return ACROSS if ACROSS in self.comparisons else next(iter(self.evaluations))

    @cached_property
    def views(self) -> list[str]:
        """The first decides the verdict."""
        return [view for view in self.view_labels if any(view in views for views in self.evaluations.values())]

    @cached_property
    def headline(self) -> Comparison:
        return self.comparisons[self.scope][self.views[0]]

    @property
    def failures(self) -> list[str]:
        """A sentence for each classifier and cause."""
        places: dict[tuple[str, str], list[str]] = {}
        for (dataset, validation, classifier), fits in self.fits.items():
            if fits.error:
                place = f"{self.dataset_labels[dataset]} ({self.view_labels[validation]})"
                places.setdefault((classifier, fits.error), []).append(place)
        for dataset, audit in self.audits.items():
            for classifier, scored in audit.classifiers.items():
                if scored.failure:
                    place = f"{self.dataset_labels[dataset]} (audit)"
                    places.setdefault((classifier, scored.failure), []).append(place)
        return [
            f"{self.question.label(classifier)} failed on {listing(where)}, and is left out there: {error.rstrip('.')}."
            for (classifier, error), where in places.items()
        ]

    def each_evaluation(self) -> Iterator[tuple[str, str, Evaluation]]:
        return ((name, view, each) for name, views in self.evaluations.items() for view, each in views.items())

    def each_comparison(self) -> Iterator[tuple[str, str, Comparison]]:
        return ((name, view, each) for name, views in self.comparisons.items() for view, each in views.items())

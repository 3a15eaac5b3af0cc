"""Everything that a report is written from, whether it comes from a study or from a table of scores."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from clfbench.comparison.result import Comparison, Question
from clfbench.data.dataset import Facts
from clfbench.evaluation.result import Evaluation
from clfbench.evaluation.thresholds import OperatingPoint
from clfbench.figures.chart import Chart
from clfbench.formatting import listing
from clfbench.measures import Measure
from clfbench.report.model import Section
from clfbench.study.schema import ACROSS, TRANSDUCTIVE, Study
from clfbench.training.predictions import Fits


@dataclass(frozen=True)
class Results:
    """A view is a validation or, where it hides labels, also its name with `.transductive`."""

    title: str
    measures: Mapping[str, Measure]
    dataset_labels: Mapping[str, str]
    view_labels: Mapping[str, str]
    evaluations: Mapping[str, Mapping[str, Evaluation]]  # by data set, then view
    comparisons: Mapping[str, Mapping[str, Comparison]]  # the same, and under ACROSS if there are several data sets
    charts: Mapping[tuple[str, str], list[Chart]] = field(default_factory=dict)  # the view is "" for `estimates`
    manifest: Mapping[str, Any] = field(default_factory=dict)
    # Only a study has these.
    study: Study | None = None
    audit: Section | None = None
    facts: Mapping[str, Facts] = field(default_factory=dict)
    fits: Mapping[tuple[str, str, str], Fits] = field(default_factory=dict)  # by data set, validation and classifier
    operating_points: Mapping[tuple[str, str], list[OperatingPoint]] = field(default_factory=dict)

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

    @cached_property
    def question(self) -> Question:
        return self.headline.question

    @property
    def failures(self) -> list[str]:
        """A sentence for each classifier and cause."""
        places: dict[tuple[str, str], list[str]] = {}
        for (dataset, validation, classifier), fits in self.fits.items():
            if fits.error:
                place = f"{self.dataset_labels[dataset]} ({self.view_labels[validation]})"
                places.setdefault((classifier, fits.error), []).append(place)
        return [
            f"{self.question.label(classifier)} failed on {listing(where)}, and is left out there: {error.rstrip('.')}."
            for (classifier, error), where in places.items()
        ]

    def each_evaluation(self) -> Iterator[tuple[str, str, Evaluation]]:
        return ((name, view, each) for name, views in self.evaluations.items() for view, each in views.items())

    def each_comparison(self) -> Iterator[tuple[str, str, Comparison]]:
        return ((name, view, each) for name, views in self.comparisons.items() for view, each in views.items())


def view_labels(study: Study) -> dict[str, str]:
    return {
        view: shown
        for name, label in study.labels("validation").items()
        for view, shown in ((name, label), (name + TRANSDUCTIVE, f"{label}, transductive"))
    }

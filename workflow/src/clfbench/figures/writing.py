"""Which figures there are, and writing their files. This is all that the pipeline and the report know of figures."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple

from clfbench.figures.audit import audit_figure
from clfbench.figures.catalogue import (
    COMPARISON_FIGURES,
    PREDICTION_FIGURES,
    ComparisonSubject,
    Look,
    PredictionSubject,
    check_style,
    estimates_figure,
)
from clfbench.figures.chart import Chart
from clfbench.figures.export import save
from clfbench.files import file_name
from clfbench.results.results import Results
from clfbench.study.schema import ACROSS, Study


class Place(NamedTuple):
    """One figure of one data set and view. The view is empty for a figure of the whole data set."""

    name: str
    dataset: str
    view: str

    @property
    def stem(self) -> Path:
        """Its path under the results folder, without the ending."""
        return Path("figures", file_name(self.dataset), file_name(self.view), self.name)


@dataclass
class Written:
    figures: dict[Place, Chart] = field(default_factory=dict)
    files: list[Path] = field(default_factory=list)

    def add(self, other: "Written") -> None:
        self.figures |= other.figures
        self.files += other.files


def check_figures(study: Study, study_folder: Path) -> list[str]:
    """Refuse a mistake in the style or the user's own figures. Returns remarks for the terminal."""
    check_style(study.report, study_folder)
    return []


def places_from_predictions(results: Results, dataset: str, validation: str) -> list[Place]:
    """These need only that validation's predictions, so they can be drawn while others train."""
    return [Place(name, dataset, validation) for name in PREDICTION_FIGURES]


def places_from_comparisons(results: Results, dataset: str) -> list[Place]:
    """All other figures of a data set, or of ACROSS."""
    places = [Place(name, dataset, view) for view in results.comparisons[dataset] for name in COMPARISON_FIGURES]
    if dataset == ACROSS:
        return places
    if dataset != results.scope and not all(
        it.design.traits.has_splits for it in results.evaluations[dataset].values()
    ):
        return []
    audit = [Place("audit", dataset, "")] if dataset in results.audits else []
    return [Place("estimates", dataset, ""), *places, *audit]


def write_figures(results: Results, places: Iterable[Place], further_format: str | None = None) -> Written:
    """A figure that does not apply is left out."""
    assert results.folder is not None
    entry, written = results.report_entry, Written()
    if further_format:
        entry = entry.model_copy(update={"formats": [*entry.formats, further_format]})
    look = Look(entry, results.study_folder, results.question.labels)

    @cache
    def predicted(dataset: str, validation: str) -> PredictionSubject:
        assert results.study is not None
        cells = {name: cell for name, cell in results.cells[dataset, validation].items() if not cell.fits.error}
        data, splits = results.study.datasets[dataset], results.splits[dataset, validation]
        return PredictionSubject(splits, cells, results.problems[dataset], data.prevalence, data.recall_target)

    def draw(name: str, dataset: str, view: str) -> Chart | None:
        if name in PREDICTION_FIGURES:
            return PREDICTION_FIGURES[name](predicted(dataset, view), look)
        if name == "audit":
            return audit_figure(results.audits[dataset], results.question.measure, look)
        comparisons = results.comparisons[dataset]
        if name == "estimates":
            return estimates_figure({results.view_labels[view]: it for view, it in comparisons.items()}, look)
        evaluation = results.evaluations.get(dataset, {}).get(view)
        return COMPARISON_FIGURES[name](ComparisonSubject(comparisons[view], evaluation), look)

    for place in places:
        if chart := draw(*place):
            written.figures[place] = chart
            written.files += save(chart, results.folder / place.stem.parent, entry)
    return written


def write_own_figures(results: Results) -> list[Path]:
    """The figures that the study's own functions draw."""
    return []

"""The figures that go at one place in the report, as their declarations say."""

from collections.abc import Iterable, Mapping
from typing import TypeAlias, get_args

from clfbench.figures.catalogue import FIGURES, Prominence, ReportSection
from clfbench.figures.writing import Place, WrittenFigure
from clfbench.report.model import Figures

Drawn: TypeAlias = Mapping[Place, WrittenFigure]


def figures_named(drawn: Drawn, dataset: str, view: str, names: Iterable[str]) -> Figures:
    """The named figures, as far as they were drawn. `view` is empty for figures of the whole data set."""
    places = (Place(name, dataset, view) for name in names)
    return Figures((dataset, view) if view else (dataset,), [drawn[place] for place in places if place in drawn])


def figures_at(drawn: Drawn, dataset: str, view: str, section: ReportSection, *prominent: Prominence) -> Figures:
    """The figures of one section that have one of the given prominences. If none is given, any will do."""
    names = (
        name
        for name, declaration in FIGURES.items()
        if declaration.section == section and declaration.prominence in (prominent or get_args(Prominence))
    )
    return figures_named(drawn, dataset, view, names)

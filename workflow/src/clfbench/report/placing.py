"""The figures that go at one place in the report, as their declarations say."""

from collections.abc import Mapping
from typing import TypeAlias, get_args

from clfbench.figures.catalogue import FIGURES, Prominence, ReportSection
from clfbench.figures.writing import Place, WrittenFigure
from clfbench.report.model import Figures

Drawn: TypeAlias = Mapping[Place, WrittenFigure]


def figures_at(drawn: Drawn, dataset: str, view: str, section: ReportSection | None, *prominent: Prominence) -> Figures:
    """Those of one section or, for None, of any; and of the given prominences, or else of any."""
    places = [
        Place(name, dataset, view)
        for name, declaration in FIGURES.items()
        if section in (None, declaration.section) and declaration.prominence in (prominent or get_args(Prominence))
    ]
    return Figures(f"{dataset}/{view}".rstrip("/"), [drawn[place] for place in places if place in drawn])

"""Matplotlib's SVG output, with each piece of text measured once for all figures.

Matplotlib remembers the sizes of text only for the life of a renderer, and makes two of those for each figure.
"""

import io
from typing import Any

from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_svg import FigureCanvasSVG, RendererSVG
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties

from clfbench.figures import text

POINTS_PER_INCH = 72


class _Renderer(RendererSVG):
    def get_text_width_height_descent(self, s: str, prop: FontProperties, ismath: Any) -> tuple[float, float, float]:
        return text.extent(s, prop, ismath)


class _Canvas(FigureCanvasSVG):
    def __init__(self, figure: Figure, renderer: RendererBase) -> None:
        super().__init__(figure)
        self._renderer = renderer

    def get_renderer(self) -> RendererBase:
        """The layout engine asks for it."""
        return self._renderer


def svg_of(figure: Figure) -> bytes:
    """For a figure without images. Unlike `savefig`, it does not first go through the figure without drawing it."""
    file, (width, height) = io.StringIO(), figure.get_size_inches() * POINTS_PER_INCH
    renderer = _Renderer(width, height, file, metadata={"Date": None})  # type: ignore[no-untyped-call]
    _Canvas(figure, renderer)
    figure.set_dpi(POINTS_PER_INCH)
    figure.draw(renderer)
    renderer.finalize()  # type: ignore[no-untyped-call]
    FigureCanvasSVG(figure)  # for further formats
    return file.getvalue().encode()

"""A Figure that keeps the style that it was made under."""

import io
from typing import Any

import matplotlib
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from clfbench.figures.style import current_settings

SCREEN_DPI = 125


class StyledFigure(Figure):
    """Matplotlib reads fonts and file settings only when it draws, by which time the caller's rcParams are back.

    `style` holds this figure's rcParams. Edits made under `matplotlib.rc_context(figure.style)` follow them too.
    """

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.style = current_settings()

    def draw(self, renderer: RendererBase) -> None:
        with matplotlib.rc_context(self.style):
            super().draw(renderer)

    def get_tightbbox(self, *arguments: Any, **options: Any) -> Bbox:
        with matplotlib.rc_context(self.style):
            return super().get_tightbbox(*arguments, **options)

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with matplotlib.rc_context(self.style):
            super().savefig(*arguments, **options)

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        """Jupyter shows a plain Figure only once pyplot has made one."""
        image = io.BytesIO()
        self.savefig(image, format="png", dpi=2 * SCREEN_DPI)
        return image.getvalue(), {"width": round(self.get_figwidth() * SCREEN_DPI)}

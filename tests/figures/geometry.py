"""What a figure shows and where, in points, by Matplotlib's own extents."""

import io
from itertools import combinations
from typing import NamedTuple
from unittest.mock import patch

import matplotlib
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.text import Text
from matplotlib.transforms import Bbox


class Shown(NamedTuple):
    text: str
    box: Bbox


def texts(figure):
    """Those that are really drawn, which leaves out the labels of ticks beyond an axis."""
    found, draw = [], Text.draw

    def record(artist, renderer):
        draw(artist, renderer)
        if artist.get_visible() and artist.get_text().strip():
            found.append(Shown(artist.get_text(), artist.get_window_extent(renderer).frozen()))

    with patch.object(Text, "draw", record), matplotlib.rc_context(getattr(figure, "style", {})):
        FigureCanvasSVG(figure).print_svg(io.BytesIO())
    return found


def words(figure):
    return [shown.text for shown in texts(figure)]


def is_inside(box, outer):
    return outer.padded(0.2).contains(box.x0, box.y0) and outer.padded(0.2).contains(box.x1, box.y1)


def faults(figure):
    """Text that leaves the figure or touches other text."""
    found = texts(figure)
    outside = [shown.text for shown in found if not is_inside(shown.box, figure.bbox)]
    edges = [(shown.text, *shown.box.padded(-0.1).extents) for shown in found]
    return outside + [
        (a[0], b[0]) for a, b in combinations(edges, 2) if a[1] < b[3] and b[1] < a[3] and a[2] < b[4] and b[2] < a[4]
    ]


def crossed(figure):
    """Text that a line runs through."""
    found = texts(figure)
    paths = [line.get_transform().transform_path(line.get_path()) for ax in figure.axes for line in ax.lines]
    return [shown.text for shown in found if any(path.intersects_bbox(shown.box, filled=False) for path in paths)]

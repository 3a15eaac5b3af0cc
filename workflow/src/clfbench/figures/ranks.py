"""The critical-difference diagram (Demšar 2006), with one band of bars for the deciding test and one for Nemenyi's."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from clfbench.arrays import Array
from clfbench.comparison.registry import TESTS
from clfbench.comparison.result import Comparison
from clfbench.figures.canvas import MARGIN, Canvas
from clfbench.figures.chart import Chart
from clfbench.figures.intervals import is_significant
from clfbench.figures.style import Look
from clfbench.figures.subjects import ComparisonSubject
from clfbench.formatting import capitalised, number

STEM_GAP = 4.5  # the least distance between stems, so that a bar can end between tied classifiers
OVERHANG = 1.5
ELBOW = 6.0


@dataclass(frozen=True)
class Bar:
    """Members are places in the order of mean rank."""

    members: tuple[int, ...]
    # None: no two members are separated. Otherwise the bar speaks only of this member against each other one.
    anchor: int | None = None


def bars_of(alike: Array) -> list[Bar]:
    """Show every pair that is `alike`, a symmetric matrix, and no other.

    A plain bar is a longest run of neighbours that are all alike. A pair can also be alike across a classifier that
    differs from one of them. No plain bar can show that, so such pairs get an anchored one.
    """
    bars, reach = [], 0
    shown = np.eye(len(alike), dtype=bool)
    for first in range(len(alike)):
        last = max(first, reach)
        while last + 1 < len(alike) and alike[first : last + 1, last + 1].all():
            last += 1
        if last > max(first, reach):
            bars.append(Bar(tuple(range(first, last + 1))))
            shown[first : last + 1, first : last + 1] = True
        reach = last
    missing = alike & ~shown
    while missing.any():
        anchor = int(missing.sum(axis=1).argmax())
        bars.append(Bar(tuple(sorted([anchor, *np.flatnonzero(missing[anchor]).tolist()])), anchor))
        missing[anchor] = missing[:, anchor] = False
    return bars


def _deciding_bars(comparison: Comparison, names: list[str]) -> list[Bar]:
    alike = np.zeros((len(names), len(names)), bool)
    place = {name: index for index, name in enumerate(names)}
    for pair in comparison.differences:
        if pair.a in place and pair.b in place and not is_significant(pair):
            alike[place[pair.a], place[pair.b]] = alike[place[pair.b], place[pair.a]] = True
    if (baseline := place.get(comparison.question.baseline or "")) is None:
        return bars_of(alike)
    return [Bar(tuple(sorted([baseline, *np.flatnonzero(alike[baseline]).tolist()])), baseline)]


def _spread(places: Array, left: float, right: float) -> Array:
    """Sorted places, moved apart where they crowd, but not past the ends of the axis."""
    steps = min(STEM_GAP, (right - left) / len(places)) * np.arange(len(places))
    squeezed = places - steps
    rising = (np.maximum.accumulate(squeezed) + np.minimum.accumulate(squeezed[::-1])[::-1]) / 2
    return np.asarray(rising.clip(left, right - steps[-1]) + steps)


def _levels(bars: Sequence[Bar]) -> list[int]:
    """The first level on which each bar keeps clear of the others."""
    taken: list[set[int]] = []
    levels = []
    for bar in bars:
        span = set(range(bar.members[0], bar.members[-1] + 1))
        level = next(
            (index for index, used in enumerate(taken) if not used & {*span, bar.members[0] - 1, bar.members[-1] + 1}),
            len(taken),
        )
        taken += [set() for _ in range(level + 1 - len(taken))]
        taken[level] |= span
        levels.append(level)
    return levels


def _draw_band(canvas: Canvas, title: list[str], bars: Sequence[Bar], stems: Array, pitch: float, tint: float) -> None:
    style, levels = canvas.style, _levels(bars)
    count = max(levels, default=0) + 1
    height = max(count * pitch + 4, len(title) * style.small.line + 3)
    canvas.box(MARGIN, canvas.bottom, canvas.width - 2 * MARGIN, height, style.ink.color, tint)
    middle = canvas.bottom + height / 2
    canvas.paragraph(MARGIN + 2, middle, title, style.small)
    dot = replace(style.ink, marker_size=3.4)
    for bar, level in zip(bars, levels, strict=True):
        y, start, end = middle + (level - (count - 1) / 2) * pitch, stems[bar.members[0]], stems[bar.members[-1]]
        if bar.anchor is None:
            canvas.segment(start - OVERHANG, y, end + OVERHANG, y, replace(style.ink, width=2.2))
            continue
        canvas.segment(start, y, end, y, replace(style.ink, width=0.7, dash=(1.4, 1.4)))
        for member in bar.members:
            canvas.mark(stems[member], y, dot, hollow=member != bar.anchor)
    canvas.bottom += height + 2


def _draw_axis(canvas: Canvas, left: float, right: float, count: int, critical: float) -> None:
    style, font = canvas.style, canvas.style.ticks["x"]
    unit, pen = (right - left) / (count - 1), replace(canvas.style.ink, width=0.7)
    if math.isfinite(critical):
        end, y = min(left + critical * unit, right), canvas.bottom + style.text.line + 3
        label = f"CD = {number(critical, 2)}" + (", longer than the axis" if critical > count - 1 else "")
        x = max((left + end) / 2, left + style.text.width(label) / 2 - 4)
        canvas.text(x, y - 3 - style.text.size / 2, label, style.text, "middle")
        canvas.segment(left, y, end, y, pen)
        for x in (left, end)[: 1 + (critical <= count - 1)]:
            canvas.segment(x, y - 2, x, y + 2, pen)
        canvas.bottom = y + 5
    y = canvas.bottom + font.line + 3
    step = next((step for step in (1, 2, 5, 10) if step * unit >= font.width(str(count)) + 4), 50)
    canvas.segment(left, y, right, y, pen)
    for rank in range(1, count + 1):
        x, labelled = left + (rank - 1) * unit, rank % step == 0 or (rank == 1 and step != 2)
        canvas.segment(x, y, x, y - (3 if labelled else 1.5), pen)
        canvas.text(x, y - 4 - font.size / 2, str(rank) * labelled, font, "middle")
    canvas.text(left - 8, y - 4 - font.size / 2, "Mean rank", style.label, "end")
    canvas.bottom = y


def _caption(comparison: Comparison, test: str, deciding: Sequence[Bar], has_nemenyi: bool) -> str:
    across, alpha = not comparison.design.traits.has_splits, comparison.question.alpha
    over = f"{comparison.design.splits:,} {'data sets' if across else 'splits'}"
    caption = f"Mean rank by {comparison.question.measure.label} over {over}; 1 is best. "
    tested = f"the {test}, which decides the verdict,"
    if comparison.question.baseline in comparison.mean_ranks:
        caption += (
            f"Circles mark the classifiers that {tested} cannot tell from the baseline (the dot) at α = {alpha:g}; "
            "it compares no other pair."
        )
    else:
        caption += f"A bar joins classifiers that {tested} cannot tell apart at α = {alpha:g}"
        anchored = any(bar.anchor is not None for bar in deciding)
        caption += "; a dotted line says the same of its dot and each of its circles." if anchored else "."
    if has_nemenyi:
        caption += " Below, Nemenyi’s test joins mean ranks that are closer than its critical difference (CD)"
        caption += "; the two can disagree." if across else ", which is approximate because splits share rows."
    return caption


def ranks(subject: ComparisonSubject, look: Look) -> Chart | None:
    comparison, style = subject.comparison, look.style
    names = sorted(comparison.mean_ranks, key=lambda name: round(comparison.mean_ranks[name], 10))
    if len(names) < 2 or comparison.deciding_test is None:
        return None
    mean_ranks = np.array([comparison.mean_ranks[name] for name in names])
    critical, test = comparison.critical_difference, TESTS[comparison.deciding_test].label
    deciding = _deciding_bars(comparison, names)
    holm = ", Holm" if len(comparison.differences) > 1 else ""
    bands = {capitalised(test) + holm: deciding}
    if math.isfinite(critical):
        title = "Nemenyi" if not comparison.design.traits.has_splits else "Nemenyi (approximate)"
        bands[title] = bars_of(np.abs(mean_ranks[:, None] - mean_ranks) <= critical)

    # The better half is named on the left and the rest on the right, each outermost first.
    half, font = math.ceil(len(names) / 2), style.text
    shown_ranks = [number(rank, 2) for rank in mean_ranks]
    beside = style.small.width(*shown_ranks) + ELBOW + 6
    least = [max(style.label.width("Mean rank") + 10, 9.5 * style.small.size) - beside, 0]
    needed = [font.width(*(look.labels[name] for name in side)) for side in (names[:half], names[half:])]
    needed = np.maximum(needed, least).tolist()
    shortest_axis = max(90, 1.9 * STEM_GAP * len(names))
    canvas = Canvas(style, look.width_for(sum(needed) + 2 * (beside + MARGIN) + shortest_axis))
    room = canvas.width - 2 * (beside + MARGIN) - min(max(shortest_axis, 0.28 * canvas.width), 0.5 * canvas.width)
    if canvas.width > look.column and sum(needed) > room:
        room = min(room, 0.66 * sum(needed))  # names that need two lines may as well fill both
        needed = [min(own, max(room / 2, room - other)) for own, other in (needed, needed[::-1])]
    left, right = MARGIN + needed[0] + beside, canvas.width - MARGIN - needed[1] - beside

    _draw_axis(canvas, left, right, len(names), critical)
    axis, places = canvas.bottom, left + (mean_ranks - 1) / (len(names) - 1) * (right - left)
    stems = _spread(places, left, right)
    canvas.bottom += 9
    for index, (title, bars) in enumerate(bands.items()):
        lines = style.small.wrap(title, stems[0] - MARGIN - 8, 3)
        _draw_band(canvas, lines, bars, stems, 4.6 if len(names) > 15 else 5.5, 0.035 if index else 0.08)

    labels = [font.wrap(look.labels[name], needed[place >= half]) for place, name in enumerate(names)]
    pitch, top = max(map(len, labels)) * font.line + 2.5, canvas.bottom + 2
    for place, name in enumerate(names):
        on_left = place < half
        y = top + ((place if on_left else len(names) - 1 - place) + 0.5) * pitch
        edge, outwards = (left - ELBOW, -1) if on_left else (right + ELBOW, 1)
        pen = look.pens[name].solid().scaled(0.75)
        canvas.line([places[place], stems[place], stems[place], edge], [axis, axis + 7, y, y], pen, behind=True)
        canvas.mark(places[place], axis, look.pens[name])
        canvas.text(edge + 2 * outwards, y, shown_ranks[place], style.small, "end" if on_left else "start")
        canvas.paragraph(edge + (beside - ELBOW) * outwards, y, labels[place], font, "end" if on_left else "start")
    canvas.bottom = top + half * pitch

    def groups(bars: Sequence[Bar], place: int) -> str:
        return " ".join(
            f"{label}{'*' * (bar.anchor == place)}" for label, bar in enumerate(bars, 1) if place in bar.members
        )

    rows: list[tuple[object, ...]] = [
        (name, float(mean_ranks[place]), float(critical), *(groups(bars, place) for bars in bands.values()))
        for place, name in enumerate(names)
    ]
    columns = ["classifier", "mean_rank", "critical_difference", "bars", "nemenyi_bars"][: 3 + len(bands)]
    caption = _caption(comparison, test, deciding, len(bands) > 1)
    return canvas.finish("ranks", "Critical-difference diagram", caption, columns, rows)

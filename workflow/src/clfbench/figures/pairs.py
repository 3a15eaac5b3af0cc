"""Every compared pair in one matrix."""

import math
from dataclasses import replace

from clfbench.comparison.result import Comparison, Difference
from clfbench.figures.canvas import MARGIN, TALLEST, Canvas
from clfbench.figures.chart import Chart
from clfbench.figures.intervals import is_significant
from clfbench.figures.style import Look
from clfbench.figures.subjects import ComparisonSubject
from clfbench.formatting import decimals_for, number, p_value

PADDING = 4.0
BETTER, WORSE = "#2b8cce", "#e66a10"


def _lines(difference: Difference, decimals: int, crowded: bool) -> list[str]:
    lines = [number(difference.value, decimals, signed=True)]
    if difference.wins + difference.ties + difference.losses:
        lines.append(f"{difference.wins}/{difference.ties}/{difference.losses}")
    if not math.isnan(difference.p_adjusted):
        p = p_value(difference.p_adjusted)
        lines.append(p.replace(" ", "") if crowded else f"p {p}" if p.startswith("<") else f"p = {p}")
    return lines


def _caption(comparison: Comparison, lines: int) -> str:
    question, design = comparison.question, comparison.design
    difference = f"the difference in {question.measure.label}, row minus column"
    units = f"{design.traits.block}s"
    content = {
        0: f"Each cell shows {difference}; the CSV file has the numbers",
        1: f"Each cell gives {difference}; the CSV file has wins, ties, losses and p-values",
    }.get(lines, f"Each cell gives {difference}; the row’s wins/ties/losses over {units}; and the adjusted p-value")
    mark = "Bold numbers are" if lines else "A dot marks a difference that is"
    return (
        f"{content}. Blue means that the row is better and orange that it is worse, and a deeper shade is a larger "
        f"difference. {mark} significant at α = {question.alpha:g}."
    )


def pairs(subject: ComparisonSubject, look: Look) -> Chart | None:
    comparison, style = subject.comparison, look.style
    known = {(d.a, d.b): d for d in comparison.differences if math.isfinite(d.value)}
    if not known or comparison.deciding_test is None:
        return None
    font, sign = style.small, comparison.question.measure.sign
    firsts, seconds = {a for a, _ in known}, {b for _, b in known}
    columns = [name for name in comparison.order if name in seconds]
    decimals = decimals_for(*(difference.high - difference.low for difference in known.values()))
    texts = {pair: _lines(difference, decimals, crowded=len(columns) > 8) for pair, difference in known.items()}
    rows = [name for name in comparison.order if name in firsts]

    full = font.heavy().width(*(line for lines in texts.values() for line in lines)) + PADDING
    brief = font.heavy().width(*(lines[0] for lines in texts.values())) + 2
    numbers = style.text.width(f" ({len(comparison.order)})")
    name_room = min(style.text.width(*(look.labels[name] for name in comparison.order)) + numbers, 0.8 * look.column)
    canvas = Canvas(style, look.width_for(name_room + len(columns) * full + 2 * MARGIN + PADDING))
    room = canvas.width - 2 * MARGIN - PADDING
    # Names give way to the numbers, down to what two lines can hold.
    if name_room + len(columns) * full > room >= (name_room + numbers) * 0.55 + len(columns) * full:
        name_room = room - len(columns) * full
    cell = (room - name_room) / len(columns)
    tall = (len(rows) + 1) * (3 * font.line + PADDING) > TALLEST - 30
    lines = 3 if cell >= full - 1e-6 and not tall else 1 if cell >= brief else 0
    headers = [font.wrap(look.labels[name], min(cell, 2.6 * full) - 3, 3) for name in columns]
    cell = min(cell, max(1.3 * full, font.width(*(line for header in headers for line in header)) + 6))
    numbered = any(
        " ".join(header).replace("- ", "-").replace("_ ", "_") != look.labels[name]
        for name, header in zip(columns, headers, strict=True)
    )
    labels = {name: look.labels[name] for name in rows}
    if numbered:
        labels = {name: f"{look.labels[name]} ({place})" for place, name in enumerate(comparison.order, 1)}
        headers = [[str(comparison.order.index(name) + 1)] for name in columns]
    else:
        name_room = min(name_room, style.text.width(*labels.values()))

    height = max(lines, 1) * font.line + PADDING
    left = (canvas.width - len(columns) * cell + name_room + PADDING) / 2
    top = canvas.bottom + max(map(len, headers)) * font.line + 2
    for column, header in enumerate(headers):
        canvas.paragraph(left + (column + 0.5) * cell, top - 2 - len(header) * font.line / 2, header, font, "middle")
    # Differences near the region of equivalence stay pale, even if there is no larger one.
    largest = max(*(abs(difference.value) for difference in known.values()), 1e-12, 5 * comparison.equivalence)
    for row, (name, label) in enumerate(labels.items()):
        y = top + (row + 0.5) * height
        filled = [column for column, other in enumerate(columns) if (name, other) in known]
        # Each name stands next to its row's first cell.
        end = left + (filled[0] if filled else len(columns) * (len(columns) > 1)) * cell - PADDING
        canvas.paragraph(end, y, style.text.wrap(label, end - MARGIN, 2 if lines > 1 else 1), style.text, "end")
        for column in filled:
            difference, x = known[name, columns[column]], left + (column + 0.5) * cell
            depth = round(0.06 + 0.5 * abs(difference.value) / largest, 2)
            color = BETTER if sign * difference.value > 0 else WORSE if difference.value else style.ink.color
            canvas.box(x - cell / 2 + 0.4, y - height / 2 + 0.4, cell - 0.8, height - 0.8, color, depth)
            canvas.paragraph(
                x, y, texts[name, columns[column]][:lines], font.heavy(is_significant(difference)), "middle"
            )
            if not lines and is_significant(difference):
                canvas.mark(x, y, replace(style.ink, marker_size=2.6))
    canvas.bottom = top + len(labels) * height
    header = ["a", "b", "difference", "wins", "ties", "losses", "p_adjusted", "significant"]
    table: list[tuple[object, ...]] = [
        (d.a, d.b, float(d.value), d.wins, d.ties, d.losses, float(d.p_adjusted), is_significant(d))
        for d in known.values()
    ]
    return canvas.finish("pairs", "Pairwise comparison", _caption(comparison, lines), header, table)

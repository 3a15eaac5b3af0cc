"""Bias, spread and RMSE side by side, with a row for each method and a marker for each classifier."""

import numpy as np

from clfbench.evaluation.audit import Audit
from clfbench.figures.canvas import MARGIN, Canvas
from clfbench.figures.chart import Chart
from clfbench.figures.panels import Key, Panel, label_x_axis, legend
from clfbench.figures.scales import NO_SCALE, linear
from clfbench.figures.style import Look
from clfbench.measures import Measure
from clfbench.results.audit_tables import SUMMARY_COLUMNS, summary_rows

GAP = 12.0


def audit_figure(audit: Audit, measure: Measure, look: Look) -> Chart | None:
    errors, style = audit.errors, look.style
    if not errors.samples.any():
        return None
    canvas = Canvas(style, 2 * look.column)
    labels, pens = [it.label for it in audit.readings], [look.pens[name] for name in audit.classifiers]
    name_room = min(style.text.width(*labels), 0.3 * canvas.width)
    slot = (canvas.width - 2 * MARGIN - name_room) / 3
    pitch = style.text.line * min(2.6, 1.1 + 0.2 * len(pens))
    top, height = canvas.bottom + style.title.line + 2, len(labels) * pitch
    for row, label in enumerate(labels):
        canvas.text(
            MARGIN + name_room, top + (row + 0.5) * pitch, style.text.shorten(label, name_room), style.text, "end"
        )
        if row % 2 == 0:
            left = MARGIN + name_room + GAP
            canvas.box(left, top + row * pitch, canvas.width - MARGIN - left, pitch, style.text.color, 0.05)

    ends = np.array([errors.bias - errors.bias_margin, errors.bias + errors.bias_margin])
    size = linear(np.append(errors.rmse, 0), 4, padding=0.04)
    panels = {
        "Bias": (errors.bias, linear(np.append([*ends, errors.bias], 0), 4, padding=0.04)),
        "Spread": (errors.spread, size),
        "RMSE": (errors.rmse, size),
    }
    for column, (title, (values, scale)) in enumerate(panels.items()):
        panel = Panel(canvas, MARGIN + name_room + GAP + column * slot, top, slot - GAP, height, scale, NO_SCALE)
        panel.draw_axes()
        panel.upright(0, style.guide)
        canvas.text(panel.left + panel.width / 2, top - 2 - style.title.line / 2, title, style.title.heavy(), "middle")
        for (row, place), value in np.ndenumerate(values):
            y = top + (row + 0.15 + 0.7 * (place + 0.5) / len(pens)) * pitch
            if values is errors.bias:
                canvas.line(panel.across(ends[:, row, place]), (y, y), pens[place].solid().scaled(0.7))
            canvas.mark(float(panel.across(value)), y, pens[place])
    canvas.bottom = top + height
    label_x_axis(canvas, MARGIN + name_room + GAP, canvas.width - MARGIN, f"Estimated minus true {measure.label}")
    legend(canvas, [Key(look.labels[name], look.pens[name], "point") for name in audit.classifiers])

    caption = (
        "Bias is the mean error over the samples, with its 95% interval; a method is pessimistic "
        f"{'left' if measure.sign > 0 else 'right'} of zero. Spread is the error’s standard deviation. "
        "RMSE, the root mean squared error, holds both. Closer to zero is better in each panel."
    )
    rows = list(summary_rows(audit, measure.name))
    return canvas.finish("audit", "Error of each validation method", caption, SUMMARY_COLUMNS, rows)

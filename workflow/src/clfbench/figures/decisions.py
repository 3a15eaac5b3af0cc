"""Decision curves."""

import numpy as np

from clfbench.evaluation.net_benefit import net_benefit
from clfbench.figures import marks
from clfbench.figures.layout import Layout
from clfbench.figures.subjects import Content, PredictionSubject

AXIS_ENDS = (0.1, 0.2, 0.3, 0.5, 0.8, 1.0)
RISKS_OF_INTEREST = 3  # times the share of positives; few would wait for a higher risk than that before they act
ROOM_BELOW_ZERO = 0.2  # of the highest net benefit


def decision_curve(subject: PredictionSubject, layout: Layout) -> Content | None:
    benefit = net_benefit(subject.splits, subject.cells, subject.problem)
    if benefit is None or len(subject.tested_classes) < 2:
        return None
    share = subject.tested_sizes[subject.focus] / subject.tested_sizes.sum()
    end = min(end for end in AXIS_ENDS if end >= min(RISKS_OF_INTEREST * share, 1))

    ax = layout.plot_axes(0.85)
    ax.set(xlim=(0, end), ylim=(-ROOM_BELOW_ZERO * share, 1.05 * share), ylabel="Net benefit")
    layout.label_x(ax, f"Threshold probability of {subject.named(subject.focus)}")
    marks.round_ticks(ax.xaxis, 6)
    marks.round_ticks(ax.yaxis, 7)
    has_probabilities = {name: subject.cells[name].fits.score_kind == "probabilities" for name in benefit.values}
    notes = {name: "fixed threshold" for name, has in has_probabilities.items() if not has}
    keys = []
    for name, label in layout.legend_names(benefit.values, notes).items():
        keys += ax.plot(benefit.thresholds, benefit.values[name], label=label, **layout.line(name))
    keys += ax.plot(benefit.thresholds, benefit.treat_all, label="Treat all", **marks.guide_style())
    keys += ax.plot((0, end), (0, 0), label="Treat none", **marks.guide_style("-", 1))
    layout.legend(keys, [ax])

    caption = (
        "True positives less false positives, for each row, if one acts wherever the predicted probability reaches "
        f"the threshold{subject.over_splits('counted')}. A false positive is weighed by the threshold’s odds. At the "
        "threshold that suits your decision, a classifier is of use if it lies above both treating all and treating "
        f"none.{subject.left_out(len(benefit.values), 'probabilities')}"
    )
    rows = [
        (name, *row)
        for name, values in benefit.values.items()
        for row in np.column_stack([benefit.thresholds, values, benefit.treat_all]).round(6).tolist()
    ]
    return Content(caption, ["classifier", "threshold", "net_benefit", "treat_all"], rows)

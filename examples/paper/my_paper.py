"""This paper's own figures. `figures` in config.yaml names them, and every run draws them anew."""

import matplotlib.pyplot as plt


def figure2(results):
    """Discrimination and calibration side by side, with panel letters."""
    figure, panels = plt.subplots(1, 2, figsize=(4.75, 2.4), layout="constrained")
    for ax, name, letter in zip(panels, ["roc", "calibration"], "ab", strict=True):
        results.plot(name, validation="holdout", ax=ax)
        ax.set_title(letter, loc="left", weight="bold", size=9)
    panels[1].get_legend().remove()  # the first panel names the classifiers
    return figure

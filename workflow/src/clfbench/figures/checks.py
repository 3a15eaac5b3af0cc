"""Mistakes in a study's style, mathematics and own figures, found before anything trains."""

from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from clfbench.errors import UserError, naming, quoted
from clfbench.figures import text
from clfbench.figures.export import rendered
from clfbench.figures.style import NO_FONT, fallback_font, font_in_use, load_style
from clfbench.imports import load_object
from clfbench.study.schema import Study

LATEX_FAILS = (
    "`report.style` sets `text.usetex`, which needs LaTeX with cm-super and type1cm, and also dvipng for bitmaps and "
    "Ghostscript for EPS. Here it fails"
)


def check_figures(study: Study, study_folder: Path) -> list[str]:
    """Refuse a mistake in the style or the user's own figures. Returns remarks for the terminal."""
    for name, function in study.figures.items():
        with naming(f"figures.{name}"):
            if not callable(load_object(function)):
                raise UserError(f"{function} is not a function. Name one that takes the results and returns a Figure.")
    style = load_style(study.report, study_folder)
    with style.applied():
        if style.settings["text.usetex"]:
            _check_typesets(text.literal("$1"), ["svg", *study.report.formats], LATEX_FAILS)
        for name, entry in study.classifiers.items():
            if entry.latex_label:
                _check_typesets(entry.latex_label, ["svg"], f"classifiers.{name}: `latex_label` cannot be typeset")
        remarks = [
            f"The font {font} is not installed, so figures use {font_in_use()}. If you have just installed it, "
            f"delete the list of fonts that Matplotlib keeps in {matplotlib.get_cachedir()}."
            for font in style.missing_fonts
        ]
        shown = "".join([*study.labels("classifiers").values(), *study.labels("validation").values()])
        lacking = sorted({each for each in shown if each.isprintable() and fallback_font(each) == NO_FONT})
        if lacking and not style.settings["text.usetex"]:
            remarks.append(f"No installed font has {quoted(lacking)}. Install one, or figures show a box for each.")
        return remarks


def _check_typesets(words: str, formats: list[str], problem: str) -> None:
    figure = Figure(figsize=(1, 1))
    figure.text(0, 0, words)
    try:
        for ending in dict.fromkeys(formats):
            rendered(figure, ending)
    except (ValueError, RuntimeError, OSError) as error:
        # LaTeX's errors start with "!", somewhere in its whole log.
        lines = str(error).strip().splitlines()
        reason = next((line.removeprefix("! ") for line in lines if line.startswith("! ")), lines[-1])
        raise UserError(f"{problem}: {reason}") from None

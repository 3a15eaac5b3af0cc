"""Text that stays literal in LaTeX, for the paper kit and for figures under `text.usetex`."""

import re
import unicodedata
from functools import lru_cache

_GREEK = {
    unicodedata.lookup(f"GREEK {'SMALL' if name.islower() else 'CAPITAL'} LETTER {name.replace('mbda', 'mda')}"): name
    for name in (
        "alpha", "beta", "gamma", "delta", "epsilon", "zeta", "eta", "theta", "iota", "kappa", "lambda", "mu", "nu",
        "xi", "pi", "rho", "sigma", "tau", "upsilon", "phi", "chi", "psi", "omega",
        "Gamma", "Delta", "Theta", "Lambda", "Xi", "Pi", "Sigma", "Phi", "Psi", "Omega",
    )
}  # fmt: skip
_SIGNS = {
    "×": "times", "†": "dagger", "≤": "leq", "≥": "geq", "≠": "neq", "≈": "approx", "∞": "infty", "±": "pm",
    "·": "cdot", "√": "surd", "→": "rightarrow", "←": "leftarrow", "∑": "Sigma",
}  # fmt: skip
_WORDS = {
    "\\": "textbackslash", "<": "textless", ">": "textgreater", "|": "textbar", "~": "textasciitilde",
    "^": "textasciicircum", "'": "textquotesingle", "`": "textasciigrave",
}  # fmt: skip
_LATEX = {
    # Mathematical signs come from the maths fonts, which every installation has as outlines.
    **{sign: rf"\ensuremath{{{{\{name}}}}}" for sign, name in (_GREEK | _SIGNS).items()},
    "−": r"\ensuremath{{-}}",
    **{sign: rf"\{name}{{}}" for sign, name in _WORDS.items()},
    **{sign: f"\\{sign}" for sign in "#$%&_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*"},  # else the `\\` before a row would take them
    "▲": r"\clftriangle{78}",
    "▼": r"\clftriangle{72}",
    '"': r"\clfextended{\textquotedbl}",
}
# Whatever is not ASCII, a dash, an apostrophe or a Latin-1 letter that LaTeX's default fonts have; and ligatures.
_SPECIAL = re.compile(rf"[{re.escape(''.join(_LATEX))}]|[^ -~–’À-ÏÑ-ÖØ-Ýß-ïñ-öø-ýÿ]|[-–](?=[-–])|,(?=,)|’(?=’)")


def one_line(text: str) -> str:
    return re.sub(r"[\s\x00-\x1f\x7f]+", " ", text)


def _latex_of(match: re.Match[str]) -> str:
    sign = match[0]
    if sign in "-–,’":
        return sign + r"{\kern0pt}"
    return _LATEX.get(sign) or rf"\clfchar{{{ord(sign):04X}}}{{{sign}}}"


@lru_cache(maxsize=2**14)
def latex(text: str) -> str:
    """The text, escaped for LaTeX. It may use the macros `\\clf…`, which the paper kit's preamble.tex defines."""
    return _SPECIAL.sub(_latex_of, unicodedata.normalize("NFC", one_line(text)))

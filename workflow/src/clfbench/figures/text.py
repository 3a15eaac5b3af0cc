"""Text that Matplotlib shows as it is, and that fits its place. Sizes are in points, under the current rcParams."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import zip_longest
from typing import Any, Literal

from matplotlib import rcParams
from matplotlib.cbook import is_math_text
from matplotlib.font_manager import FontProperties, findfont
from matplotlib.textpath import text_to_path

from clfbench.formatting import printable, wrapped
from clfbench.latex import latex

SMALL = "small"
SPACING = 1.2  # for lines that have no room to spare: some fonts would set them far wider apart
LINE = 1.25  # the room to leave for a line, in font sizes
SHORTEST = 5  # characters of a line
# What `latex` expects of a preamble. Matplotlib writes its own, so these go before the text that needs them.
LATEX_MACROS = (
    r"\def\clfextended#1{{\fontencoding{T1}\selectfont#1}}"
    r"\def\clfchar#1#2{\ifcsname u8:\detokenize{#2}\endcsname\clfextended{#2}\else[U+#1]\fi}"
)


def literal(text: str) -> str:
    """Escaped, so that neither Matplotlib nor LaTeX reads it as mathematics or markup."""
    lines = [printable(line) for line in text.split("\n")]
    if rcParams["text.usetex"]:
        return "\n".join(LATEX_MACROS + line if r"\clf" in line else line for line in map(latex, lines))
    return "\n".join(lines).replace("$", r"\$") if rcParams["text.parse_math"] else "\n".join(lines)


def points(size: str | float = "medium") -> float:
    return FontProperties(size=size).get_size_in_points()


def height(texts: Iterable[str], size: str | float = "medium") -> float:
    """The height of the text with the most lines."""
    return max((text.count("\n") + 1 for text in texts), default=0) * LINE * points(size)


def width(texts: Iterable[str], size: str | float = "medium", weight: Any = None) -> float:
    """The width of the widest of these texts, which must be ready to draw, as from `literal` or `fit`."""
    measure, lines = _measure(size, weight), {line for text in texts for line in text.split("\n") if line}
    if rcParams["text.usetex"]:
        return max((measure(line, "TeX") for line in lines), default=0)
    widths = (measure(line, True) if is_math_text(line) else measure(line.replace(r"\$", "$"), False) for line in lines)
    return max(widths, default=0)


def _measure(size: str | float, weight: Any) -> Callable[[str, bool | Literal["TeX"]], float]:
    font = FontProperties(size=size, weight=weight)
    file = findfont(font)
    return lambda line, markup: _extent(line, font, markup, file)[0]


def extent(line: str, font: FontProperties, markup: bool | Literal["TeX"]) -> tuple[float, float, float]:
    """Its width, height and descent."""
    return _extent(line, font, markup, findfont(font))


@lru_cache(maxsize=8192)
def _extent(line: str, font: FontProperties, markup: bool | Literal["TeX"], file: str) -> tuple[float, float, float]:
    """`file` is only for the cache: which font a generic family means depends on the rcParams."""
    return text_to_path.get_text_width_height_descent(line, font, markup)


def fit(
    texts: Sequence[str], room: float = math.inf, size: str | float = "medium", lines: int = 1, weight: Any = None
) -> list[str]:
    """The texts ready to draw, wrapped to `room` and, past `lines`, cut. Texts that differ still differ afterwards."""
    texts, measure = [printable(text) for text in texts], _measure(size, weight)

    def fitted(text: str, kept: int | None = None) -> str:
        if not text or measure(text, False) <= room + 1e-6:
            return text
        longest = int(len(text) * room / measure(text, False)) + 2
        for length in range(max(longest, SHORTEST), SHORTEST - 1, -1):
            parts = list(wrapped(text, length, length))
            if len(parts) > lines:
                cut = _cut(text, length * lines, kept)
                parts = [cut[start : start + length].strip() for start in range(0, len(cut), length)]
            if all(measure(part, False) <= room for part in parts if part):
                break
        return "\n".join(parts)

    shown = {text: fitted(text) for text in texts}
    for group in _confused(shown):
        shown |= {text: fitted(text, _first_difference(group)) for text in group}
    if _confused(shown):
        shown = {text: fitted(f"{number}: {text}") for number, text in enumerate(shown, 1)}
    return [literal(shown[text]) for text in texts]


def _confused(shown: dict[str, str]) -> list[list[str]]:
    """The groups of texts that would be shown alike."""
    groups: dict[str, list[str]] = {}
    for text, label in shown.items():
        groups.setdefault(label, []).append(text)
    return [group for group in groups.values() if len(group) > 1]


def _first_difference(texts: list[str]) -> int:
    return next(place for place, characters in enumerate(zip_longest(*texts)) if len(set(characters)) > 1)


def _cut(text: str, length: int, kept: int | None) -> str:
    """The two ends of the text and, if given, the stretch around the character at `kept`."""
    if len(text) <= length:
        return text
    if kept is None:
        head = round(0.6 * (length - 1))
        return f"{text[:head]}…{text[len(text) - (length - 1 - head) :]}"
    end = length // 5
    middle = length - 2 * end - 2
    start = max(kept - middle // 2, end)
    return f"{text[:end]}…{text[start : start + middle]}…{text[len(text) - end :]}"

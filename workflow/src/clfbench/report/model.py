"""The report as plain content. The HTML, the PDF and the paper's tables are all rendered from it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from math import nan
from typing import Literal, NamedTuple, TypeAlias

from clfbench.figures.writing import WrittenFigure


class Value(NamedTuple):
    """A number in a table."""

    text: str
    number: float = nan  # for sorting and downloads
    detail: str = ""  # its interval
    standing: Literal["", "best", "not_worse"] = ""


@dataclass(frozen=True)
class Table:
    name: str  # its file name without the ending
    title: str
    caption: str
    header: list[str]
    rows: Sequence[Sequence[str | Value]]  # all text is literal; the first column names the row


@dataclass(frozen=True)
class Text:
    text: str
    style: Literal["plain", "lead", "note", "warning"] = "plain"


@dataclass(frozen=True)
class Bullets:
    items: list[str]


@dataclass(frozen=True)
class Figures:
    """Side by side as far as they fit."""

    name: str  # the start of their downloads' file names
    figures: list[WrittenFigure]


@dataclass(frozen=True)
class Switch:
    """Alternatives, of which a screen shows the one that the reader picked. Print shows the first validation only."""

    key: Literal["validation", "measure"]
    options: "dict[str, list[Block]]"


@dataclass(frozen=True)
class Section:
    title: str
    blocks: "list[Block]"
    # `appendix` and `screen` are folded on a screen; print moves the first to its appendix and omits the second.
    # `print` sums up in the appendix what a screen reaches through a switch.
    detail: Literal["", "appendix", "screen", "print"] = ""
    dataset: str | None = None  # set on a data set's section, which the reader can switch to


Block: TypeAlias = Table | Text | Bullets | Figures | Switch | Section


@dataclass(frozen=True)
class Report:
    title: str
    subtitle: str
    sections: list[Section]
    choices: dict[str, dict[str, str]] = field(default_factory=dict)  # for each switch, its options' shown names


def walk(blocks: Sequence[Block]) -> Iterator[Block]:
    """Every block, the nested ones too."""
    for block in blocks:
        yield block
        if isinstance(block, Section):
            yield from walk(block.blocks)
        elif isinstance(block, Switch):
            for option in block.options.values():
                yield from walk(option)

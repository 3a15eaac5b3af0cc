"""The report's tables as booktabs LaTeX and as Markdown."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from math import ceil
from typing import TypeAlias

from clfbench.files import file_name
from clfbench.latex import latex
from clfbench.report.model import Report, Table, Value, walk
from clfbench.report.paper.escape import markdown
from clfbench.results.results import Results

Cells: TypeAlias = Sequence[str | Value]

# What fits a page of the `article` class once preamble.tex has scaled it down a little.
LINE_CHARACTERS = 100
PAGE_LINES = 44
WRAP_WIDTHS = (40, 28, 20)
HEADING_WIDTH = 10
LONGEST_WORD = 26
GAP = 2  # characters between columns


def paper_tables(report: Report, results: Results) -> list[Table]:
    """Each is named by its path, and its title says which data set it is about."""
    places = {f"{dataset}/{view}/": (dataset, view) for dataset, view, _ in results.each_comparison()}
    tables = {}
    for table in walk(report.sections):
        if not isinstance(table, Table) or not table.rows:
            continue
        # The names of data sets and validations can hold slashes too.
        starts = (table.name[: index + 1] for index, sign in enumerate(table.name) if sign == "/")
        if start := max(filter(places.__contains__, starts), key=len, default=""):
            (dataset, view), name = places[start], table.name.removeprefix(start)
            if not name.startswith("ranking_"):
                path, label = "/".join(map(file_name, (dataset, view, name))), results.dataset_labels.get(dataset)
                tables[path] = replace(table, name=path, title=f"{table.title} ({label})" if label else table.title)
    return list(tables.values())


def _is_numeric(column: Cells) -> bool:
    return any(isinstance(cell, Value) for cell in column)


def markdown_table(table: Table) -> str:
    rule = ["--:" if _is_numeric(column) else ":--" for column in zip(*table.rows, strict=True)]
    rows = [map(markdown, table.header), rule, *(map(_markdown_cell, row) for row in table.rows)]
    lines = "".join(f"| {' | '.join(row)} |\n" for row in rows)
    return f"**{markdown(table.title)}.** {markdown(table.caption)}\n\n{lines}"


def _markdown_cell(cell: str | Value) -> str:
    if isinstance(cell, str):
        return markdown(cell)
    shown = {"best": "**{}**", "not_worse": "{}†", "": "{}"}[cell.standing].format(cell.text)
    return f"{shown} ({cell.detail})" if cell.detail else shown


@lru_cache(maxsize=2**14)
def _lines(text: str, width: int) -> list[str]:
    longest = min(max(map(len, text.split()), default=0), LONGEST_WORD)
    return textwrap.wrap(text, max(width, longest), break_on_hyphens=False) or [""]


def _width(heading: str, column: Cells, wrap: int) -> int:
    """In characters. An interval stands under its value, in smaller type."""
    lines = [line for cell in column if isinstance(cell, str) for line in _lines(cell, wrap)]
    values = [max(len(cell.text), len(cell.detail) * 3 // 4) for cell in column if isinstance(cell, Value)]
    return max([*values, *map(len, lines + _lines(heading, HEADING_WIDTH))]) + GAP


def _height(row: Cells, wrap: int) -> int:
    return max(len(_lines(cell, wrap)) if isinstance(cell, str) else 1 + bool(cell.detail) for cell in row)


def _runs(sizes: Sequence[int], room: int) -> Iterator[range]:
    """The indices in as few runs of equal length as have room, on average."""
    length = ceil(len(sizes) / ceil(sum(sizes) / room))
    return (range(start, min(start + length, len(sizes))) for start in range(0, len(sizes), length))


def latex_table(table: Table, typeset: Mapping[str, str]) -> str:
    """A table too large for a page continues in further floats, with its header and naming columns repeated.

    `typeset` gives the LaTeX of those labels that have their own.
    """
    columns = list(zip(*table.rows, strict=True))
    sides = ["r" if _is_numeric(column) else "l" for column in columns]
    for wrap in WRAP_WIDTHS:
        widths = [_width(heading, column, wrap) for heading, column in zip(table.header, columns, strict=True)]
        if sum(widths) <= LINE_CHARACTERS:
            break
    bands = [list(range(len(columns)))]
    if len(columns) > 1 and "l" not in sides[1:]:
        bands = [[0, *(index + 1 for index in run)] for run in _runs(widths[1:], LINE_CHARACTERS - widths[0])]

    parts: list[str] = []
    for band in bands:
        for run in _runs([_height(row, wrap) for row in table.rows], PAGE_LINES):
            header = (
                typeset.get(table.header[index])
                or _stacked(table.header[index], widths[index] - GAP, "b", sides[index])
                for index in band
            )
            rows = (" & ".join(_latex_cell(table.rows[row][index], wrap, typeset) for index in band) for row in run)
            title = latex(table.title)
            start = (
                rf"\clftablecontinued{{{title}, continued.}}"
                if parts
                else rf"\clftable{{tab:{table.name}}}{{{title}}}{{{title}. {latex(table.caption)}}}"
            )
            lines = [
                start + "{%",
                rf"\begin{{tabular}}{{{''.join(sides[index] for index in band)}}}",
                r"\toprule",
                " & ".join(header) + r" \\",
                r"\midrule",
                *(row + r" \\" for row in rows),
                r"\bottomrule",
                r"\end{tabular}}%",
            ]
            parts.append("\n".join(lines) + "\n")
    return "".join(parts)


def _stacked(text: str, wrap: int, edge: str = "t", side: str = "l") -> str:
    first, *others = map(latex, _lines(text, wrap))
    if others:
        return rf"\clflines{{{edge}}}{{{side}}}{{" + r"\\ ".join([first, *others]) + "}"
    return f"{{}}{first}" if first.startswith("(") else first  # booktabs' rules can take an argument in parentheses


def _latex_cell(cell: str | Value, wrap: int, typeset: Mapping[str, str]) -> str:
    if isinstance(cell, str):
        return typeset.get(cell) or _stacked(cell, wrap)
    shown = {"best": r"\clfbest{%s}", "not_worse": r"\clfnotworse{%s}", "": "%s"}[cell.standing] % latex(cell.text)
    return rf"\clfinterval{{{shown}}}{{{latex(cell.detail)}}}" if cell.detail else shown

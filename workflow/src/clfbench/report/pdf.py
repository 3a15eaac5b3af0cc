"""The report as a PDF. The template gets the content as JSON strings, which Typst never reads as markup."""

import json
from collections.abc import Iterator, Sequence
from importlib.resources import files
from itertools import count
from typing import Any

import typst

from clfbench.figures.export import font_paths
from clfbench.figures.writing import WrittenFigure
from clfbench.report.model import Block, Bullets, Figures, Report, Section, Switch, Table, Text, Value, walk

TEXT_WIDTH = 6.93  # inches: A4 less the template's margins
MOST_DATASETS_IN_FULL = 30  # a hundred would fill a thousand pages, and take gigabytes to typeset
BRIEF = "report.html has this data set’s figures, tests and further measures."
LINE_CHARACTERS = 132  # of table text across that width


def render_pdf(report: Report) -> bytes:
    layout = _Layout(is_brief=len(report.choices["dataset"]) > MOST_DATASETS_IN_FULL)
    body = list(layout.blocks(report.sections, ()))
    if layout.appendix:
        body.append({"kind": "heading", "level": 1, "text": "Appendix"})
        for section, parents in layout.appendix:
            title = f"{parents[0]}: {section.title[0].lower()}{section.title[1:]}"
            body += [{"kind": "heading", "level": 2, "text": title}, *layout.blocks(section.blocks, ("", ""))]
    content = {"title": report.title, "subtitle": report.subtitle, "blocks": body, "contents": len(report.sections) > 8}
    template = files(__package__).joinpath("templates/report.typ").read_bytes()
    compiler = typst.Compiler(font_paths=font_paths(), ignore_system_fonts=True)
    pdf = compiler.compile(template, sys_inputs={"report": json.dumps(content)}, timestamp=0, pdf_tags=False)
    assert isinstance(pdf, bytes)
    return pdf


class _Layout:
    def __init__(self, is_brief: bool) -> None:
        self.is_brief = is_brief
        self.appendix: list[tuple[Section, tuple[str, ...]]] = []
        self.figures, self.tables = count(1), count(1)

    def blocks(self, blocks: Sequence[Block], parents: tuple[str, ...]) -> Iterator[dict[str, Any]]:
        for block in blocks:
            match block:
                case Text():
                    yield {"kind": block.style, "text": block.text}
                case Bullets():
                    yield {"kind": "bullets", "items": block.items}
                case Table():
                    yield from self._table(block)
                case Figures():
                    yield from self._figures(block.figures)
                case Switch(key="validation"):
                    yield from self.blocks(next(iter(block.options.values())), parents)
                case Section(detail="appendix" | "print"):
                    self.appendix.append((block, parents))
                case Section(dataset=str()) if self.is_brief:
                    shown = list(walk(block.blocks))
                    first_table = next((index for index, it in enumerate(shown) if isinstance(it, Table)), len(shown))
                    brief = [it for it in shown[: first_table + 1] if isinstance(it, Text | Table)]
                    yield from self.blocks([Section(block.title, [*brief, Text(BRIEF, "note")])], parents)
                case Section(detail=""):
                    if inner := list(self.blocks(block.blocks, (*parents, block.title))):
                        yield {"kind": "heading", "level": len(parents) + 1, "text": block.title}
                        yield from inner

    def _figures(self, figures: list[WrittenFigure]) -> Iterator[dict[str, Any]]:
        rows: list[list[WrittenFigure]] = []
        for figure in figures:
            if rows and len(rows[-1]) == 1 and rows[-1][0].width + figure.width <= TEXT_WIDTH * 1.05:
                rows[-1].append(figure)
            else:
                rows.append([figure])
        for row in rows:
            shown = [
                {"svg": it.svg, "width": it.width, "height": it.height, "caption": it.caption}
                | {"title": f"Figure {next(self.figures)}. {it.title}."}
                for it in row
            ]
            yield {"kind": "figures", "figures": shown}

    def _table(self, table: Table) -> Iterator[dict[str, Any]]:
        """Numbers cannot wrap, so a table with too many of them continues below, with its first column repeated."""
        columns = list(zip(*table.rows, strict=True))
        is_numeric = [any(isinstance(cell, Value) for cell in column) for column in columns]
        has_detail = [any(isinstance(cell, Value) and cell.detail for cell in column) for column in columns]
        widths = [_width(name, column) for name, column in zip(table.header, columns, strict=True)]
        parts = 1
        if all(is_numeric[1:]):
            parts = -(-sum(widths[1:]) // (LINE_CHARACTERS - widths[0])) or 1
        size = max(-(-(len(columns) - 1) // parts), 1)
        number = next(self.tables)
        for start in range(1, max(len(columns), 2), size):
            shown = [0, *range(start, min(start + size, len(columns)))]
            yield {
                "kind": "table",
                "title": f"Table {number}. {table.title}." if start == 1 else f"Table {number}, continued.",
                "caption": table.caption if start == 1 else "",
                "header": [table.header[index] for index in shown],
                "right": [is_numeric[index] and not has_detail[index] for index in shown],
                "rows": [[_cell(row[index]) for index in shown] for row in table.rows],
            }


def _width(name: str, column: Sequence[str | Value]) -> int:
    cells = (min(len(cell), 30) if isinstance(cell, str) else len(cell.text) + len(cell.detail) + 1 for cell in column)
    return max(*cells, min(max(map(len, name.split() or [""])), 24)) + 3


def _cell(cell: str | Value) -> str | list[str]:
    return cell if isinstance(cell, str) else [cell.text.replace(" ", "\N{NO-BREAK SPACE}"), cell.detail, cell.standing]

"""The report as one HTML file that needs no network."""

from math import isnan

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from clfbench.report.model import Report, Value

_URL_ESCAPES = {"%": "%25", "#": "%23", "&": "%26", "'": "%27", "?": "%3F"}


def _svg_address(svg: str) -> Markup:
    """For an attribute in single quotes. An image cannot run scripts, and keeps its ids and styles to itself."""
    for character, escaped in _URL_ESCAPES.items():
        svg = svg.replace(character, escaped)
    return Markup("data:image/svg+xml;charset=utf-8," + svg.replace("<", "%3C"))


def _row(cells: list[str | Value]) -> Markup:
    """Here and not in the template, which would take many times as long over a large study's cells."""
    first, *others = cells
    return Markup(f"<tr><th scope=row>{escape(first)}" + "".join(map(_cell, others)))


def _cell(cell: str | Value) -> str:
    if isinstance(cell, str):
        return f"<td>{escape(cell)}"
    number = "" if isnan(cell.number) else f"{cell.number:.6g}"
    detail = f" <small>{cell.detail}</small>" if cell.detail else ""
    text = cell.text.replace("<", "&lt;")
    shown = {"best": f"<b>{text}</b>", "not_worse": f"{text}<i>†</i>", "": text}[cell.standing]
    return f'<td data-v="{number}">{shown}{detail}'


def render_html(report: Report) -> str:
    environment = Environment(
        loader=PackageLoader("clfbench.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"svg_address": _svg_address, "row": _row, "kind": lambda block: type(block).__name__}
    return environment.get_template("report.html").render(report=report)

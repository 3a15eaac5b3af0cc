"""The files under `paper/`."""

import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from clfbench.figures.plotting import latex_labels
from clfbench.files import file_name, write
from clfbench.latex import latex
from clfbench.report.bibliography import WORKS, cited, reference, resolve
from clfbench.report.methods import methods
from clfbench.report.model import Report
from clfbench.report.paper.escape import key_part, markdown
from clfbench.report.paper.latex_tables import latex_table, markdown_table, paper_tables
from clfbench.report.paper.numbers import dataset_rows, latex_row, study_rows
from clfbench.results.results import Results

TEMPLATES = Path(__file__).with_name("templates")
# TeX has 5 million words of memory and a character takes one. Beyond this, numbers stay in files until they are quoted.
MOST_CHARACTERS_IN_MEMORY = 1_000_000
ACCENTS = {"\N{COMBINING DIAERESIS}": '"', "\N{COMBINING CARON}": "v ", "\N{COMBINING ACUTE ACCENT}": "'"}


def write_paper(report: Report, results: Results, folder: Path) -> list[Path]:
    written = []
    for name, content in _files(report, results):
        write(folder / name, content)
        written.append(folder / name)
    return written


def _files(report: Report, results: Results) -> Iterator[tuple[str, str]]:
    yield "preamble.tex", (TEMPLATES / "preamble.tex").read_text(encoding="utf-8")
    yield from _numbers(results)
    typeset = {results.question.label(name): f"{{{label}}}" for name, label in latex_labels(results).items()}
    for table in paper_tables(report, results):
        yield f"tables/{table.name}.tex", latex_table(table, typeset)
        yield f"tables/{table.name}.md", markdown_table(table)

    paragraphs = methods(results)
    keys = cited(paragraphs)
    text = "\n\n".join(resolve(it, latex, r"~\cite{{{}}}".format) for it in paragraphs)
    # Long class names would otherwise run into the margin.
    yield "methods.tex", f"\\begin{{sloppypar}}\n{text}\n\\end{{sloppypar}}\n"
    references = "".join(f"- {markdown(reference(key))}\n" for key in keys)
    yield "methods.md", "\n\n".join([*(resolve(it, markdown) for it in paragraphs), "**References**", references])
    yield "references.bib", "\n".join(map(bibtex_entry, keys))


def _numbers(results: Results) -> Iterator[tuple[str, str]]:
    rows = {name: "".join(map(latex_row, dataset_rows(results, name))) for name in results.comparisons}
    if sum(map(len, rows.values())) > MOST_CHARACTERS_IN_MEMORY:
        for name, content in rows.items():
            path = f"numbers/{file_name(name)}.tex"
            yield path, content
            rows[name] = f"\\clfrowsin{{{key_part(name)}}}{{{path}}}%\n"
    macros = (TEMPLATES / "numbers.tex").read_text(encoding="utf-8")
    yield "numbers.tex", "".join([macros, *map(latex_row, study_rows(results)), *rows.values()])


def bibtex_entry(key: str) -> str:
    work = WORKS[key]
    fields = {name: latex(value).replace("–", "--") for name, value in work.items()}
    # BibTeX sorts and abbreviates names byte by byte, and would set a title's proper names in lower case.
    letters = unicodedata.normalize("NFD", work["author"])
    fields["author"] = re.sub(r"(.)([^ -~])", lambda match: f"{{\\{ACCENTS[match[2]]}{match[1]}}}", letters)
    fields["title"] = f"{{{fields['title']}}}"
    kind = "article" if "journal" in work else "inproceedings" if "booktitle" in work else "book"
    return f"@{kind}{{{key},\n" + "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items()) + "}\n"

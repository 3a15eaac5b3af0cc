"""The manual's tables are current, its links resolve, and its commands, YAML and Python work."""

import re
import runpy
import shlex
import subprocess
import sys
import textwrap

import pytest

from clfbench import __version__
from clfbench.cli import build_parser
from clfbench.results.tables import TABLES
from clfbench.study.schema import Study
from clfbench.study.yaml_text import parse_yaml
from clfbench.training.estimators import check_classifier
from studies import LDA, ROOT, clfbench

PAGES = {
    page.relative_to(ROOT).as_posix(): page.read_text(encoding="utf-8")
    for page in sorted([ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("examples/*/README.md")])
}


def blocks(page, language):
    return [textwrap.dedent(block) for block in re.findall(rf"```{language}\n(.*?)```", PAGES[page], re.DOTALL)]


def commands(text):
    found = re.findall(r"(?:^\s*|^\$ |&& |/bin/)clfbench ((?:[a-z]+)\b[^\n&|>#]*)", text, re.MULTILINE)
    return [shlex.split(words) for words in found]


@pytest.mark.parametrize("page", PAGES)
def test_tables_are_current_and_links_resolve(page):
    text = PAGES[page]
    assert runpy.run_path(str(ROOT / "docs/generate.py"))["regenerated"](text) == text, "run docs/generate.py"
    for link in re.findall(r"\]\((?!https?:)([^)#]+)", text):
        assert (ROOT / page).parent.joinpath(link).exists(), link


@pytest.mark.parametrize(("page", "block"), [(page, block) for page in PAGES for block in blocks(page, "yaml")])
def test_yaml_is_part_of_a_valid_study(page, block):
    base = {"datasets": {"d": {"builtin": "wdbc"}}, "classifiers": {"lda": LDA}}
    for entry in Study.model_validate(base | parse_yaml(block)).classifiers.values():
        if str(entry.class_path).startswith("sklearn."):
            check_classifier(entry)


def test_every_command_parses():
    shown = [words for page in PAGES for block in blocks(page, "(?:sh|console)") for words in commands(block)]
    assert len(shown) > 10
    for words in shown:
        build_parser().parse_args(words[: words.index("--")] if "--" in words else words)


def test_commands_and_python_run_in_the_demo(tmp_path):
    clfbench("init", cwd=tmp_path)
    clfbench("run", cwd=tmp_path)
    for page in ("docs/python.md", "docs/compare.md", "docs/report.md", "docs/classifiers.md", "docs/measures.md"):
        for block in blocks(page, "python"):
            subprocess.run([sys.executable, "-c", block], cwd=tmp_path, check=True, capture_output=True)
        for words in commands("".join(blocks(page, "sh"))):
            clfbench(*words, cwd=tmp_path)
    made = ("comparison/report.pdf", "results/figures/wdbc/cv/roc.png", "results/splits/wdbc/cv.csv")
    assert all((tmp_path / name).exists() for name in made)


def test_the_documented_columns_rules_and_version_are_the_real_ones():
    rows = re.findall(r"^\| `(\w+)\.csv` \| `(.*)` \| `(.*)` \|$", PAGES["docs/report.md"], re.MULTILINE)
    documented = {name: tuple(f"{key}, {rest}".split(", ")) for name, key, rest in rows}
    rows = re.findall(r"^\| `tables/(\w+)\.csv` \| `(.*)` \|$", PAGES["docs/audit.md"], re.MULTILINE)
    documented |= {name: tuple(columns.split(", ")) for name, columns in rows}
    assert documented == {name: columns for name, (columns, _) in TABLES.items()}
    rules = {
        rule
        for file in ROOT.glob("workflow/rules/*.smk")
        for rule in re.findall(r"(?:rule|as) (\w+)(?: with)?:\n", file.read_text())
    }
    assert rules - {"splits"} == set(re.findall(r"\w+", blocks("docs/architecture.md", "mermaid")[0])) - {"graph", "LR"}
    assert all(__version__ in (ROOT / name).read_text() for name in ("CITATION.cff", "CHANGELOG.md"))

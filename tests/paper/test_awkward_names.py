import shutil

import pytest

from clfbench.files import file_name
from clfbench.latex import latex
from clfbench.report.paper.markdown import markdown
from clfbench.report.paper.numbers import key_part
from paper.manuscripts import T1, compile_body, inputs, squeezed
from studies import BAYES, LDA, TREE, Folder, table

NAMES = ["<b>a&b</b>", "50%_$x$", "#let x", "=1+1", "größe", "[x] a--b", r"*\end{x}~^", "(a) \"b\" 'c' |d|"]
DATASETS = ["my_data", "größe/50%  #1 {x}"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    made = Folder.small(tmp_path_factory.mktemp("awkward"))
    table(classes=("$0_$50", "a&b")).to_csv(made.path / "data.csv", index=False)
    made.study["datasets"] = {
        name: {"path": "data.csv", "target": "outcome", "positive": "$0_$50"} for name in DATASETS
    }
    made.study["classifiers"] = {name: dict([LDA, TREE, BAYES][index % 3]) for index, name in enumerate(NAMES)}
    made.study["validation"] = {"c v": made.study["validation"]["cv"]}
    made.run()
    return made


def test_names_stay_literal_in_every_table_and_the_methods(folder, pdflatex):
    for body in (inputs(folder.path, "*/*/headline"), r"\hyphenpenalty=10000 \input{results/paper/methods}"):
        text = compile_body(pdflatex, folder.path, r"\pagestyle{empty}" + body, T1).text
        for name in [*NAMES, *DATASETS, "$0_$50"]:
            # Without cm-super, a bitmap font gives only the place of ß in T1, which is that of ÿ.
            assert squeezed(name) in text.replace("ÿ", "ß")


def test_every_table_compiles_with_the_default_fonts(folder, pdflatex):
    body = r"\listoftables" + inputs(folder.path, "*/*/*")
    assert compile_body(pdflatex, folder.path, body, passes=3).complaints == []


def test_keys_work_for_any_name_also_in_headings(folder, pdflatex):
    summary = folder.table("summary").query("metric == 'accuracy'").set_index(["dataset", "classifier"])
    lines, expected = [], []
    for index, name in enumerate(NAMES):
        dataset = DATASETS[index % 2]
        lines.append(rf"\section{{N{index} \clfresult{{{key_part(dataset)}/c v/{key_part(name)}/accuracy}}.}}")
        expected.append(f"N{index}{summary.estimate[dataset, name.replace('=1', chr(39) + '=1')]:.2f}.")
    text = compile_body(pdflatex, folder.path, r"\tableofcontents" + "\n".join(lines), passes=2).text
    assert [text.count(each) for each in expected] == [2] * len(NAMES)


def test_only_what_tex_cannot_pass_on_is_coded():
    assert [key_part(name) for name in ("my_data set", "größe", "50%_$x$", "a/b", "a@2Fb", "top@5")] == [
        *("my_data set", "größe", "50@25_$x$", "a@2Fb", "a@402Fb", "top@5")
    ]
    assert file_name("a  b&c") == "a@20 b@26c"


def test_the_reports_own_signs_are_set(folder, pdflatex):
    signs = "− × † ▲ ▼ α ≤ ∞ ± √ – ’ ð"
    compiled = compile_body(pdflatex, folder.path, latex(f"{signs} “ł č” « €"))
    assert compiled.complaints == []
    assert squeezed(signs) in compiled.text


def test_a_character_that_pdflatex_lacks_is_shown_by_its_code_with_a_way_out(folder, pdflatex):
    compiled = compile_body(pdflatex, folder.path, latex("a中b"))
    assert "a[U+4E2D]b" in compiled.text
    assert r"\DeclareUnicodeCharacter{4E2D}" in compiled.log
    declared = compile_body(pdflatex, folder.path, latex("a中b"), r"\DeclareUnicodeCharacter{4E2D}{zhong}")
    assert "azhongb" in declared.text
    assert declared.complaints == []


def test_markdown_escapes_markup():
    assert markdown("<b>a&b</b> 50%_$x$ |a|\n[x] \\ --") == r"\<b\>a\&b\</b\> 50%\_\$x\$ \|a\| \[x\] \\ \--"


def test_the_tables_of_a_removed_data_set_disappear(folder, tmp_path):
    copy = Folder(shutil.copytree(folder.path, tmp_path / "copy"), folder.study.copy())
    copy.study["datasets"] = {"my_data": folder.study["datasets"]["my_data"]}
    assert len(list(copy.results.glob("paper/tables/*"))) == 3
    copy.run()
    assert [each.name for each in copy.results.glob("paper/tables/*")] == ["my_data"]
    assert "größe@2F" not in (copy.results / "paper/numbers.tex").read_text()

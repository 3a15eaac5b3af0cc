"""The kit of `clfbench compare`, which is also the quick way to a large study."""

import numpy as np
import pandas as pd
import pytest

from clfbench import compare
from clfbench.report.paper import kit
from paper.manuscripts import compile_body, inputs, squeezed

CLASSIFIERS = [f"classifier_{index}" for index in range(20)]


@pytest.fixture(scope="module")
def scores():
    values = np.random.default_rng(0).uniform(0.5, 0.7, (100, 20)) + np.linspace(0, 0.25, 20)
    return pd.DataFrame(values, columns=CLASSIFIERS).assign(dataset=[f"set {index}" for index in range(100)])


@pytest.fixture(scope="module")
def folder(scores, tmp_path_factory):
    path = tmp_path_factory.mktemp("scores")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(kit, "MOST_CHARACTERS_IN_MEMORY", 0)
        compare(scores[["dataset", *CLASSIFIERS]], path / "results", metric="accuracy")
    return path


def test_a_large_table_continues_and_loses_no_number(folder, scores, pdflatex):
    compiled = compile_body(pdflatex, folder, inputs(folder, "across_datasets/given/*"), passes=2)
    assert compiled.complaints == []
    text = compiled.text
    assert "continued" in text
    for name in CLASSIFIERS:
        assert all(f"{value:.3f}" in text for value in scores[name])
    assert all(squeezed(name) in text for name in scores.dataset)


def test_the_numbers_of_a_large_study_are_read_when_quoted(folder, scores, pdflatex):
    assert "classifier_3" not in (folder / "results/paper/numbers.tex").read_text()
    ranks = scores[CLASSIFIERS].rank(axis=1, ascending=False).mean()
    body = "".join(rf"(\clfresult{{{name}/given/classifier_3/accuracy}}) " for name in scores.dataset)
    body += r"\clfresult[rank]{across_datasets/given/classifier_3/accuracy}, \clfp{across_datasets/given/friedman}"
    expected = "".join(f"({value:.3f})" for value in scores.classifier_3) + f"{ranks.classifier_3:.2f},p<0.001"
    assert expected in compile_body(pdflatex, folder, body).text
    assert "Unknown key" in compile_body(pdflatex, folder, r"\clfresult{set 1/given/other/accuracy}").log


def test_a_second_studys_numbers_stand_apart(folder, scores, pdflatex):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(kit, "MOST_CHARACTERS_IN_MEMORY", 0)
        compare(scores[["dataset", "classifier_3"]][:2].assign(classifier_3=0.125), folder / "other", metric="accuracy")
    key = "set 1/given/classifier_3/accuracy"
    body = rf"\clfnumbersof{{b}}{{other/paper/numbers}}(\clfresult{{b:{key}}}, \clfresult{{{key}}}, "
    body += r"\clfresult{b:datasets}, \clfresult{datasets})"
    assert f"(0.125,{scores.classifier_3[1]:.3f},2,100)" in compile_body(pdflatex, folder, body).text


def test_the_methods_name_the_tests_across_data_sets(folder):
    text = (folder / "results/paper/methods.md").read_text()
    assert "by their accuracy on 100 data sets; higher is better." in text
    assert "compared with the Wilcoxon signed-rank test (Wilcoxon 1945), and a difference counted only if" in text
    assert "scikit-learn" not in text

"""The tasks that depend most on the browser, again in Firefox."""

import base64
import io

import pandas as pd
import pytest
from pypdf import PdfReader

from paper.manuscripts import squeezed
from report.awkward import LONG_NAMES
from report.firefox import started, wait_until

SHOWN = "[...document.querySelectorAll('figure')].filter(it => it.checkVisibility()).map(it => it.dataset.name)"


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module")
def firefox(program, tmp_path_factory, downloads):
    preferences = {
        "layout.css.prefers-color-scheme.content-override": 0,  # dark
        "browser.download.folderList": 2,  # into the folder below
        "browser.download.dir": str(downloads),
    }
    with started(program("firefox-esr", "firefox"), tmp_path_factory.mktemp("profile"), preferences) as browser:
        yield browser


def test_choosing_unfolding_reloading_and_going_back(firefox, reports):
    def wait_for(*figures):
        wait_until(lambda: set(figures) <= set(firefox.evaluate(SHOWN)))

    firefox.send("Navigate", url=reports["packed"].as_uri())
    assert firefox.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(22, 25, 29)"
    firefox.click("option[value=once]")
    firefox.click("option[value=roc_auc]")
    wait_for("größe/once/ranking_roc_auc")
    firefox.click("[data-option=once] > [data-name='größe/Curves'] > summary")
    wait_for("größe/once/roc")
    firefox.send("Refresh")
    wait_for("größe/once/roc", "across_datasets/once/roc_auc")
    firefox.send("Back")
    wait_for("across_datasets/once/accuracy")
    assert firefox.evaluate("document.querySelector('[name=measure]').value") == "accuracy"


def test_sorting_downloading_and_printing_a_wide_table(firefox, wide, downloads):
    firefox.send("Navigate", url=(wide.folder / "report.html").as_uri())
    firefox.click("thead th:nth-child(2) button")
    firefox.click("figure.table figcaption button")
    file = downloads / "across_datasets-given-accuracy.csv"
    wait_until(lambda: file.exists() and b"Mean rank" in file.read_bytes())
    saved, scores = pd.read_csv(file, index_col=0).iloc[:, 0], wide.table("summary")
    assert list(map(float, saved[:20])) == sorted(scores[scores.classifier == saved.name].estimate)

    content = base64.b64decode(firefox.send("Print", page={"width": 21, "height": 29.7}, shrinkToFit=False))
    text = squeezed("".join(page.extract_text() for page in PdfReader(io.BytesIO(content)).pages))
    assert all(f"{value:.3f}" in text for value in scores.estimate)
    assert all(squeezed(name) in text for name in LONG_NAMES)
    assert "Nemenyitest" in text

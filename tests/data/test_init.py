import numpy as np
import pandas as pd
import pytest

from clfbench.cli.init import init
from clfbench.data.load import load_dataset
from clfbench.errors import UserError
from clfbench.imports import load_object
from clfbench.study.load import load_study
from data.samples import table

SERIALS = np.random.default_rng(0).choice(10**6, 60, replace=False) + 10**6


@pytest.fixture
def start(tmp_path):
    """Run `init` on a file, then load what it wrote."""

    def run(content, target, name="my data.csv"):
        (tmp_path / name).write_text(content, encoding="utf-8")
        said = init(tmp_path, tmp_path / name, target)
        study = load_study(tmp_path / "config.yaml")
        (entry,) = study.datasets.values()
        return said, study, entry, load_dataset(entry, tmp_path, tmp_path)

    return run


def test_without_data_it_writes_the_wdbc_study_once(tmp_path):
    assert "clfbench run" in init(tmp_path, None, None)
    study = load_study(tmp_path / "config.yaml")
    assert (study.datasets["wdbc"].builtin, study.datasets["wdbc"].positive) == ("wdbc", "malignant")
    assert list(study.classifiers) == ["logistic_regression", "decision_tree", "lda"]
    assert list(study.validation) == ["cv", "holdout", "bootstrap"]
    (tmp_path / "config.yaml").write_text("mine")
    with pytest.raises(UserError, match="already exists"):
        init(tmp_path, None, None)
    assert (tmp_path / "config.yaml").read_text() == "mine"


def test_it_writes_what_it_found(start):
    content = table(
        y=["no", "yes", "yes"] * 20,
        id=SERIALS,
        patient_id=np.arange(60) // 3,
        seen=pd.date_range("2024-01-01", periods=60).date,
        dose=["n.a.", *np.arange(59) / 7],
    )
    said, _, entry, dataset = start(content, "y")
    assert (entry.path, entry.positive, entry.group) == ("my data.csv", "yes", "patient_id")
    assert (entry.drop, entry.missing, dataset.columns) == (["id", "seen"], ["n.a."], ["x", "dose"])
    assert all(text in said for text in ("'no' (20)", "'patient_id'", "'id', 'seen'", "'n.a.'"))


@pytest.mark.parametrize("target", ["2", None])
def test_a_file_without_a_header(start, target):
    content = "\n".join(f"{serial},{'MBB'[row % 3]},{row / 7}" for row, serial in enumerate(SERIALS))
    said, _, entry, dataset = start(content, target)
    assert (entry.target, entry.drop, entry.positive, dataset.facts.rows) == ("column_2", ["column_1"], "M", 60)
    assert ("guessed" in said) == (target is None)


@pytest.mark.parametrize("text", ["01", "null", "1e-3", "a: b # c", "x\nseed: 1", "x\u2028y", "{0} *&'\"\\", "😀\x1b"])
def test_users_text_reads_back_unchanged(start, text):
    frame = pd.DataFrame({"x": np.arange(30) % 7, f"{text}_id": SERIALS[:30], f"y{text}": [text, "zz", "zz"] * 10})
    _, study, entry, _ = start(frame.to_csv(index=False), f"y{text}", name="it's #1: [a].csv")
    assert (entry.target, entry.positive, entry.drop, study.seed) == (f"y{text}", text, [f"{text}_id"], 0)


@pytest.mark.parametrize(
    ("rows", "validation", "has_svm"), [(60, "cv", True), (6000, "cv", False), (60_000, "holdout", False)]
)
def test_the_classifiers_suit_the_size_and_can_be_built(start, rows, validation, has_svm):
    _, study, _, _ = start(table(rows), "y")
    assert (list(study.validation), "svm" in study.classifiers) == ([validation], has_svm)
    for entry in study.classifiers.values():
        assert hasattr(load_object(entry.class_path)(**entry.params), "predict")


@pytest.mark.parametrize(
    ("content", "target", "message"),
    [
        (table(), "z", "`--target` names 'z'"),
        (table(), "9", "from 1 to 2"),
        ("1,a\n2,b\n3,a\n", "class", "column number"),
        (table(), "x", "continuous"),
    ],
)
def test_a_mistake_writes_nothing(start, tmp_path, content, target, message):
    with pytest.raises(UserError, match=message):
        start(content, target)
    assert not (tmp_path / "config.yaml").exists()

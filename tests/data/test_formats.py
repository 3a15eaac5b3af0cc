import bz2
import gzip
import io
import lzma
import tarfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal
from sklearn import datasets

from clfbench.errors import UserError
from clfbench.readers import limits
from data.samples import CLEAN, assert_is_clean, label_texts, zipped

ARFF = """% A comment\r
@RELATION trial
@attribute\tage\tINTEGER
@attribute 'dose' real
@attribute city { Oslo, 'New York' ,"São Paulo"}
@attribute class {ill, well}

@data
31,1.5,Oslo,ill % the first patient
47, 1250.25, 'New York', 'well'
% A comment among the rows
52,?,"São Paulo",well
29,.5,Oslo,ill
%"""
KEEL = """@relation trial
@attribute id integer[1,3]
@attribute Kind{a, b, unlabeled}
@attribute size real [0.1, 0.9]
@inputs size
@outputs Kind
@data
1, a, .1
2, unlabeled, <null>
3, b, .9
"""
SPARSE = "@relation r\n@attribute n numeric\n@attribute colour {red, 'sky, blue'}\n@attribute class {no, yes}\n@data\n"


@pytest.mark.parametrize(
    ("name", "reference"),
    [("wdbc", "breast_cancer"), ("iris", "iris"), ("wine", "wine"), ("digits", "digits")],
)
def test_builtins_equal_scikit_learns(load, name, reference):
    dataset, expected = load(builtin=name), getattr(datasets, f"load_{reference}")()
    assert_array_equal(dataset.features, expected.data)
    assert dataset.columns == list(expected.feature_names)
    assert label_texts(dataset) == [str(label) for label in expected.target_names[expected.target]]
    assert dataset.facts.classes == sorted(dataset.facts.classes)
    assert dataset.facts.warnings == []


def test_dense_arff(load):
    assert_is_clean(load(ARFF))


def test_arff_quotes_go_and_inner_spaces_stay(load):
    header = "@relation r\n@attribute x {1, 2}\n@attribute risk { 'low risk', high, 'it\\'s 5%' }\n@data\n"
    dataset = load(header + "1,'low risk'\n2, high\n2,'it\\'s 5%'\n")
    assert label_texts(dataset) == ["low risk", "high", "it's 5%"]
    assert dataset.levels == {"x": ["1", "2"]}


def test_sparse_arff_omits_zeros_and_first_values(load):
    dataset = load(SPARSE + "{0 2.5}\n{1 'sky, blue', 2 yes}\n{}\n{0 ?}")
    assert_array_equal(dataset.features, [[2.5, 0], [0, 1], [0, 0], [np.nan, 0]])
    assert dataset.levels == {"colour": ["red", "sky, blue"]}
    assert label_texts(dataset) == ["no", "yes", "no", "no"]


def test_the_only_nominal_attribute_is_the_default_target(load):
    dataset = load("@relation r\n@attribute Y {1, -1}\n@attribute x numeric\n@data\n{1 3}\n{0 -1}\n")
    assert (dataset.columns, dataset.facts.classes) == (["x"], ["-1", "1"])


def test_keel(load):
    dataset = load(KEEL, path="trial.dat")
    assert_array_equal(dataset.features, [[0.1], [np.nan], [0.9]])
    assert label_texts(dataset) == ["a", None, "b"]
    assert any("'id'" in note for note in dataset.facts.notes)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (ARFF.replace(".5,Oslo,ill\n%", ".5,Olso,ill"), "line 13: 'Olso' is not a declared value.*'Oslo'"),
        (ARFF.replace("29,", "old,"), "line 13: column 'age' holds numbers"),
        (ARFF.replace("29,", ""), "line 13 has 3 fields"),
        (ARFF.replace("real", "relational"), "line 4: cannot read"),
        (ARFF.partition("@data")[0], "no `@data` line"),
        (SPARSE + "{7 1}", "line 6: a sparse row"),
        (SPARSE + "{0 1}, {2}", "line 6: a sparse row"),
    ],
)
def test_broken_arff(load, content, message):
    with pytest.raises(UserError, match=message):
        load(content)


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def clean_frame():
    return pd.read_csv(io.StringIO(CLEAN))


def test_a_workbook_with_a_title_a_margin_and_a_sheet_of_notes(load):
    frame = clean_frame()
    rows = [["Trial 7"], [], *([None, *row] for row in [frame.columns, *frame.astype(object).fillna("").to_numpy()])]
    assert_is_clean(load(workbook(notes=[["Read me"]], trial=rows), target="class"))


def test_two_possible_sheets_need_a_choice(load):
    content = workbook(old=[["x", "y"], [1, 1], [2, 2]], new=[["x", "y"], [1, "None"], [2, "NA"], [3, 1.0], [4, "01"]])
    with pytest.raises(UserError, match="several sheets: 'old', 'new'"):
        load(content, target="y")
    assert label_texts(load(content, target="y", sheet="new")) == ["None", "NA", "1", "01"]


def test_parquet_leaves_out_the_pandas_index(load):
    assert_is_clean(load(clean_frame().set_axis([9, 4, 7, 1]).to_parquet(), target="class"))


def test_parquet_types(load):
    frame = pd.DataFrame(
        {
            "count": pd.array([1, None, 3], "Int8"),
            "flag": pd.array([True, None, False], "boolean"),
            "code": pd.Categorical(["7", "3", "7"]),
            "nested": [[1], [2], []],
            "y": [1.0, np.nan, 0.0],
        }
    )
    with pytest.raises(UserError, match="'nested' holds list"):
        load(frame.to_parquet(), target="y")
    dataset = load(frame.to_parquet(), target="y", drop=["nested"])
    assert_array_equal(dataset.features, [[1, 1, 1], [np.nan, np.nan, 0], [3, 0, 1]])
    assert (dataset.facts.numeric_features, dataset.facts.boolean_features, dataset.facts.text_features) == (1, 1, 1)
    assert label_texts(dataset) == ["1", None, "0"]


def tar_gz(content):
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w:gz") as archive:
        info = tarfile.TarInfo("../outside.csv")
        info.size = len(content)
        archive.addfile(info, io.BytesIO(content))
    return file.getvalue()


PACKERS = {
    "gzip": gzip.compress,
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zstd": lambda content: pa.compress(content, "zstd", asbytes=True),
    "zip": lambda content: zipped({"a.csv": content, "__MACOSX/._a.csv": "x"}),
    "tar.gz": tar_gz,
}


@pytest.mark.parametrize("packer", PACKERS.values(), ids=PACKERS)
def test_packed_files(load, packer, monkeypatch):
    assert_is_clean(load(packer(CLEAN.encode()), target="class"))
    assert_is_clean(load(packer(ARFF.encode())))
    with pytest.raises(UserError, match="cannot read"):
        load(packer(CLEAN.encode())[:-25], target="class")
    monkeypatch.setattr(limits, "ALWAYS_UNPACKED_BYTES", 1000)
    monkeypatch.setattr(limits, "MAX_EXPANSION", 20)
    with pytest.raises(UserError, match="unpacks to more than"):
        load(packer(b"1,a\n" * 100_000), target="class")


def test_member_chooses_among_several_files(load):
    content = zipped({"set/trial.csv": CLEAN, "set/trial.csv.old": "x", "README": "x"})
    assert_is_clean(load(content, target="class", member="trial.csv"))
    with pytest.raises(UserError, match=r"'README'.*`member`"):
        load(content, target="class")
    with pytest.raises(UserError, match=r"Did you mean 'set/trial\.csv'"):
        load(content, target="class", member="set/trail.csv")
    with pytest.raises(UserError, match="not a zip or tar"):
        load(CLEAN, target="class", member="trial.csv")


def test_a_missing_or_changed_file(load):
    with pytest.raises(UserError, match=r"sha256 of data\.csv is"):
        load(CLEAN, target="class", sha256="0" * 64)
    with pytest.raises(UserError, match=r"no such file\. Did you mean 'data\.csv'"):
        load(path="date.csv", target="class")


def test_the_limit_on_cells(load, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", 15)
    with pytest.raises(UserError, match="4 rows of 4 columns"):
        load(CLEAN, target="class")

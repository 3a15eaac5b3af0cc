import numpy as np
import pytest
from numpy.testing import assert_array_equal
from pandas.testing import assert_frame_equal

from clfbench.data.new_rows import read_new_rows
from clfbench.errors import UserError
from clfbench.study.datasets import DatasetEntry

STUDY = "key,dose,share,on,code,note,y\nk1,-999,5%,true,01,first visit,a\nk2,2.5,7%,false,2,,b\n"
KEYS = {"target": "y", "id": "key", "missing": ["-999"], "categorical": ["code"], "text": ["note"]}


@pytest.fixture
def read(load, tmp_path):
    """The study's data set, and a new file as it is read for that study."""

    def run(study, new, **keys):
        dataset, path = load(study, **keys), tmp_path / "new.csv"
        path.write_text(new)
        entry = DatasetEntry(path="data.csv", **keys)
        return dataset, read_new_rows(path, entry, dataset.columns, dataset.kinds, dataset.is_sparse, dataset.header)

    return run


def test_columns_match_by_name_and_keep_their_kinds(read):
    new = "Note;code;on;share;dose;extra;key\nfirst visit;01;TRUE;5 %;-999;?;007\n;2;0;7%;2,5;x;8\n"
    dataset, frame = read(STUDY, new, **KEYS)
    assert_frame_equal(frame.reset_index(drop=True), dataset.frame(np.arange(2)))
    assert (frame.index.name, frame.index.tolist()) == ("key", ["007", "8"])


@pytest.mark.parametrize(
    ("new", "message"),
    [
        (STUDY.replace("dose", "dosis"), "new.csv lacks columns that the study's data has: 'dose'"),
        (STUDY.replace("2.5", "high"), "line 3: column 'dose' holds numbers, but 'high'"),
        (STUDY.replace("%", ""), "line 2: column 'share' holds percentages"),
        (STUDY.replace("true", "yes"), "line 2: column 'on' holds true or false, but 'yes'"),
    ],
)
def test_a_file_that_does_not_fit(read, new, message):
    with pytest.raises(UserError, match=message):
        read(STUDY, new, **KEYS)


@pytest.mark.parametrize("new", ["5,a,p\n", "5,?,p\n", "5,p\n", "x,z\n5,p\n"])
def test_a_file_without_a_header_may_lack_the_target(read, new):
    _, frame = read("1,a,p\n2,b,q\n", new, columns=["x", "y", "z"], target="y")
    assert frame.to_dict("list") == {"x": [5], "z": ["p"]}


def test_a_file_of_nothing_but_text(read):
    _, frame = read("note,y\nall is well,a\nbad,b\n", 'note\nnot so well\n"well, or not"\n', target="y", text=["note"])
    assert frame["note"].tolist() == ["not so well", "well, or not"]


def test_sparse_rows(read):
    _, matrix = read("1 1:1\n0 3:2\n", "0 2:7\n")
    assert_array_equal(matrix.toarray(), [[0, 7, 0]])


NAMED = {"columns": ["x", "z", "y"], "target": "y"}
ROWS = "1,10,a\n2,20,b\n3,30,a\n"


@pytest.mark.parametrize(
    ("header", "new", "keys"),
    [
        ("", "z,x,y\n50,5,a\n", {}),
        ("", "z,x,y\n50,5,a\n", {"header": False}),
        ("", "Y;extra;Z;X\na;7;50;5\n", {}),
        ("", "5,50,a\n", {}),
        ("v1,v2,v3\n", "v2,v1,v3\n50,5,a\n", {}),
        ("v1,v2,v3\n", "v1,v2,v3\n5,50,a\n", {}),
        ("v1,v2,v3\n", "z,x,y\n50,5,a\n", {"skip": [1]}),
    ],
)
def test_with_columns_a_further_file_still_goes_by_its_header(read, load, header, new, keys):
    _, frame = read(header + ROWS, new, **NAMED, **keys)
    assert frame.to_dict("list") == {"x": [5], "z": [50]}
    assert load(header + ROWS, test="new.csv", **NAMED, **keys).features[-1].tolist() == [5, 50]


@pytest.mark.parametrize("new", ["z,x\n50,5\n", "v2,v1\n50,5\n", "z,other,x\n50,7,5\n", "5,50\n"])
def test_with_columns_a_new_file_may_lack_the_target(read, new):
    assert read("v1,v2,v3\n" + ROWS, new, **NAMED)[1].to_dict("list") == {"x": [5], "z": [50]}


@pytest.mark.parametrize("new", ["p,q,r\n50,5,a\n", "z,q,y\n50,5,a\n"])
def test_a_header_with_other_names_is_not_taken_by_position(read, load, new):
    with pytest.raises(UserError, match=r"new\.csv lacks columns .* 'x'"):
        read(ROWS, new, **NAMED)
    with pytest.raises(UserError, match=r"new\.csv lacks columns .* 'x'"):
        load(ROWS, test="new.csv", **NAMED)


def test_the_own_file_goes_by_name_too_or_is_refused(load):
    assert load("z,x,y\n" + ROWS, **NAMED).frame(np.arange(1)).to_dict("list") == {"x": [10], "z": [1]}
    with pytest.raises(UserError, match="by name or by position"):
        load("z,w,y\n" + ROWS, **NAMED)
    with pytest.raises(UserError, match="Take that line out of `skip`"):
        load("z,x,y\n" + ROWS, skip=[1], **NAMED)

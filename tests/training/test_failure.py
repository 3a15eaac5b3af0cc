import runpy

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

from clfbench.errors import UserError
from clfbench.training.failure import describe_failure

MODEL = """\
from sklearn.dummy import DummyClassifier

class Broken(DummyClassifier):
    def fit(self, features, labels):
        return {}["depth"]

def wrapped():
    try:
        Broken().fit(0, 0)
    except KeyError as error:
        raise RuntimeError("training failed") from error

def in_library():
    DummyClassifier(strategy="constant").fit([[0]], [0])
"""


@pytest.fixture
def describe(tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib" / "model.py").write_text(MODEL)
    names = runpy.run_path(str(tmp_path / "lib" / "model.py"))

    def described(action):
        try:
            action(names)
        except Exception as error:
            return describe_failure(error, tmp_path)
        pytest.fail("nothing was raised")

    return described


def test_the_first_cause_of_a_chain_leads(describe):
    assert describe(lambda names: names["wrapped"]()) == (
        "KeyError: 'depth' (lib/model.py, line 5), which led to RuntimeError: training failed"
    )


def test_the_cause_is_found_inside_a_search_whose_fits_all_failed(describe):
    def search(names):
        GridSearchCV(names["Broken"](), {"strategy": ["prior"]}).fit(np.zeros((10, 1)), [0, 1] * 5)

    assert describe(search) == "KeyError: 'depth' (lib/model.py, line 5)"


def test_an_error_in_a_library_points_at_the_users_call(describe):
    assert describe(lambda names: names["in_library"]()).endswith(" (lib/model.py, line 14)")


def test_a_long_message_becomes_one_line_with_its_advice_and_no_place(tmp_path):
    with pytest.raises(ValueError, match="NaN") as caught:
        SVC().fit([[np.nan], [1]], [0, 1])
    error = caught.value.with_traceback(caught.value.__traceback__.tb_next)
    error.add_note("Impute\nthe gaps.")
    line = describe_failure(error, tmp_path)
    assert line.startswith("ValueError: Input X contains NaN. SVC does not")
    assert line.endswith(" … — Impute the gaps.")
    assert describe_failure(UserError("say it plainly."), tmp_path) == "say it plainly."

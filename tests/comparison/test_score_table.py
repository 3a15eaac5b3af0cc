import numpy as np
import pandas as pd
import pytest
from pytest import approx

from clfbench.errors import UserError
from clfbench.evaluation.given_scores import FoldDesign, evaluations_of, measure_of, read_score_table
from clfbench.measures import MEASURES
from comparison.asking import ask, row

ACCURACY = MEASURES["accuracy"]
EXPECTED = {"iris": {"svm": 0.9, "tree": 0.8}, "wine": {"svm": 0.7, "tree": 0.75}}


@pytest.fixture
def read(tmp_path):
    def evaluations(text, rows="datasets", **design):
        (tmp_path / "scores.csv").write_text(text.replace("/", "\n"))
        return evaluations_of(read_score_table(tmp_path / "scores.csv"), ACCURACY, rows, FoldDesign(**design))

    return evaluations


def values(evaluations):
    return {
        dataset: {name: found.estimates["accuracy"].value for name, found in evaluation.assessments.items()}
        for dataset, evaluation in evaluations.items()
    }


@pytest.mark.parametrize(
    "text",
    [
        "name,svm,tree/iris,0.9,0.8/wine,0.7,0.75",
        ",svm,tree/iris,0.9,0.8/wine,0.7,0.75",
        ",dataset,svm,tree/0,iris,0.9,0.8/1,wine,0.7,0.75",
        "Data set;svm;tree/iris;0,9;0,8/wine;0,7;0,75",
        "classifier_name,dataset_name,accuracy/svm,iris,0.9/svm,wine,0.7/tree,wine,0.75/tree,iris,0.8",
        "problem,model,acc/iris,svm,0.9/iris,tree,0.8/wine,svm,0.7/wine,tree,0.75",
        "dataset,validation,classifier,metric,estimate,low,high/iris,cv,svm,accuracy,0.9,,/iris,cv,svm,vus,,,/"
        "iris,cv,tree,accuracy,0.8,,/wine,cv,svm,accuracy,0.7,,/wine,cv,tree,accuracy,0.75,,/wine,x,svm,accuracy,0,,",
    ],
)
def test_wide_and_long_tables_read_alike(read, text):
    assert values(read(text)) == EXPECTED


def test_a_data_frame_may_name_the_data_sets_in_its_index():
    assert values(evaluations_of(pd.DataFrame(EXPECTED).T, ACCURACY, "datasets")) == EXPECTED


def test_names_stay_text(read):
    assert list(read("dataset,svm,tree/007,0.9,0.8/NA,0.7,0.75/1,0.5,0.5")) == ["007", "NA", "1"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("dataset,svm,tree/iris,0.9,/wine,0.7,0.75", "no score of 'tree' for data set 'iris'"),
        ("dataset,model,score/iris,svm,0.9/iris,tree,0.8/wine,svm,0.7", "no score of 'tree' for data set 'wine'"),
        ("dataset,svm,tree/iris,0.9,0.8/iris,0.7,0.75", "'svm' twice for data set 'iris'"),
        ("dataset,svm,svm/iris,0.9,0.8/wine,0.7,0.75", "several columns named 'svm'"),
        ("dataset,svm,tree/iris,0.9,0.8±0.1/wine,0.7,0.75", "'tree' for data set 'iris' is '0.8±0.1'"),
        ("dataset,svm,tree/iris,0.9,inf/wine,0.7,0.75", "not a finite number"),
        ("dataset,svm,tree/iris,90,80/wine,70,75", "percentages"),
        ("dataset,svm,tree/,0.9,0.8/wine,0.7,0.75", "row 1 .* lacks a name"),
        ("dataset,svm,tree/iris,0.9,0.8/wine,0.7,0.7/Mean,0.8,0.75", "'Mean' looks like a summary"),
        ("svm,tree/0.9,0.8/0.7,0.75", "must name the data sets"),
        ("dataset,svm,tree/Fold 1,0.9,0.8/Fold 2,0.7,0.75", "look like folds"),
        ("dataset,svm,tree/wine_rep1,0.9,0.8/wine_rep2,0.7,0.75", "look like folds"),
        (",svm,tree/0,0.9,0.8/1,0.7,0.75", "look like folds"),
        ("fold,svm,tree/1,0.9,0.8/2,0.7,0.75", "--rows folds"),
        ("classifier,iris,wine/svm,0.9,0.7/tree,0.8,0.75", "transpose"),
        ("dataset,model,metric,value/iris,svm,f1,0.9/iris,tree,f1,0.8", "no rows for the metric 'accuracy'"),
    ],
)
def test_faults_are_refused_by_name(read, text, message):
    with pytest.raises(UserError, match=message):
        read(text)


FOLDS = pd.DataFrame(np.random.default_rng(0).uniform(0.7, 0.9, (10, 2)), columns=["a", "b"])
NUMBERED = FOLDS.assign(repeat=np.repeat(range(1, 6), 2), fold=[1, 2] * 5)


@pytest.mark.parametrize(
    ("table", "design", "kind", "folds", "test_to_train"),
    [
        (FOLDS, {"folds": 10}, "kfold", 10, 1 / 9),
        (FOLDS, {"folds": 5}, "kfold", 5, 1 / 4),
        (FOLDS, {"repeats": 2}, "kfold", 5, 1 / 4),
        (FOLDS, {"test_size": 0.2}, "repeated_holdout", 1, 1 / 4),
        (FOLDS, {"method": "5x2cv"}, "5x2cv", 2, 1),
        (NUMBERED, {}, "kfold", 2, 1),
    ],
)
def test_the_design_of_folds_needs_few_facts(table, design, kind, folds, test_to_train):
    (found,) = evaluations_of(table, ACCURACY, "folds", FoldDesign(**design)).values()
    assert (found.design.kind, found.design.splits, found.design.folds) == (kind, 10, folds)
    assert found.design.test_to_train == approx(test_to_train)
    assert found.assessments["a"].scores["accuracy"] == approx(FOLDS["a"])


@pytest.mark.parametrize(
    ("table", "design", "message"),
    [
        (FOLDS, {}, "give their design"),
        (FOLDS, {"folds": 3}, "10 rows of scores"),
        (FOLDS, {"folds": 1}, "does not fit"),
        (FOLDS, {"folds": 5, "method": "5x2cv"}, "does not fit"),
        (FOLDS, {"method": "holdout"}, "needs `--test-size`"),
        (FOLDS, {"test_size": 0.2, "repeats": 3}, "one for each repeat"),
        (NUMBERED, {"folds": 10}, "in 5 repeats"),
    ],
)
def test_a_design_that_does_not_fit_is_refused(table, design, message):
    with pytest.raises(UserError, match=message):
        evaluations_of(table, ACCURACY, "folds", FoldDesign(**design))


def test_folds_are_paired_by_their_names_whatever_the_order_of_rows():
    def f_statistic(table):
        (found,) = evaluations_of(table, ACCURACY, "folds", FoldDesign("5x2cv")).values()
        return row(ask(found), "f_5x2cv", "a", "b").statistic

    long = NUMBERED.melt(["repeat", "fold"], var_name="classifier").sample(frac=1, random_state=0)
    caret = FOLDS.assign(Resample=[f"Fold{f}.Rep{r}" for r in range(5) for f in (1, 2)]).sort_values("Resample")
    assert f_statistic(long) == f_statistic(caret) == f_statistic(FOLDS)


def test_a_measure_off_the_unit_scale_has_no_default_region_of_equivalence():
    table = pd.DataFrame(EXPECTED).T
    assert measure_of(table, "accuracy", "datasets") is ACCURACY
    assert measure_of(table, "loss", "datasets", lower_is_better=True).sign == -1
    assert not measure_of(100 * table, "accuracy", "datasets").is_bounded

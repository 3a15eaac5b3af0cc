"""Expected values for the 40 rows below are from statsmodels 0.15 and pROC 1.19."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from scipy.special import expit, logit

from comparison.asking import ask, difference, row
from evaluation.making import evaluated, given, one_test_set


def digits(text):
    return np.array(list(text), int)


TRUTH = digits("0001011000100000011101001100010101011010")
SCORES = {
    "a": digits("3564386043911751799959409611361825288593") / 10,
    "b": digits("7552754022517535788626605812472944256692") / 10,
    "c": digits("1010011000000011111101001100100000010010") / 1,
}


def evaluation(rows=slice(None), scores=SCORES, **ties):
    cells = {name: given((each[rows] >= 0.5).astype(int), each[rows]) for name, each in scores.items()}
    return evaluated(one_test_set(TRUTH[rows], **ties), cells)


@pytest.fixture(scope="module")
def plain():
    return evaluation()


def test_wilson_and_delong_intervals(plain):
    accuracy, auc = (plain.assessments["a"].estimates[name] for name in ("accuracy", "roc_auc"))
    assert (accuracy.value, accuracy.low, accuracy.high) == approx((0.8, 0.652426936536005, 0.895000102745623))
    assert (auc.value, auc.high) == approx((0.9466145833333334, 1))
    assert auc.low == approx(lower_limit_in_log_odds(auc.value, 0.8854690486765835))
    auc = plain.assessments["c"].estimates["roc_auc"]
    assert (auc.low, auc.high) == approx((lower_limit_in_log_odds(auc.value, 0.536388257852476), 0.838611742147524))


def lower_limit_in_log_odds(auc, delongs_limit):
    error = (auc - delongs_limit) / stats.norm.ppf(0.975)
    return expit(logit(auc) - stats.t.ppf(0.975, TRUTH.sum() - 1) * error / (auc * (1 - auc)))


@pytest.mark.parametrize("measure", ["accuracy", "error_rate"])
def test_mcnemar_and_cochran(plain, measure):
    found = ask(plain, measure)
    assert (row(found, "mcnemar", "a", "b").p_value, row(found, "mcnemar", "a", "b").p_adjusted) == approx(
        (0.1796875, 0.5390625)
    )
    assert (row(found, "cochran_q").statistic, row(found, "cochran_q").p_value) == approx((2.470588235, 0.290749235))
    pair = difference(found, "a", "b")
    assert (pair.wins, pair.ties, pair.losses) == (7, 31, 2)
    assert any("these fitted models" in caution for caution in found.verdict.cautions)


def test_delong(plain):
    found = ask(plain, "roc_auc")
    test = row(found, "delong", "a", "b")
    assert (test.statistic, test.p_value, test.p_adjusted) == approx((2.72421798061, 0.00644539507, 0.01289079015))
    assert found.verdict.supported
    assert found.verdict.headline.startswith("On this test set, a has the best ROC AUC")


def test_resampling_agrees_with_the_paired_t_test_on_a_mean_over_rows(plain):
    found = ask(plain, "brier")
    expected = stats.ttest_rel((SCORES["a"] - TRUTH) ** 2, (SCORES["b"] - TRUTH) ** 2)
    assert row(found, "paired_bootstrap", "a", "b").statistic == approx(expected.statistic, rel=0.1)
    assert difference(found, "a", "b").outcome == "better"


@pytest.mark.parametrize(("measure", "test"), [("accuracy", "mcnemar"), ("roc_auc", "delong")])
def test_copies_of_rows_add_no_evidence(plain, measure, test):
    rows = np.repeat(np.arange(40), 5)
    once, copied = ask(plain, measure), ask(evaluation(rows, units=rows), measure)
    assert row(copied, test, "a", "b").p_value == approx(row(once, test, "a", "b").p_value)
    assert copied.estimates["a"].low == approx(once.estimates["a"].low)


@pytest.mark.parametrize("measure", ["accuracy", "roc_auc", "f1"])
def test_groups_are_resampled_whole(plain, measure):
    rows = np.repeat(np.arange(40), 10)
    found = ask(evaluation(rows, units=rows, grouped=True), measure)
    assert {each.test for each in found.tests} == {"paired_bootstrap"}
    grouped, once = difference(found, "a", "b"), difference(ask(plain, measure), "a", "b")
    assert grouped.high - grouped.low == approx(once.high - once.low, rel=0.25)


def test_rows_in_time_order_are_resampled_in_seven_blocks():
    cells = {name: given((each >= 0.5).astype(int), each) for name, each in SCORES.items()}
    in_time = evaluated(replace(one_test_set(TRUTH), times=np.array([*range(2, 42), 0, 1])), cells)
    assert repr(ask(in_time).tests) == repr(
        ask(evaluation(units=np.repeat(range(7), [6, 6, 6, 5, 6, 6, 5]), grouped=True)).tests
    )
    assert "ordered in time" in in_time.notes[0]


def test_one_group_gives_neither_test_nor_interval():
    found = ask(evaluation(units=np.zeros(40, int), grouped=True))
    assert found.tests == []
    assert np.isnan(found.estimates["a"].low)


@pytest.mark.parametrize("measure", ["accuracy", "roc_auc", "f1", "log_loss"])
def test_identical_models_give_p_1(measure):
    found = ask(evaluation(scores=dict.fromkeys("ab", SCORES["a"])), measure)
    assert {each.p_value for each in found.tests} == {1}


@pytest.mark.parametrize("measure", ["roc_auc", "balanced_accuracy"])
def test_a_difference_that_never_varies_does_not_give_p_0(measure):
    found = ask(evaluation(scores={"perfect": TRUTH / 1, "constant": np.full(40, 0.4)}), measure)
    assert 1e-4 < found.differences[0].p_adjusted < 0.05

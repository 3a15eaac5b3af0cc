"""Calibration against statsmodels, and measures that are best at an ideal value."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit
from sklearn.dummy import DummyClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression

import clfbench
from clfbench.comparison.result import Question
from clfbench.evaluation.evaluate import evaluate
from clfbench.measures import MEASURES
from clfbench.measures.custom import own_measure
from clfbench.measures.problem import Problem
from clfbench.study.measures import MeasureEntry
from clfbench.verdicts.compare import compare_within
from evaluation.making import evaluated, fitted, given, kfold, one_test_set

NAMES = ("calibration_slope", "calibration_intercept", "observed_to_expected")


def cohort(rows=1500, seed=0):
    """The truth, and the true log odds."""
    random = np.random.default_rng(seed)
    log_odds = random.normal(-2, 1.4, rows)
    return (random.random(rows) < expit(log_odds)).astype(int), log_odds


def cell_of(log_odds):
    return given(log_odds > 0, expit(log_odds))


def by_statsmodels(truth, probability, **options):
    """The regressions for the slope and for the intercept."""
    binomial, log_odds = sm.families.Binomial(), logit(probability)
    return (
        sm.GLM(truth, sm.add_constant(log_odds), binomial).fit(tol=1e-12, **options),
        sm.GLM(truth, np.ones(len(truth)), binomial, offset=log_odds).fit(tol=1e-12, **options),
    )


@pytest.mark.parametrize("visits", [1, 4])
def test_values_and_intervals_on_a_test_set_are_those_of_statsmodels(visits):
    truth, log_odds = (np.repeat(each, visits) for each in cohort())
    log_odds, patients = 1.3 * log_odds + 0.9, np.arange(len(truth)) // visits
    splits = one_test_set(truth, patients, grouped=visits > 1)
    found = evaluated(splits, {"a": cell_of(log_odds)}, *NAMES).assessments["a"].estimates
    regressions = by_statsmodels(truth, expit(log_odds), cov_type="cluster", cov_kwds={"groups": patients})
    for name, regression in zip(NAMES, regressions, strict=False):
        assert found[name].value == pytest.approx(regression.params[-1], abs=1e-8)
        limits = regression.conf_int()[-1]
        assert [found[name].low, found[name].high] == pytest.approx(limits, abs=0.08 * np.ptp(limits))
    assert found["observed_to_expected"].value == pytest.approx(truth.sum() / expit(log_odds).sum())


def test_cross_validation_pools_each_repeat():
    truth, log_odds = cohort(400)
    splits = kfold(truth, folds=5, repeats=2)
    splits = replace(splits, splits=[replace(it, repeat=index // 5) for index, it in enumerate(splits.splits)])
    cell = fitted(LogisticRegression(C=0.05), log_odds[:, None], splits)
    found = evaluated(splits, {"a": cell}, *NAMES).assessments["a"].estimates["calibration_slope"]
    repeats = [cell.test.take(cell.test.split // 5 == repeat) for repeat in range(2)]
    slopes = [by_statsmodels(truth[each.row], each.scores[:, 1])[0].params[1] for each in repeats]
    assert found.value == pytest.approx(np.mean(slopes))
    assert found.low < min(slopes) < max(slopes) < found.high


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("probability", "defined"),
    [
        ([0.1, 0.2, 0.3, 0.6, 0.9], NAMES[1:]),  # the classes are separated
        ([0.3] * 5, NAMES[1:]),
        ([0, 0, 1, 0, 1], NAMES),
        ([0] * 5, NAMES[1:2]),
    ],
)
def test_degenerate_probabilities(probability, defined):
    cell = given([0, 0, 0, 1, 1], np.array(probability, float))
    found = evaluated(one_test_set([0, 0, 0, 1, 1]), {"a": cell}, *NAMES).assessments["a"].estimates
    assert tuple(name for name in NAMES if np.isfinite(found[name].value)) == defined


def test_the_intercept_of_a_model_that_is_far_too_sure_makes_the_counts_agree():
    truth, log_odds = cohort()
    intercept, _ = MEASURES["calibration_intercept"].of_rows(expit(log_odds - 9), truth == 1)
    assert expit(log_odds - 9 + intercept).sum() == pytest.approx(truth.sum(), rel=1e-5)


def test_the_slope_nearest_to_1_wins_and_equally_far_slopes_do_not_differ():
    truth, log_odds = cohort(4000)
    log_odds *= by_statsmodels(truth, expit(log_odds))[0].params[1]
    cells = {name: cell_of(log_odds / slope) for name, slope in {"timid": 1.4, "right": 1.02, "bold": 0.6}.items()}
    evaluation = evaluated(one_test_set(truth), cells, *NAMES)
    comparison = compare_within(evaluation, Question(MEASURES["calibration_slope"]), MEASURES)
    assert comparison.order[0] == "right"
    assert comparison.estimates["right"].value == pytest.approx(0.02)
    assert comparison.estimates["right"].low == 0
    outcomes = {frozenset((it.a, it.b)): it.outcome for it in comparison.differences}
    assert outcomes[frozenset(("right", "bold"))] == "better"
    assert outcomes[frozenset(("timid", "bold"))] not in ("better", "worse")
    assert "distance of the calibration slope from 1" in comparison.verdict.headline


@pytest.mark.parametrize("design", [one_test_set, kfold])
def test_slopes_on_either_side_of_1_are_not_told_apart_by_chance(design):
    measure, claims = MEASURES["calibration_slope"], 0
    for seed in range(60):
        truth, log_odds = cohort(400, seed)
        splits = design(truth)
        cells = {slope: of_fixed_model(log_odds / float(slope), splits) for slope in ("0.9", "1.1")}
        [pair] = compare_within(evaluated(splits, cells, measure.name), Question(measure), {}).differences
        claims += pair.outcome in ("better", "worse")
        assert (pair.low < 0 < pair.high) == (pair.p_adjusted >= 0.05)
    assert claims <= 6  # 3 are expected


def of_fixed_model(log_odds, splits):
    model = LogisticRegression().fit([[0], [1]], [0, 1])
    model.coef_, model.intercept_ = np.array([[1.0]]), np.zeros(1)
    return fitted(FrozenEstimator(model), np.resize(log_odds, len(splits.labels))[:, None], splits)


def test_a_constant_classifier_has_an_intercept_but_no_slope():
    truth, log_odds = cohort(333)
    splits = kfold(truth)
    cell = fitted(DummyClassifier(), log_odds[:, None], splits)
    assert len(np.unique(cell.test.scores[:, 1])) > 1
    estimates = evaluated(splits, {"prior": cell}, *NAMES).assessments["prior"].estimates
    assert np.isnan(estimates["calibration_slope"].value)
    assert estimates["calibration_intercept"].value == pytest.approx(0, abs=0.01)


def called_over_true(confusion):
    return confusion[:, 1].sum() / confusion[1].sum()


def test_a_users_measure_can_have_an_ideal():
    truth, log_odds = cohort(600)
    measure = own_measure("calls", MeasureEntry(function=f"{__name__}.called_over_true", ideal=1))
    splits, weights = kfold(truth), {"few": 1, "right": 2.3, "many": 9}
    cells = {
        name: fitted(LogisticRegression(class_weight={0: 1, 1: weight}), log_odds[:, None], splits)
        for name, weight in weights.items()
    }
    evaluation = evaluate(splits, cells, Problem(splits.classes, 1), {"calls": measure}, 0)
    few, right, many = (it.estimates["calls"].value for it in evaluation.assessments.values())
    assert few < right < many
    assert compare_within(evaluation, Question(measure), {"calls": measure}).order == ["right", "few", "many"]


def test_a_table_of_slopes_is_ranked_by_distance():
    noise = np.random.default_rng(0).normal(0, 0.02, (12, 3))
    table = pd.DataFrame(noise + np.array([1.4, 1.05, 0.8]), columns=["timid", "near", "bold"])
    results = clfbench.compare(table.rename(index="d{}".format), metric="calibration_slope")
    assert results.headline.order == ["near", "bold", "timid"]

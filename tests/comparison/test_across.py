"""Expected values are from R 4.5 (friedman.test, quade.test, PMCMRplus, exactRankTests, scmamp),
statsmodels and baycomp 1.0.3."""

from itertools import product

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from clfbench.comparison import blocks
from clfbench.comparison.registry import TESTS
from clfbench.comparison.signs import wilcoxon
from comparison.asking import across, ask_across, difference, on_datasets, row

# AUC in thousandths, from Demšar (2006), "Statistical comparisons of classifiers over multiple data sets", Table 6.
DEMSAR = {
    name: np.array(scores) / 1000
    for name, scores in {
        "C4.5": [763, 599, 954, 628, 882, 936, 661, 583, 775, 1000, 940, 619, 972, 957],
        "m": [768, 591, 971, 661, 888, 931, 668, 583, 838, 1000, 962, 666, 981, 978],
        "cf": [771, 590, 968, 654, 886, 916, 609, 563, 866, 1000, 965, 614, 975, 946],
        "m+cf": [798, 569, 967, 657, 898, 931, 685, 625, 875, 1000, 962, 669, 975, 970],
    }.items()
}


def ladder(datasets, names="abc"):
    """Each classifier beats the next on every data set."""
    noise = np.random.default_rng(0).uniform(0, 0.01, (len(names), datasets))
    return {name: 0.9 - 0.05 * index + noise[index] for index, name in enumerate(names)}


def test_demsars_example_gives_the_numbers_in_the_paper():
    unrounded = DEMSAR["cf"] + 0.0001 * (np.arange(14) == 12)  # the paper ranks before it rounds
    found = across(DEMSAR | {"cf": unrounded})
    assert row(found, "friedman").statistic_uncorrected == approx(9.28, abs=0.005)
    assert row(found, "iman_davenport").statistic_uncorrected == approx(3.69, abs=0.005)
    assert found.critical_difference == approx(1.2535591471, abs=1e-6)


@pytest.mark.parametrize(
    ("test", "pair", "statistic", "p", "adjusted"),
    [
        ("friedman", (), 10.952380952380953, 0.011986176325417815, 0.011986176325417815),
        ("iman_davenport", (), 4.585889570552148, 0.007628838730725745, 0.007628838730725745),
        ("quade", (), 4.627905162240451, 0.007302680514893385, 0.007302680514893385),
        ("aligned_ranks", (), 11.640489408720962, 0.00872185947192267, 0.00872185947192267),
        ("rm_anova", (), 4.447180332319213, 0.008817717191133771, 0.008817717191133771),
        ("wilcoxon", ("m", "C4.5"), 6.5, 0.00732421875, 0.0439453125),
        ("wilcoxon", ("m+cf", "cf"), 10.5, 0.02197265625, 0.087890625),
        ("sign", ("m", "C4.5"), 10, 0.03857421875, 0.19287109375),
        ("paired_t", ("m", "C4.5"), 2.8462370435388844, 0.013755830847342599, 0.0825349850840556),
        ("nemenyi", ("m", "C4.5"), 2.3421601750764793, 0.08867270928888271, 0.08867270928888271),
    ],
)
def test_every_test_matches_other_programs(test, pair, statistic, p, adjusted):
    found = row(across(DEMSAR), test, *pair)
    assert (found.statistic, found.p_value, found.p_adjusted) == approx((statistic, p, adjusted), rel=1e-9)
    assert found.decides == (test in ("iman_davenport", "wilcoxon"))
    assert test in TESTS


def test_a_baseline_is_the_only_comparison_and_is_always_b():
    found = across(DEMSAR, baseline="C4.5")
    assert {(each.a, each.b) for each in found.tests if each.a} == {(a, "C4.5") for a in ("m", "cf", "m+cf")}
    assert row(found, "baseline_z", "m", "C4.5").p_adjusted == approx(0.03848008093645635)
    assert row(found, "wilcoxon", "m", "C4.5").p_adjusted == approx(3 * 0.00732421875)
    pair = difference(found, "cf", "C4.5")
    assert (pair.p_a_better, pair.p_equivalent, pair.p_b_better) == approx((0.16894, 0.74311, 0.08795), abs=0.015)
    assert (pair.wins, pair.ties, pair.losses) == (7, 1, 6)
    assert (pair.low, pair.high) == approx(stats.ttest_rel(DEMSAR["cf"], DEMSAR["C4.5"]).confidence_interval())
    assert "significantly better than the baseline" in found.verdict.headline


def test_lower_is_better_gives_the_same_claims():
    up, down = across(DEMSAR), across({name: 1 - scores for name, scores in DEMSAR.items()}, "error_rate")
    assert down.mean_ranks == up.mean_ranks
    for high, low in zip(up.differences, down.differences, strict=True):
        assert (low.a, low.b, low.outcome, low.wins) == (high.a, high.b, high.outcome, high.wins)
        assert (low.value, low.p_a_better) == approx((-high.value, high.p_a_better), abs=0.015, nan_ok=True)


@pytest.mark.parametrize("seed", range(10))
def test_wilcoxon_is_exact_with_ties_and_zeros(seed):
    differences = np.random.default_rng(seed).integers(-3, 5, 11)
    ranks = stats.rankdata(np.abs(differences[differences != 0]))
    sums = np.array(list(product((-1, 1), repeat=len(ranks)))) @ ranks
    expected = np.mean(np.abs(sums) >= abs(ranks @ np.sign(differences[differences != 0])))
    assert wilcoxon(differences[None])[0].p[0] == approx(expected)


@pytest.mark.parametrize(("datasets", "method"), [(60, "exact"), (300, "asymptotic")])
def test_wilcoxon_matches_scipy_on_many_data_sets(datasets, method):
    differences = np.random.default_rng(0).normal(0.2, 1, datasets)
    assert wilcoxon(differences[None])[0].p[0] == approx(stats.wilcoxon(differences, method=method, correction=True)[1])


@pytest.mark.parametrize("classifiers", [2, 7, 30, 100])
def test_the_critical_difference_matches_scipys_studentized_range(classifiers):
    q = stats.studentized_range.isf(0.05, classifiers, np.inf) / 2**0.5
    assert blocks.critical_difference(classifiers, 6, 0.05) == approx(q * (classifiers * (classifiers + 1) / 36) ** 0.5)


def test_critical_differences_for_three_classifiers():
    assert [across(ladder(n)).critical_difference for n in (10, 20)] == approx([1.048, 0.741], abs=0.0005)


def test_floating_point_noise_breaks_no_tie():
    assert row(across({"a": [0.8, 0.7, 0.3], "b": [0.7, 0.6, 0.4]}), "wilcoxon", "a", "b").statistic == 2
    found = across({"a": [(0.1 + 0.2 + 0.3) / 3] * 2, "b": [(0.3 + 0.2 + 0.1) / 3] * 2})
    assert found.mean_ranks == {"a": 1.5, "b": 1.5}


@pytest.mark.parametrize("datasets", [5, 30, 250])
def test_identical_classifiers_give_p_1_everywhere(datasets):
    found = across(dict.fromkeys("abc", np.linspace(0.5, 0.9, datasets)))
    assert {(each.p_value, each.p_adjusted, each.significant) for each in found.tests} == {(1, 1, False)}
    assert found.best["accuracy"] == ["a", "b", "c"]
    assert not found.verdict.supported


def test_perfect_agreement_never_gives_p_0():
    found = across({"a": [0.9, 0.8, 0.7], "b": [0.8, 0.7, 0.6], "c": [0.7, 0.6, 0.5]})
    assert row(found, "iman_davenport").p_value == row(found, "rm_anova").p_value == approx(1 / 36)
    assert row(found, "paired_t", "a", "b").p_value == approx(1 / 4)


@pytest.mark.parametrize(("names", "needed"), [("ab", 6), ("abc", 7), ("abcde", 9)])
def test_too_few_data_sets_are_said_to_be_too_few(names, needed):
    assert across(ladder(needed, names)).verdict.supported
    found = across(ladder(needed - 1, names))
    assert {pair.outcome for pair in found.differences} == {"too_little_data"}
    assert "too little data" in found.verdict.headline
    assert f"at least {needed} data sets" in found.verdict.why
    assert found.verdict.headline.startswith(f"Over {needed - 1} data sets, a has the best mean rank")


def test_no_pair_is_significant_unless_the_omnibus_test_is():
    swing = np.tile([0.1, -0.1], 6)
    found = across({"a": 0.7 + np.arange(1, 13) / 1e4, "b": [0.7] * 12, "c": 0.7 + swing, "d": 0.7 - swing})
    assert row(found, "iman_davenport").p_value > 0.05 > row(found, "wilcoxon", "a", "b").p_adjusted
    assert not any(each.significant for each in found.tests if each.decides)
    assert any("no difference overall" in caution for caution in found.verdict.cautions)


def test_the_claim_follows_the_ranks_when_one_data_set_outweighs_them():
    found = across({"a": [0.81] * 19 + [0.1], "b": [0.8] * 20})
    assert difference(found, "a", "b").value < 0
    assert difference(found, "a", "b").outcome == "better"
    assert any("points against the test" in caution for caution in found.verdict.cautions)


def with_a_timeout(scores, **question):
    evaluations = on_datasets(scores)
    del evaluations["d3"].assessments["a"]
    return ask_across(evaluations, **question)


def test_a_failure_costs_one_data_set_and_no_rival():
    scores = ladder(9)
    found, expected = with_a_timeout(scores), across({name: np.delete(each, 3) for name, each in scores.items()})
    assert (found.mean_ranks, found.design.splits) == ({"a": 1, "b": 2, "c": 3}, 8)
    assert repr(found.tests) == repr(expected.tests)
    assert found.verdict.headline == f"{expected.verdict.headline} This leaves out d3, where a has no result."


def test_a_failure_can_count_as_the_worst_loss():
    scores = ladder(12)
    found = with_a_timeout(scores, on_failure="worst_rank")
    assert found.mean_ranks == approx({"a": 14 / 12, "b": 23 / 12, "c": 35 / 12})
    lost = np.where(np.arange(12) == 3, -1, scores["a"] - scores["b"])
    assert row(found, "wilcoxon", "a", "b").p_value == approx(stats.wilcoxon(lost).pvalue)
    assert difference(found, "a", "b").value == approx(np.delete(lost, 3).mean())
    assert found.verdict.headline.endswith("On d3, a has no result and ranks last.")


@pytest.mark.parametrize("on_failure", ["common", "worst_rank"])
def test_no_headline_says_every_other_while_one_is_left_out(on_failure):
    found = across(ladder(9), labels={"broken": "Broken"}, baseline="broken", on_failure=on_failure)
    assert found.verdict.headline.endswith("better than b and c. Broken has no accuracy and is left out.")
    assert not found.verdict.supported
    assert "The baseline, Broken, could not take part, so all pairs are compared." in found.verdict.cautions


def test_variants_of_one_data_set_get_no_test():
    found = across(ladder(6, "ab"), related=[[f"d{index}" for index in range(6)]])
    assert (found.tests, found.differences, found.standings) == ([], [], {})
    assert "they share their rows, so they count as one and there is no test" in found.verdict.headline


def test_variants_among_other_data_sets_count_once():
    scores = {name: each[:10] for name, each in DEMSAR.items()}
    found = across(scores, related=[["d0", "d1", "d2"]])
    expected = stats.friedmanchisquare(*([each[:3].mean(), *each[3:]] for each in scores.values()))
    assert (found.design.splits, row(found, "friedman").p_value) == (8, approx(expected.pvalue))
    assert "Data sets that share their rows count as one." in found.verdict.headline


def test_the_headline_opens_with_the_best_mean_rank_and_reports_the_omnibus_test():
    scores = ladder(6, "abcdefghijklmn")
    scores["f"][:4] = 0.99, 0.99, 0.1, 0.1
    scores["g"][2], scores["h"][3], scores["i"][4] = 0.99, 0.99, 0.99
    headline = across(scores).verdict.headline
    assert headline.startswith("Over 6 data sets, a has the best mean rank")
    assert "The Iman–Davenport test finds that the classifiers are not all alike (p < 0.001)" in headline


def test_an_omnibus_test_on_three_data_sets_must_survive_shuffling():
    found = across({"a": [0.9, 0.9, 0.8], "b": [0.8, 0.8, 0.9], "c": [0.7, 0.7, 0.7]})
    assert row(found, "iman_davenport").p_value < 0.05
    assert row(found, "friedman_permutation").p_value == approx(42 / 216, abs=0.015)  # of all 6³ tables of ranks
    assert "not all alike" not in found.verdict.headline


def test_one_classifier_and_none():
    evaluations = on_datasets({"a": [0.7, 0.9]})
    assert "is 0.800; there is no other classifier" in ask_across(evaluations).verdict.headline
    for evaluation in evaluations.values():
        evaluation.assessments.clear()
    found = ask_across(evaluations)
    assert (found.order, found.tests, found.deciding_test) == ([], [], None)


def test_a_shared_first_place_is_counted_among_few_data_sets():
    found = across({"a": [0.9, 0.9, 0.5], "twin": [0.9, 0.9, 0.5], "c": [0.7, 0.7, 0.7]})
    assert found.verdict.headline.endswith("Data set by data set, the best is c on 1 and a tie on 2.")

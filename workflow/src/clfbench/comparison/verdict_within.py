"""The verdict on one data set, in plain words."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import isnan

from clfbench.comparison.decision import tied_for_best
from clfbench.comparison.registry import TESTS
from clfbench.comparison.result import Difference, Verdict
from clfbench.comparison.within import MAJORITY, RIVAL, Contest, against_majority
from clfbench.comparison.wording import Wording
from clfbench.evaluation.result import Estimate
from clfbench.formatting import counted, decimals_for, interval, listing, number

BORDERLINE = 0.5  # of α
NO_TEST = {
    "bootstrap": "Bootstrap resamples share most of their rows, and no test is known to be valid on them",
    "leave_one_out": "Leave-one-out trains nearly the same model on every split, so its scores show no usable spread",
    "time_series": "Rows and splits that are ordered in time are not independent, as every test here assumes",
    "datasets": "One score for each classifier shows nothing of how the scores vary",
}
WHY = {
    "calibrated_t": "The splits share training rows, so their scores are not independent; the {test} allows for that",
    "f_5x2cv": "The {test} was made for this design, but alone it errs too often, so the calibrated t test must agree",
    "mcnemar": "The models are scored on the same test rows, so the {test} compares the rows on which they disagree",
    "delong": "The models are scored on the same test rows, so the {test} compares their correlated ROC curves",
    "paired_bootstrap": "The models are scored on the same test rows, so the {test} resamples those {units}",
}


def verdict_within(contest: Contest, estimates: Mapping[str, Estimate], differences: Sequence[Difference]) -> Verdict:
    question, order, design = contest.question, contest.order, contest.evaluation.design
    words = Wording(
        question, order, differences, contest.baseline, "test row" if design.traits.has_one_test_set else "split"
    )
    cautions = _gaps(contest, estimates, words)
    if not order:
        reason = f"No classifier has a value for {question.measure.label}" if estimates else "No classifier has results"
        return Verdict(f"{reason}, so there is nothing to compare.", [], "Without values there is no test.", cautions)

    cautions = _majority(contest, words) + cautions
    leaders = tied_for_best(order, contest.values)
    lead = _lead(words, leaders, estimates)
    if len(order) == 1:
        headline = f"{lead}; there is no other classifier to compare it with."
        return Verdict(headline, [], "A test needs two classifiers.", cautions)
    if not contest.is_tested:
        why = f"{_why_untested(contest, estimates)}, so there is no test."
        headline = f"{lead}, but this is an estimate only: no valid test applies."
        return Verdict(headline, words.findings(), why, cautions + words.cautions())

    test = contest.deciding[0].test
    why = WHY[test].format(test=TESTS[test].label, units="rows’ groups" if design.grouped else "rows")
    if design.traits.has_one_test_set:
        lead = f"On this test set, {lead}"
        cautions.append(
            "A test on one test set compares these fitted models, not the algorithms: trained on other rows, they "
            "could rank differently."
        )
    headline = words.headline(lead, leaders)
    if close := _borderline(contest, words):
        pairs = [f"{words.names([pair.a])} against {words.names([pair.b])}" for pair in close]
        cautions.append(
            f"The evidence is borderline for {listing(pairs, 4)}: under repeated cross-validation this test can err "
            "somewhat more often than α with unstable learners, such as the nearest neighbour."
        )
        if rivals := [pair.b if pair.a == order[0] else pair.a for pair in close if order[0] in (pair.a, pair.b)]:
            headline += f" Against {words.names(rivals, 4)} the evidence is borderline."
    return Verdict(
        headline, words.findings(), f"{why}{words.adjustment()}.", cautions + words.cautions(), words.supported
    )


def _lead(words: Wording, leaders: Sequence[str], estimates: Mapping[str, Estimate]) -> str:
    order, measure = words.order, words.question.measure.label
    first = estimates[order[0]]
    decimals = decimals_for(*(estimates[name].high - estimates[name].low for name in order))
    decimals = max(decimals, 2 * words.question.measure.is_bounded)
    if len(order) > len(leaders):
        gap = abs(first.value - estimates[order[len(leaders)]].value)
        decimals = max(decimals, decimals_for(gap) - 1)
    value = number(first.value, decimals)
    if len(order) == 1:
        limits = "" if isnan(first.low) else f" (95% interval {interval(first.low, first.high, decimals)})"
        return f"The {measure} of {words.names(order)} is {value}{limits}"
    if len(leaders) > 1:
        return (
            f"{words.names(leaders, 4)} {'have the same' if leaders == order else 'share the best'} {measure} ({value})"
        )
    second = f"{number(estimates[order[1]].value, decimals)} for {words.names(order[1:2])}"
    return f"{words.names(leaders)} has the best {measure} ({value}, against {second})"


def _borderline(contest: Contest, words: Wording) -> list[Difference]:
    """In benchmarks/honesty.py, repeated k-fold is where false claims can pass α, with nearest neighbours."""
    design, alpha = contest.evaluation.design, contest.question.alpha
    if design.kind != "kfold" or design.splits == design.folds:
        return []
    return [pair for pair in words.differences if BORDERLINE * alpha < pair.p_adjusted < alpha]


def _why_untested(contest: Contest, estimates: Mapping[str, Estimate]) -> str:
    measure, kind = contest.question.measure, contest.evaluation.design.kind
    if kind in NO_TEST:
        return NO_TEST[kind]
    if kind == "test_set" and measure.needs != "fits":
        return f"The test set has too few independent rows for {measure.label} to be defined on its resamples"
    if any(estimates[name].left_out for name in contest.order):
        return f"{measure.title} is undefined on some splits, and leaving those out could favour one classifier"
    return f"{measure.title} has one value for each classifier here, which shows nothing of how it varies"


def _gaps(contest: Contest, estimates: Mapping[str, Estimate], words: Wording) -> list[str]:
    """Who is missing from the ranking or the tests, and why."""
    measure, evaluation = contest.question.measure, contest.evaluation
    groups = defaultdict(list)
    for name, estimate in estimates.items():
        when = f", because {estimate.why_undefined}" if estimate.why_undefined else ""
        if isnan(estimate.value):
            groups["Left out", f"{measure.label} is undefined{when}"].append(name)
        elif estimate.left_out:
            splits = f"{estimate.left_out:,} of {counted(evaluation.design.splits, 'split')}"
            groups["Not tested", f"{measure.label} is undefined on {splits}{when}; the rest are averaged"].append(name)
        elif contest.is_tested and name not in contest.family.names:
            groups["Not tested", f"{measure.label} is undefined on too many resamples of the test rows"].append(name)
    if failed := [name for name in contest.question.labels if name not in evaluation.assessments]:
        groups["Left out", "there are no results"] = failed
    cautions = [f"{fate}: {words.names(names)}. Here {reason}." for (fate, reason), names in groups.items()]

    by_out_of_bag = [name for name in contest.order if estimates[name].estimator == "out_of_bag"]
    if 0 < len(by_out_of_bag) < len(contest.order):
        cautions.append(
            f"For {words.names(by_out_of_bag)} the estimate is the out-of-bag one, which is more pessimistic than the "
            ".632+ estimate of the others."
        )
    return cautions


def _majority(contest: Contest, words: Wording) -> list[str]:
    duel = against_majority(contest.evaluation, contest.order[0], contest.question)
    if duel is None:
        return []
    is_ahead = duel.order[0] != MAJORITY
    if is_ahead and (not duel.is_tested or duel.claims[0] > 0):
        return []
    values = f"{duel.question.measure.label} {number(duel.values[RIVAL])} against {number(duel.values[MAJORITY])}"
    standing = "not significantly better" if is_ahead else "no better"
    return [f"{words.names(contest.order[:1])} is {standing} than always predicting the majority class ({values})."]

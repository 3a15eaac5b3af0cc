"""Comparing classifiers on one data set, with the test that its design allows."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from math import isnan, nan

import numpy as np
from scipy.special import ndtri

from clfbench.arrays import Array
from clfbench.comparison import blocks, one_test_set
from clfbench.comparison.bayesian import t_posterior
from clfbench.comparison.decision import Family, Measured, best_first, differences_of, equivalence_of, tally
from clfbench.comparison.means import five_by_two, mean_spread, t_test
from clfbench.comparison.pairs import Spread, Tested
from clfbench.comparison.result import Difference, Question, TestResult
from clfbench.evaluation.intervals import OVERLAPPING, calibrated_df, t_margin, variance_factor, wilson
from clfbench.evaluation.result import Assessment, Evaluation
from clfbench.measures import MEASURES

MAJORITY, RIVAL = "majority", "rival"  # in this order by name, so the majority class wins a tie


@dataclass(frozen=True)
class Contest:
    """One question put to one evaluation. Whatever is not asked for is not computed."""

    evaluation: Evaluation
    question: Question

    @cached_property
    def values(self) -> dict[str, float]:
        name = self.question.measure.name
        assessments = self.evaluation.assessments.items()
        return {key: found.estimates[name].value for key, found in assessments if name in found.estimates}

    @cached_property
    def order(self) -> list[str]:
        return best_first(self.values, self.question.measure.sign)

    @cached_property
    def family(self) -> Family:
        """Those that can be tested. If the baseline is not among them, every pair is asked about."""
        names = [name for name in self.order if self._can_be_tested(self.evaluation.assessments[name])]
        baseline = self.question.baseline
        return Family(names, baseline if baseline in names else None, self.question.alpha)

    @property
    def is_tested(self) -> bool:
        return len(self.family.names) > 1

    def _can_be_tested(self, assessment: Assessment) -> bool:
        measure, kind = self.question.measure, self.evaluation.design.kind
        if kind == "test_set":
            return measure.name in assessment.resampled or self._has_delong(assessment)
        complete = measure.name in assessment.scores and not assessment.estimates[measure.name].left_out
        return kind in OVERLAPPING and complete and assessment.estimates[measure.name].estimator == "mean"

    def _has_delong(self, assessment: Assessment) -> bool:
        return self.question.measure.name == "roc_auc" and assessment.auc_influence is not None

    @cached_property
    def _assessments(self) -> list[Assessment]:
        return [self.evaluation.assessments[name] for name in self.family.names]

    @cached_property
    def _value(self) -> Array:
        values = np.array([self.values[name] for name in self.family.names])
        pairs = self.family.pairs
        return np.where(pairs.differences(values) == 0, 0, values[pairs.a] - values[pairs.b])

    @cached_property
    def _scores(self) -> Array:
        return np.array([found.scores[self.question.measure.name] for found in self._assessments])

    @cached_property
    def _by_split(self) -> Array:
        return np.asarray(self._scores[self.family.pairs.a] - self._scores[self.family.pairs.b])

    @cached_property
    def _main_test(self) -> tuple[Tested, Spread]:
        design, sample, measure = self.evaluation.design, self.evaluation.sample, self.question.measure
        pairs = self.family.pairs
        if design.traits.splits_overlap:
            rows = sample.rarest if sample is not None and measure.needs != "fits" else None
            spread = mean_spread(self._by_split, variance_factor(design), calibrated_df(design), rows)
            return t_test("calibrated_t", self._value, spread), spread
        assert sample is not None
        if self._has_delong(self._assessments[0]):
            return one_test_set.delong(self._assessments, self._value, pairs, sample)
        if measure.name in ("accuracy", "error_rate") and not design.grouped:
            return one_test_set.paired_hits(self._assessments, pairs, sample)
        draws = np.array([found.resampled[measure.name] for found in self._assessments])
        return one_test_set.paired_bootstrap(draws, self._value, pairs, sample)

    @cached_property
    def deciding(self) -> list[Tested]:
        """A claim needs all of these. The 5×2cv F test alone finds differences between equal classifiers too often."""
        main = self._main_test[0]
        return (
            [five_by_two(self._by_split, main)[0], main] if self.evaluation.design.traits.has_paired_halves else [main]
        )

    @cached_property
    def _adjusted(self) -> Array:
        return np.asarray(np.max([self.family.adjust(tested) for tested in self.deciding], axis=0))

    @cached_property
    def claims(self) -> Array:
        return self.family.claims(self._adjusted, self.question.measure.sign * self._value)

    @property
    def has_splits(self) -> bool:
        return self.is_tested and self.evaluation.design.traits.splits_overlap

    @cached_property
    def _ranks(self) -> Array:
        return blocks.ranks_of(self._scores, self.question.measure.sign)

    @property
    def mean_ranks(self) -> dict[str, float]:
        return dict(zip(self.family.names, self._ranks.mean(axis=1).tolist(), strict=True)) if self.has_splits else {}

    @property
    def critical_difference(self) -> float:
        if not self.has_splits or self.evaluation.design.traits.has_paired_halves:
            return nan
        worth = 1 / variance_factor(self.evaluation.design)
        return blocks.critical_difference(len(self.family.names), worth, self.question.alpha)

    def tests(self) -> list[TestResult]:
        """The deciding test first."""
        if not self.is_tested:
            return []
        design, family, (main, spread) = self.evaluation.design, self.family, self._main_test
        rows = [row for tested in self.deciding for row in family.rows(tested, self.claims)]
        if design.traits.has_paired_halves:
            rows += family.rows(five_by_two(self._by_split, main)[1])
        elif self.has_splits:
            worth = 1 / variance_factor(design)
            rows += family.rows(t_test("corrected_t", self._value, replace(spread, df=design.splits - 1)))
            rows.append(family.omnibus_row(blocks.friedman(self._ranks, worth), approximate=True))
            rows += family.rows(blocks.nemenyi(self._ranks.mean(axis=1), worth, family.pairs), approximate=True)
        elif main.test == "mcnemar":
            assert self.evaluation.sample is not None
            hits = one_test_set.hits_by_unit(self._assessments, self.evaluation.sample)
            rows.append(family.omnibus_row(blocks.cochran_q(hits)))
        return rows

    def differences(self) -> list[Difference]:
        """Every pair that is asked about, the leader's first."""
        if not self.evaluation.design.traits.has_splits:  # single scores, which are compared only across data sets
            return []
        tested: Mapping[tuple[str, str], Difference] = {}
        if self.is_tested:
            found = differences_of(self.family, self._adjusted, self.claims, self._measured(), self.question)
            tested = {(difference.a, difference.b): difference for difference in found}
        everyone = Family(self.order, self.baseline, self.question.alpha)
        return [
            tested.get((a, b)) or Difference(a, b, self.values[a] - self.values[b], nan, nan, nan, "untested", 0, 0, 0)
            for a, b in (everyone.named[pair] for pair in everyone.asked)
        ]

    @property
    def baseline(self) -> str | None:
        """The study's, unless it cannot take part."""
        if self.is_tested:
            return self.family.baseline
        return self.question.baseline if self.question.baseline in self.order else None

    def _measured(self) -> Measured:
        (main, spread), value, pairs = self._main_test, self._value, self.family.pairs
        measure, alpha, sample = self.question.measure, self.question.alpha, self.evaluation.sample
        error, margin = spread.error, t_margin(spread.error, spread.df, alpha)
        if sample is not None and measure.is_bounded and measure.needs in ("labels", "scores"):
            # Classifiers that agree on every row so far may still differ on this share of rows.
            unseen = np.where(main.p < alpha, 0, wilson(0, sample.rows, alpha)[1])
            error, margin = np.maximum(error, unseen / -ndtri(alpha / 2)), np.maximum(margin, unseen)
        low, high = value - margin, value + margin
        if spread.draws is not None:
            lower, upper = np.nanquantile(spread.draws, [alpha / 2, 1 - alpha / 2], axis=1)
            low, high = np.minimum(low, lower), np.maximum(high, upper)
        span = measure.bounds[1] - measure.bounds[0]

        if self.has_splits:
            df, tallies = self.evaluation.design.splits - 1.0, tally(pairs.differences(self._scores), measure.sign)
        else:
            df, tallies = spread.df, one_test_set.row_tallies(self._assessments, pairs)
        equivalence = equivalence_of(self.question)
        regions = np.full((len(value), 3), nan) if isnan(equivalence) else t_posterior(value, error, df, equivalence)
        return Measured(value, np.maximum(low, -span), np.minimum(high, span), regions, tallies)


def against_majority(evaluation: Evaluation, classifier: str, question: Question) -> Contest | None:
    """The classifier, as RIVAL, against MAJORITY: on the question's measure or, if that does not apply, on accuracy."""
    if evaluation.majority is None:
        return None
    both = replace(evaluation, assessments={RIVAL: evaluation.assessments[classifier], MAJORITY: evaluation.majority})
    for measure in (question.measure, MEASURES["accuracy"]):
        contest = Contest(both, Question(measure, question.alpha))
        if measure.needs != "overlap" and len(contest.order) == 2:
            return contest
    return None

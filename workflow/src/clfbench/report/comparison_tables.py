"""Tables of differences and tests."""

from math import isnan

from clfbench.comparison.registry import TESTS
from clfbench.comparison.result import Comparison, Outcome
from clfbench.formatting import capitalised, interval, number
from clfbench.report.model import Table, Value
from clfbench.report.values import plain, probability
from clfbench.verdicts.wording import difference_decimals

MOST_ROWS = 70  # beyond this, only the pairs of the leader or baseline; the CSV tables hold all

OUTCOMES: dict[Outcome, str] = {
    "better": "A is better",
    "worse": "A is worse",
    "equivalent": "practically equivalent",
    "no_evidence": "no evidence of a difference",
    "too_little_data": "too little data to tell",
    "untested": "not tested",
}


def _focus(comparison: Comparison) -> str:
    return comparison.question.baseline or comparison.order[0]


def differences_table(comparison: Comparison, place: str) -> Table | None:
    differences, question = comparison.differences, comparison.question
    if not differences or comparison.deciding_test is None:
        return None
    caption = (
        f"{question.measure.title} of A minus B, with its {100 - 100 * question.alpha:g}% interval (not adjusted "
        f"for the number of pairs). p is from the {TESTS[comparison.deciding_test].label}, with Holm’s adjustment."
    )
    if len(differences) > MOST_ROWS // 4:
        differences = [it for it in differences if _focus(comparison) in (it.a, it.b)]
        caption += " tables/differences.csv holds every pair."
    has_equivalence = any(not isnan(it.p_equivalent) for it in differences)
    if has_equivalence:
        caption += f" P(equal) is the probability that the two differ by less than {comparison.equivalence:g}."
    decimals = difference_decimals(comparison.differences)
    rows: list[list[str | Value]] = [
        [
            question.label(it.a),
            question.label(it.b),
            Value(number(it.value, decimals, signed=True), it.value, interval(it.low, it.high, decimals)),
            probability(it.p_adjusted),
            *[plain(it.p_equivalent, 2)] * has_equivalence,
            OUTCOMES[it.outcome],
        ]
        for it in differences
    ]
    header = ["A", "B", "Difference", "p", *["P(equal)"] * has_equivalence, "Finding"]
    return Table(f"{place}/differences", "Differences", caption, header, rows)


def tests_table(comparison: Comparison, place: str) -> Table | None:
    tests, label = comparison.tests, comparison.question.label
    caption = "The tests marked “decides” give the verdict. The others are for comparison with published work."
    if len(tests) > MOST_ROWS:
        tests = [it for it in tests if not it.a or _focus(comparison) in (it.a, it.b)]
        caption += " tables/tests.csv holds every pair."
    rows: list[list[str | Value]] = [
        [
            capitalised(TESTS[it.test].label),
            f"{label(it.a)} – {label(it.b)}" if it.a else "all",
            plain(it.statistic, 2),
            it.df,
            probability(it.p_value),
            probability(it.p_adjusted)._replace(standing="best" if it.significant else ""),
            "decides" if it.decides else "approximate" if it.approximate else "",
        ]
        for it in tests
    ]
    caption += f" An adjusted p is bold where the test finds a difference at α = {comparison.question.alpha:g}."
    header = ["Test", "Classifiers", "Statistic", "df", "p", "Adjusted p", "Role"]
    return Table(f"{place}/tests", "All tests", caption, header, rows) if rows else None

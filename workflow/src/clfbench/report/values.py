"""Estimates as table cells, with digits to match their uncertainty."""

from collections.abc import Iterable, Mapping
from math import floor, isfinite, isnan, log10, nan

from clfbench.comparison.result import Comparison
from clfbench.evaluation.result import Estimate
from clfbench.formatting import decimals_for, interval, number, p_value
from clfbench.measures import Measure
from clfbench.report.model import Value


def marks_explained(comparison: Comparison) -> str:
    """For a caption. Only the study's measure is marked, since its tests are the ones that the report lists."""
    if comparison.deciding_test is None:
        return "The best value is bold; no test applies."
    measure = comparison.question.measure.label
    text = f"The best value is bold. For {measure}, † marks those that a test against the best could not tell from it."
    return text if comparison.baseline is None else f"{text} Only pairs with the baseline were tested."


def plain(value: float, decimals: int = 3, signed: bool = False) -> Value:
    return Value(number(value, decimals, signed), value)


def count(value: int) -> Value:
    return Value(f"{value:,}", value)


def probability(p: float) -> Value:
    return Value(p_value(p), p)


def three_digits(values: Iterable[float]) -> int:
    """Decimals for values that have no interval, such as times and sizes."""
    sizes = sorted(abs(value) for value in values if isfinite(value) and value)
    return min(6, max(0, 2 - floor(log10(sizes[len(sizes) // 2])))) if sizes else 0


def decimals_of(measure: Measure, estimates: Iterable[Estimate]) -> int:
    estimates = list(estimates)
    default = 3 if measure.is_bounded else three_digits(it.value for it in estimates)
    if measure.needs == "fits":
        return default
    decimals = decimals_for(*(it.high - it.low for it in estimates), default=default)
    if not measure.is_bounded:
        return decimals
    # An imperfect score must not print as a perfect one.
    return max(decimals, 3 if any(round(it.value, 2) == 1 != it.value for it in estimates) else 2)


def estimate_values(
    measure: Measure, estimates: Mapping[str, Estimate], comparison: Comparison, intervals: bool = True
) -> dict[str, Value]:
    """By classifier."""
    decimals = decimals_of(measure, estimates.values())
    differ = len({it.value for it in estimates.values() if not isnan(it.value)}) > 1
    best = comparison.best.get(measure.name, []) if differ else []
    not_worse = comparison.not_worse if measure.name == comparison.question.measure.name else []
    return {
        name: Value(
            number(it.value, decimals),
            it.value,
            interval(it.low, it.high, decimals) if intervals and not isnan(it.value) else "",
            "best" if name in best else "not_worse" if name in not_worse else "",
        )
        for name, it in estimates.items()
    }


NO_VALUE = plain(nan)

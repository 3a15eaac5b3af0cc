"""One data set under one validation, as the tables take it."""

from dataclasses import dataclass
from functools import cached_property
from math import isnan

from clfbench.comparison.result import Comparison
from clfbench.evaluation.result import Estimate, Evaluation
from clfbench.measures import Measure
from clfbench.report.model import Table, Value
from clfbench.report.values import estimate_values, marks_explained
from clfbench.results.results import Results


@dataclass(frozen=True)
class View:
    results: Results
    dataset: str
    name: str

    @property
    def evaluation(self) -> Evaluation:
        return self.results.evaluations[self.dataset][self.name]

    @property
    def comparison(self) -> Comparison:
        return self.results.comparisons[self.dataset][self.name]

    @cached_property
    def classifiers(self) -> dict[str, str]:
        """Their labels, best first."""
        names = dict.fromkeys([*self.comparison.order, *self.evaluation.assessments])
        return {name: self.results.question.label(name) for name in names}

    def estimates(self, measure: str) -> dict[str, Estimate]:
        return {name: self.evaluation.assessments[name].estimates[measure] for name in self.classifiers}

    @cached_property
    def values(self) -> dict[str, dict[str, Value]]:
        """By measure, then classifier; only measures that some classifier has."""
        values = {}
        for name, measure in self.results.measures.items():
            estimates = self.estimates(name)
            if not all(isnan(it.value) for it in estimates.values()):
                values[name] = estimate_values(measure, estimates, self.comparison, measure.needs != "fits")
        return values

    def table(self, name: str, title: str, caption: str, header: list[str], rows: list[list[str | Value]]) -> Table:
        return Table(f"{self.dataset}/{self.name}/{name}", title, caption, header, rows)

    def by_classifier(self, name: str, title: str, caption: str, measures: list[str]) -> Table:
        shown = [measure for measure in dict.fromkeys(measures) if measure in self.values]
        header = ["Classifier", *(heading(self.results.measures[measure]) for measure in shown)]
        rows: list[list[str | Value]] = [
            [label, *(self.values[measure][classifier] for measure in shown)]
            for classifier, label in self.classifiers.items()
        ]
        return self.table(name, title, caption, header, rows)

    @property
    def how_to_read(self) -> str:
        has_intervals = any(value.detail for values in self.values.values() for value in values.values())
        parts = [f"Under {self.evaluation.design.description}{', with 95% intervals' if has_intervals else ''}."]
        if len(self.classifiers) > 1:
            parts.append(marks_explained(self.comparison))
        if problem := self.evaluation.problem:
            parts.append(
                "Measures of one class against the rest are macro averages."
                if problem.positive is None
                else f"The positive class is {problem.classes[problem.positive]}."
            )
        return " ".join(parts)


def heading(measure: Measure) -> str:
    unit = {"fit_seconds": " (s)", "predict_seconds": " (s)", "model_bytes": " (bytes)"}.get(measure.name, "")
    return measure.title + unit

"""What the report concludes from one comparison, for each measure that a reader can choose."""

from collections.abc import Collection, Iterable, Mapping

from clfbench.comparison.result import Comparison
from clfbench.formatting import counted, listing
from clfbench.measures import Measure
from clfbench.report.model import Text, Value
from clfbench.report.notices import prose
from clfbench.report.values import standings_against
from clfbench.report.view import View
from clfbench.results.results import Results
from clfbench.verdicts.wording import MOST_NAMES


def caveats(comparison: Comparison) -> list[str]:
    """The sentences that say why the comparison's test applies, and what limits its claims."""
    return list(map(prose, [comparison.verdict.why, *comparison.verdict.cautions]))


def notes_on_splits(view: View) -> list[str]:
    """The notes on a view's splits, which hold for every measure."""
    return list(map(prose, view.evaluation.notes))


def note(sentences: Iterable[str], said: Collection[str] = ()) -> Text:
    """The sentences as one note, without those that were `said` before."""
    return Text(" ".join(sentence for sentence in sentences if sentence not in said), "note")


def headline(comparison: Comparison, measure: Measure, values: Mapping[str, Value]) -> str:
    """The opening sentence for a measure: the verdict for the study's own, or else the table's marks in words.

    Across data sets, `values` are the means.
    """
    question = comparison.question
    if measure.name == question.measure.name:
        return comparison.verdict.headline
    best, label = comparison.best[measure.name], measure.label
    if not best:
        return f"No data set has a value of {label} for every classifier, so there is no comparison across data sets."

    def named(classifiers: list[str]) -> str:
        return listing([question.label(name) for name in classifiers], MOST_NAMES)

    if comparison.overall:
        label = f"mean {measure.ranked.label} over {counted(comparison.overall[measure.name].in_means, 'data set')}"
    if len(values) == 1:
        return f"The {label} of {named(best)} is {values[best[0]].text}."
    lead = f"{named(best)} {'has' if len(best) == 1 else 'share'} the best {label} ({values[best[0]].text})"
    standings = standings_against(comparison.baseline, comparison, measure.name)
    if not standings:
        return f"{lead}, but this is an estimate only: no test applies."

    clauses = []
    for claim, word in ((1, "better"), (-1, "worse")):
        if names := [name for name, it in standings.items() if it.claim == claim]:
            clauses.append(f"{named(names)} {'is' if len(names) == 1 else 'are'} significantly {word}")
    if names := [name for name, it in standings.items() if not it.claim]:
        clauses.append(f"there is no evidence of a difference for {named(names)}")
    reference = "it" if len(best) == 1 else named(best[:1])
    if comparison.baseline is not None:
        reference = f"the baseline, {named([comparison.baseline])}"
    return f"{lead}. Compared with {reference}, {'; '.join(clauses)}."


def not_the_verdict(results: Results, view: str, measure: str) -> str:
    """A reminder of what the verdict rests on, for a reader who has chosen another validation or measure."""
    own = results.question.measure
    if (view, measure) == (results.views[0], own.name):
        return ""
    text = (
        f"This is {results.measures[measure].label} under {results.comparisons[results.scope][view].design.description}"
        f". The study’s own verdict rests on {own.label} under {results.headline.design.description}."
    )
    return f"{text} The tests are not adjusted for looking at several measures or validations."

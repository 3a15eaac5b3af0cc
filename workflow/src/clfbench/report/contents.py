"""What the report says, and in which order. A new section gets a line in `build_report`, or in `datasets.py`."""

from collections.abc import Callable

from clfbench.formatting import counted
from clfbench.report import background, comparison_tables, measure_tables
from clfbench.report.audit import audit_section
from clfbench.report.datasets import dataset_sections, for_own_measure
from clfbench.report.experiments import experiment_sections
from clfbench.report.judgement import caveats, headline, not_the_verdict, note, notes_on_splits
from clfbench.report.main_table import MainTable
from clfbench.report.methods.text import methods_section
from clfbench.report.model import Block, Bullets, Report, Section, Switch, Text, present, section
from clfbench.report.notices import fit_warnings, prose, warnings_of
from clfbench.report.placing import Drawn, figures_at
from clfbench.report.view import View, Views, views_of
from clfbench.results.results import Results
from clfbench.study.schema import ACROSS

FIRST_WARNINGS = 3  # from training, on the first page
MOST_WARNINGS = 60
TOO_FEW = "Fewer than two data sets have results under the chosen validation."


def build_report(results: Results, drawn: Drawn) -> Report:
    views = views_of(results)
    defined = {name for each in views.values() for view in each.values() for name in view.values}
    measures = [name for name in dict.fromkeys([results.question.measure.name, *results.measures]) if name in defined]

    sections = [
        *(_of_several(results, drawn, views) if results.scope == ACROSS else [_of_one(results, drawn, views)]),
        audit_section(results, drawn),
        *dataset_sections(results, drawn, views),
        methods_section(results),
        background.glossary(results, defined),
        background.provenance(results),
    ]

    on = counted(len(views), "data set") if len(views) > 1 else results.dataset_labels[results.scope]
    return Report(
        results.title,
        f"{counted(len(results.question.labels), 'classifier')} on {on}",
        [it for it in sections if it.blocks],
        {
            "dataset": {it.dataset: it.title for it in sections if it.dataset is not None},
            "validation": {view: results.view_labels[view] for view in results.views},
            "measure": {name: results.measures[name].title for name in measures},
        },
    )


def _by_choice(measures_of: dict[str, list[str]], blocks: Callable[[str, str], list[Block]], says_so: bool) -> Switch:
    """A switch over the `blocks` of each validation and measure. With `says_so`, a choice that has none gets a note."""
    absent = "No classifier has a value for the chosen measure under the chosen validation." if says_so else ""
    options: dict[str, list[Block]] = {
        view: [Switch("measure", {measure: present(blocks(view, measure)) for measure in measures}, absent)]
        for view, measures in measures_of.items()
    }
    return Switch("validation", options, TOO_FEW if says_so else "")


def _verdict(
    results: Results,
    measures_of: dict[str, list[str]],
    lead: Callable[[str, str], str],
    evidence: Callable[[str, str], list[Block]],
    *closing: Block | None,
) -> Section:
    """The first page or screen: the headline, what went wrong, one table, one figure and the caveats."""

    def opening(view: str, measure: str) -> list[Block]:
        return [Text(lead(view, measure), "lead"), Text(not_the_verdict(results, view, measure), "note")]

    warned = fit_warnings(results, prose)
    return section(
        "Verdict",
        _by_choice(measures_of, opening, says_so=True),
        *(Text(text, "warning") for text in warnings_of(results, prose)),
        _by_choice(measures_of, evidence, says_so=False),
        *closing,
        *(Text(text, "note") for text in warned[:FIRST_WARNINGS]),
        section("Further warnings from training", Bullets(warned[FIRST_WARNINGS:MOST_WARNINGS]), where="appendix"),
    )


def _measures_in(results: Results, views: list[View]) -> list[str]:
    """The measures that have a value in these views. The study's own comes first, even if it has none."""
    defined = (name for name in results.measures if any(name in view.values for view in views))
    return list(dict.fromkeys([results.question.measure.name, *defined]))


def _of_one(results: Results, drawn: Drawn, all_views: Views) -> Section:
    views = all_views[results.scope]

    def lead(view: str, measure: str) -> str:
        return headline(views[view].comparison, results.measures[measure], views[view].values.get(measure, {}))

    def evidence(view: str, measure: str) -> list[Block]:
        return [measure_tables.table_of_choice(views[view], measure)]

    figure = for_own_measure(results, figures_at(drawn, results.scope, "", "overview"))
    notes = {
        name: present([for_own_measure(results, note(caveats(view.comparison))), note(notes_on_splits(view))])
        for name, view in views.items()
    }
    measures_of = {name: _measures_in(results, [view]) for name, view in views.items()}
    return _verdict(results, measures_of, lead, evidence, figure, Switch("validation", notes))


def _of_several(results: Results, drawn: Drawn, views: Views) -> list[Section]:
    comparisons, own = results.comparisons[ACROSS], results.question.measure.name
    under = {name: [each[name] for each in views.values() if name in each] for name in comparisons}
    measures_of = {name: _measures_in(results, each) for name, each in under.items()}
    main = {
        (view, measure): MainTable(results, under[view], results.measures[measure])
        for view, measures in measures_of.items()
        for measure in measures
    }

    def lead(view: str, measure: str) -> str:
        return headline(comparisons[view], results.measures[measure], main[view, measure].means)

    def evidence(view: str, measure: str) -> list[Block]:
        if measure != own:
            return [main[view, measure].table()]
        notes = note(caveats(comparisons[view]))
        return [figures_at(drawn, ACROSS, view, "tests", "lead"), main[view, measure].table(), notes]

    first, *others = comparisons
    briefs = [
        section(
            results.view_labels[view],
            Text(lead(view, own)),
            main[view, own].table(),
            note(caveats(comparisons[view]), said=caveats(comparisons[first])),
        )
        for view in others
    ]
    across = section(
        "Across data sets",
        Switch("validation", {view: _across_under(results, drawn, view) for view in comparisons}, TOO_FEW),
        section("", section("Other validation methods", *briefs), where="print"),
    )
    return [_verdict(results, measures_of, lead, evidence), across]


def _across_under(results: Results, drawn: Drawn, view: str) -> list[Block]:
    """What the comparison across data sets shows under one validation, beyond the first page."""
    comparison, place = results.comparisons[ACROSS][view], (ACROSS, view)
    of_own_measure = for_own_measure(
        results,
        comparison_tables.differences_table(comparison, place),
        figures_at(drawn, ACROSS, view, "tests", "main"),
        *experiment_sections(results, drawn, ACROSS, view),
        section(
            "Further figures and all tests",
            comparison_tables.tests_table(comparison, place),
            figures_at(drawn, ACROSS, view, "tests", "appendix"),
            where="appendix",
        ),
        subject="The differences between pairs are",
    )
    return present([of_own_measure])

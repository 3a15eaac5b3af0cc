"""What the report says, and in which order."""

from collections import Counter
from collections.abc import Iterable, Sequence

from clfbench.comparison.result import Comparison
from clfbench.figures.catalogue import ReportSection
from clfbench.formatting import capitalised, counted, listing
from clfbench.report import background, comparison_tables, measure_tables
from clfbench.report.audit import audit_section
from clfbench.report.methods import methods_section
from clfbench.report.model import Block, Bullets, Report, Section, Switch, Text
from clfbench.report.placing import Drawn, figures_at
from clfbench.report.view import View
from clfbench.results.results import Results
from clfbench.study.schema import ACROSS

MOST_FINDINGS = 6  # on the first screen
MOST_HEADLINE_CELLS = 400


def build_report(results: Results, drawn: Drawn) -> Report:
    views = {name: {view: View(results, name, view) for view in each} for name, each in results.evaluations.items()}
    defined = {name for each in views.values() for view in each.values() for name in view.values}
    measures = [name for name in dict.fromkeys([results.question.measure.name, *results.measures]) if name in defined]

    sections = [_verdict(results), _headline(results, drawn, views)]
    if ACROSS in results.comparisons:
        sections.append(_across(results, drawn, views, measures))
    if results.audits:
        sections.append(audit_section(results, drawn))
    # A table of scores made elsewhere says nothing more about each data set.
    described = [
        name for name, each in results.evaluations.items() if next(iter(each.values())).design.traits.has_splits
    ]
    sections += [_dataset(results, drawn, name, views[name], measures) for name in described]
    sections += [methods_section(results), background.glossary(results, defined), background.provenance(results)]

    classifiers = results.study.classifiers if results.study else results.headline.estimates
    on = counted(len(views), "data set") if len(views) > 1 else results.dataset_labels[results.scope]
    return Report(
        results.title,
        f"{counted(len(classifiers), 'classifier')} on {on}, under {results.headline.design.description}",
        [section for section in sections if section.blocks],
        {
            "dataset": {name: results.dataset_labels[name] for name in described},
            "validation": {view: results.view_labels[view] for view in results.views},
            "measure": {name: results.measures[name].title for name in measures},
        },
    )


def _present(blocks: Iterable[Block | None]) -> list[Block]:
    """Without those that turned out empty."""
    contents = ("blocks", "figures", "items", "options", "rows", "text")
    return [block for block in blocks if block and any(getattr(block, name, None) for name in contents)]


def _section(title: str, *blocks: Block | None) -> Section:
    return Section(title, _present(blocks))


def _appendix(title: str, *blocks: Block | None) -> Section:
    return Section(title, _present(blocks), "appendix")


def _on_screen(title: str, *blocks: Block | None) -> Section:
    return Section(title, _present(blocks), "screen")


def _judgement(comparison: Comparison, is_lead: bool = False) -> list[Block]:
    verdict = comparison.verdict
    return _present(
        [
            Text(verdict.headline, "lead" if is_lead else "plain"),
            Bullets(verdict.findings[:MOST_FINDINGS]) if is_lead else None,
            Text(" ".join([verdict.why, *verdict.cautions]), "plain" if is_lead else "note"),
        ]
    )


def warnings_of(results: Results) -> list[str]:
    """What went wrong, or makes the results suspect."""
    prefix = {name: f"{label}: " if len(results.facts) > 1 else "" for name, label in results.dataset_labels.items()}
    return results.failures + [prefix[name] + text for name, facts in results.facts.items() for text in facts.warnings]


def fit_warnings(results: Results) -> list[str]:
    counts: Counter[tuple[str, str]] = Counter()
    for (*_, classifier), fits in results.fits.items():
        counts.update({(classifier, message): times for message, times in fits.warnings.items()})
    return [
        f"{results.question.label(classifier)} warned in {counted(times, 'fit')}: {message}"
        for (classifier, message), times in counts.most_common()
    ]


def _verdict(results: Results) -> Section:
    lead, *reasons = _judgement(results.headline, is_lead=True)
    problems = [Text(text, "warning") for text in warnings_of(results)]
    warned = fit_warnings(results)
    further = _appendix("Further warnings from training", Bullets(warned[3:60]))
    rest = _appendix("Further findings", Bullets(results.headline.verdict.findings[MOST_FINDINGS:]))
    return _section("Verdict", lead, *problems, *reasons, *(Text(text, "note") for text in warned[:3]), rest, further)


def _headline(results: Results, drawn: Drawn, views: dict[str, dict[str, View]]) -> Section:
    first, scope = results.views[0], results.scope
    if scope != ACROSS:
        table = measure_tables.headline_table(views[scope][first])
        return _section("Results at a glance", table, figures_at(drawn, scope, "", "overview"))
    under_first = [each[first] for each in views.values()]
    table = measure_tables.across_table(results, under_first, results.headline, results.question.measure.name)
    shown = table if len(views) * len(table.header) <= MOST_HEADLINE_CELLS else _appendix("Each data set", table)
    return _section("Results at a glance", figures_at(drawn, ACROSS, first, None, "lead"), shown)


def _validations(options: dict[str, list[Block]], briefs: Sequence[Block]) -> list[Block | None]:
    """Print shows the first validation in full, and of the others what `briefs` holds."""
    return [Switch("validation", options), Section("Other validation methods", list(briefs), "print")]


def _across(results: Results, drawn: Drawn, views: dict[str, dict[str, View]], measures: list[str]) -> Section:
    options: dict[str, list[Block]] = {}
    briefs: list[Block] = []
    for name, comparison in results.comparisons[ACROSS].items():
        is_first, place = name == results.views[0], f"{ACROSS}/{name}"
        under = [each[name] for each in views.values() if name in each]
        tables: dict[str, list[Block]] = {
            measure: [measure_tables.across_table(results, under, comparison, measure)]
            for measure in measures
            if any(measure in view.values for view in under)
        }
        differences = comparison_tables.differences_table(comparison, place)
        options[name] = _present(
            [
                *([] if is_first else _judgement(comparison)),
                Switch("measure", tables) if results.study else None,
                differences,
                None if is_first else figures_at(drawn, ACROSS, name, None, "lead"),
                figures_at(drawn, ACROSS, name, None, "main"),
                _appendix("Further figures", figures_at(drawn, ACROSS, name, None, "appendix")),
                _appendix("All tests", comparison_tables.tests_table(comparison, place)),
            ]
        )
        if not is_first:
            main = tables.get(results.question.measure.name, [])
            briefs.append(_section(results.view_labels[name], *_judgement(comparison), *main, differences))
    return _section("Across data sets", *_validations(options, briefs))


def _dataset(results: Results, drawn: Drawn, name: str, views: dict[str, View], measures: list[str]) -> Section:
    first, *others = views.values()
    is_alone = results.scope == name
    briefs = [
        _section(
            results.view_labels[view.name],
            *_judgement(view.comparison),
            Text(" ".join(view.evaluation.notes), "note"),
            measure_tables.headline_table(view),
            measure_tables.bootstrap_table(view),
            comparison_tables.differences_table(view.comparison, f"{name}/{view.name}"),
        )
        for view in others
    ]
    options = {key: _view(view, drawn, measures, is_verdict=is_alone and view is first) for key, view in views.items()}
    blocks = [
        *(background.data_facts(results.facts[name], first.evaluation.problem) if name in results.facts else []),
        None if is_alone else figures_at(drawn, name, "", "overview"),
        *_validations(options, briefs),
    ]
    return Section(results.dataset_labels[name], _present(blocks), dataset=name)


def _view(view: View, drawn: Drawn, measures: list[str], is_verdict: bool) -> list[Block]:
    def figures(section: ReportSection) -> list[Block]:
        further = figures_at(drawn, view.dataset, view.name, section, "appendix")
        return [
            figures_at(drawn, view.dataset, view.name, section, "lead", "main"),
            _appendix(capitalised(listing([figure.name.replace("_", " ") for figure in further.figures])), further),
        ]

    place = f"{view.dataset}/{view.name}"
    rankings: dict[str, list[Block]] = {
        name: [measure_tables.ranking_table(view, name)] for name in measures if name in view.values
    }
    has_predictions = view.evaluation.problem is not None
    return _present(
        [
            *([] if is_verdict else _judgement(view.comparison)),
            Text(" ".join(view.evaluation.notes), "note"),
            _section(
                "Measures",
                None if is_verdict else measure_tables.headline_table(view),
                Switch("measure", rankings) if has_predictions else None,
                measure_tables.bootstrap_table(view),
                measure_tables.operating_point_table(view),
                _appendix(
                    "All measures", measure_tables.all_measures_table(view), Bullets(measure_tables.remarks(view))
                )
                if has_predictions
                else None,
                _on_screen("Measures by class", measure_tables.per_class_table(view)),
            ),
            _section("Curves", *figures("curves")),
            _section("Confusion matrices", *figures("confusion")),
            _section(
                "Tests",
                comparison_tables.differences_table(view.comparison, place),
                *figures("tests"),
                _appendix("All tests", comparison_tables.tests_table(view.comparison, place)),
            ),
            _section("Costs", measure_tables.cost_table(view), *figures("costs")),
            _section("Tuning", measure_tables.tuning_table(view)),
        ]
    )

"""The `Results` of a study, read from its results folder piece by piece as they are asked for."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TypeVar, cast

from clfbench.data.dataset import Facts
from clfbench.evaluation.audit import Audit
from clfbench.evaluation.audit_scores import score_audit
from clfbench.evaluation.result import Evaluation
from clfbench.files import read_json
from clfbench.imports import importing_from
from clfbench.measures.of_study import measures_of
from clfbench.measures.problem import Problem
from clfbench.results import paths
from clfbench.results.cache import read_cached
from clfbench.results.lazy import LazyMapping
from clfbench.results.of_study import compare_on, evaluate_validation, question_of, view_labels
from clfbench.results.results import Results
from clfbench.splitting.splits import Splits
from clfbench.study.audit import AUDIT
from clfbench.study.schema import Study
from clfbench.training.predictions import Cell, Fits

Content = TypeVar("Content")


def problem_of(study: Study, dataset: str, facts: Facts) -> Problem:
    return Problem.of(study.datasets[dataset], facts.classes, facts.development_counts)


def open_results(
    study: Study,
    folder: Path,
    study_folder: Path,
    locate: Callable[[Path], Path] | None = None,
    cache: Iterable[Path] | None = None,
) -> Results:
    """The study's results in `folder`. What no step has cached is computed from the stored predictions.

    By default, files are read from the folder as it is. Otherwise `locate` finds a file by its path within the folder,
    and `cache` lists the cached files that may be used.
    """
    find = locate or folder.joinpath
    cached_in = None if cache is None else {file.parent: file for file in cache}

    def cached(step: str, names: tuple[str, ...], compute: Callable[[], Content]) -> Content:
        place = paths.cache_of(step, *names)
        if cached_in is None:
            files = sorted((folder / place).glob("*.pickle"))
        else:
            files = [find(cached_in[place])] if place in cached_in else []
        if files:
            return cast(Content, read_cached(files[0]))
        with importing_from(study_folder):  # for the user's own measures
            return compute()

    def read_facts(dataset: str) -> Facts:
        return Facts.load(find(paths.fill(paths.FACTS, dataset=dataset)))

    def read_ids(dataset: str) -> list[str]:
        file = paths.fill(paths.IDS, dataset=dataset)
        return list(read_json(find(file))) if (folder / file).is_file() else []

    def read_splits(names: tuple[str, str]) -> Splits:
        return Splits.load(find(paths.fill(paths.SPLITS, dataset=names[0], validation=names[1])))

    def cell_file(pattern: str, dataset: str, validation: str, classifier: str) -> Path:
        return find(paths.fill(pattern, dataset=dataset, validation=validation, classifier=classifier))

    def read_cells(names: tuple[str, str]) -> Mapping[str, Cell]:
        def read_cell(classifier: str) -> Cell:
            predictions, seen, fits = (cell_file(pattern, *names, classifier) for pattern in paths.CELL)
            return Cell.load(predictions, seen, fits, results.facts[names[0]].classes)

        return LazyMapping(study.classifiers_under(names[1]), read_cell)

    def evaluation(dataset: str, validation: str) -> dict[str, Evaluation]:
        return cached("evaluate", (dataset, validation), lambda: evaluate_validation(results, dataset, validation))

    def evaluations(dataset: str) -> dict[str, Evaluation]:
        by_validation = (evaluation(dataset, validation) for validation in study.validations_of(dataset))
        return {view: each for views in by_validation for view, each in views.items()}

    pairs = [(dataset, validation) for dataset in study.datasets for validation in study.methods_of(dataset)]
    scored_cells = [cell for cell in study.cells() if not cell.validation.endswith(AUDIT)]
    results = Results(
        title=study.title,
        question=question_of(study),
        measures=measures_of(study),
        dataset_labels=study.labels("datasets"),
        view_labels=view_labels(study),
        evaluations=LazyMapping(study.datasets, evaluations),
        comparisons=LazyMapping(
            study.compared, lambda name: cached("compare", (name,), lambda: compare_on(results, name))
        ),
        folder=folder,
        study=study,
        study_folder=study_folder,
        facts=LazyMapping(study.datasets, read_facts),
        problems=LazyMapping(study.datasets, lambda name: problem_of(study, name, results.facts[name])),
        ids=LazyMapping([name for name, entry in study.datasets.items() if entry.id], read_ids),
        splits=LazyMapping(pairs, read_splits),
        cells=LazyMapping(pairs, read_cells),
        fits=LazyMapping(scored_cells, lambda cell: Fits.load(cell_file(paths.FITS, *cell))),
        audits=LazyMapping(
            study.datasets if study.audit else (),
            lambda name: cached("score_audit", (name,), lambda: audit_of(results, name)),
        ),
    )
    return results


def audit_of(results: Results, dataset: str) -> Audit:
    assert results.study is not None and results.study.audit is not None
    entry = results.study.audit
    splits = {name: results.splits[dataset, name] for name in entry.validations()}
    cells = {name: results.cells[dataset, name] for name in entry.validations()}
    return score_audit(entry, splits, cells, results.problems[dataset], results.question.measure)

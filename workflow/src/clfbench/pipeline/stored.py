"""A job's view of what earlier jobs stored."""

import pickle
from itertools import product
from pathlib import Path

from clfbench.data.dataset import Dataset, Facts
from clfbench.evaluation.result import Evaluation
from clfbench.measures.of_study import measures_of
from clfbench.measures.problem import Problem
from clfbench.pipeline.job import Job
from clfbench.results import paths
from clfbench.results.lazy import LazyMapping
from clfbench.results.of_study import question_of, view_labels
from clfbench.results.results import Results
from clfbench.splitting.splits import Splits
from clfbench.study.audit import AuditEntry
from clfbench.study.classifiers import ClassifierEntry
from clfbench.training.predictions import Cell, Fits, failed, gather
from clfbench.training.tuning import Objective


def dataset_files(job: Job) -> tuple[Path, Path, Path]:
    return job.path(paths.FEATURES), job.path(paths.ROWS), job.path(paths.FACTS)


def cell_files(job: Job, **names: str) -> tuple[Path, Path, Path]:
    return job.path(paths.PREDICTIONS, **names), job.path(paths.SEEN, **names), job.path(paths.FITS, **names)


def dataset(job: Job) -> Dataset:
    return Dataset.load(*dataset_files(job))


def splits(job: Job) -> Splits:
    return Splits.load(job.path(paths.SPLITS))


def cells(job: Job, classes: list[str]) -> dict[str, Cell]:
    return {name: Cell.load(*cell_files(job, classifier=name), classes) for name in job.study.classifiers}


def save_cell(job: Job, cell: Cell) -> None:
    made_on = splits(job)
    cell.save(*cell_files(job), made_on.classes, made_on.labels)


def save_fits(job: Job, shares: list[bytes] | str) -> None:
    """`shares` are pickled lists of fits, or else the reason why there are none."""
    if isinstance(shares, str):
        save_cell(job, failed(shares))
    else:
        save_cell(job, gather([fit for share in shares for fit in pickle.loads(share)], job.fingerprint))


def audit_entry(job: Job) -> AuditEntry:
    assert job.study.audit, "only a study with an audit has its jobs"
    return job.study.audit


def save_trials(job: Job, shares: list[bytes]) -> None:
    """`shares` are pickled lists with an item for each of a worker's samples."""
    job.store(sorted((item for share in shares for item in pickle.loads(share)), key=lambda item: item.number))


def problem(job: Job, dataset: str) -> Problem:
    facts = Facts.load(job.path(paths.FACTS, dataset=dataset))
    return Problem.of(job.study.datasets[dataset], facts.classes, facts.class_counts)


def objective(job: Job, entry: ClassifierEntry) -> Objective:
    return Objective(measures_of(job.study)[entry.search.metric], problem(job, job.names["dataset"]))


def evaluations(job: Job, dataset: str) -> dict[str, Evaluation]:
    """By view."""
    stored = (job.load(paths.EVALUATIONS, dataset=dataset, validation=name) for name in job.study.validation)
    return {view: evaluation for views in stored for view, evaluation in views.items()}


def results(job: Job) -> Results:
    study = job.study
    pairs = list(product(study.datasets, study.validation))
    facts = LazyMapping(study.datasets, lambda name: Facts.load(job.path(paths.FACTS, dataset=name)))

    def cells_of(pair: tuple[str, str]) -> dict[str, Cell]:
        names = {"dataset": pair[0], "validation": pair[1]}
        classes = facts[pair[0]].classes
        return {name: Cell.load(*cell_files(job, classifier=name, **names), classes) for name in study.classifiers}

    return Results(
        title=study.title,
        question=question_of(study),
        measures=measures_of(study),
        dataset_labels=study.labels("datasets"),
        view_labels=view_labels(study),
        evaluations=LazyMapping(study.datasets, lambda name: evaluations(job, name)),
        comparisons=LazyMapping(study.compared, lambda name: job.load(paths.COMPARISONS, dataset=name)),
        folder=Path(paths.RESULTS),
        study=study,
        facts=facts,
        problems=LazyMapping(study.datasets, lambda name: problem(job, name)),
        splits=LazyMapping(pairs, lambda it: Splits.load(job.path(paths.SPLITS, dataset=it[0], validation=it[1]))),
        cells=LazyMapping(pairs, cells_of),
        fits=LazyMapping(
            product(study.datasets, study.validation, study.classifiers),
            lambda it: Fits.load(job.path(paths.FITS, dataset=it[0], validation=it[1], classifier=it[2])),
        ),
        audits=LazyMapping(
            study.datasets if study.audited else (), lambda it: job.load(paths.AUDIT_SCORES, dataset=it)
        ),
    )

"""A job's view of what earlier jobs stored."""

import pickle
from collections import defaultdict
from dataclasses import replace
from itertools import product
from pathlib import Path

from clfbench.comparison.result import Question
from clfbench.data.dataset import Dataset, Facts
from clfbench.evaluation.result import Evaluation
from clfbench.figures.catalogue import Look
from clfbench.files import read_json
from clfbench.measures.of_study import measures_of
from clfbench.measures.problem import Problem
from clfbench.pipeline.job import Job
from clfbench.results import paths
from clfbench.results.results import Results, view_labels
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


def look(job: Job) -> Look:
    return Look(job.study.report, Path(), job.study.labels("classifiers"))


def evaluations(job: Job, dataset: str) -> dict[str, Evaluation]:
    """By view."""
    stored = (job.load(paths.EVALUATIONS, dataset=dataset, validation=name) for name in job.study.validation)
    return {view: evaluation for views in stored for view, evaluation in views.items()}


def question(job: Job) -> Question:
    study = job.study
    measure = measures_of(study)[study.metric]
    return Question(measure, study.alpha, study.baseline, study.equivalence, study.labels("classifiers"))


def findings(job: Job) -> Results:
    """The numbers, which are all that the tables need."""
    study = job.study
    return Results(
        title=study.title,
        measures=measures_of(study),
        dataset_labels=study.labels("datasets"),
        view_labels=view_labels(study),
        evaluations={name: evaluations(job, name) for name in study.datasets},
        comparisons={name: job.load(paths.COMPARISONS, dataset=name) for name in study.compared},
        study=study,
    )


def full_findings(job: Job) -> Results:
    study, charts, points = job.study, defaultdict(list), {}
    for name in study.compared:
        for view, chart in job.load(paths.COMPARISON_CHARTS, dataset=name).charts:
            charts[name, view].append(chart)
    for name, validation in product(study.datasets, study.validation):
        drawn = job.load(paths.PREDICTION_CHARTS, dataset=name, validation=validation)
        charts[name, validation] += [chart for _, chart in drawn.charts]
        points[name, validation] = drawn.operating_points
    return replace(
        findings(job),
        charts=dict(charts),
        operating_points=points,
        audit=job.load(paths.AUDIT_SECTION) if study.audited else None,
        facts={name: Facts.load(job.path(paths.FACTS, dataset=name)) for name in study.datasets},
        fits={
            (name, validation, classifier): Fits.load(
                job.path(paths.FITS, dataset=name, validation=validation, classifier=classifier)
            )
            for name, validation, classifier in product(study.datasets, study.validation, study.classifiers)
        },
        manifest=read_json(Path(paths.MANIFEST)),
    )

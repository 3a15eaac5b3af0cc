"""Refuse a study's mistakes before any training."""

from pathlib import Path

from clfbench.errors import naming
from clfbench.figures.writing import check_figures
from clfbench.imports import load_object
from clfbench.measures.of_study import measures_of
from clfbench.pipeline import stored
from clfbench.pipeline.job import Job
from clfbench.tracking.to_mlflow import check_installed
from clfbench.training.estimators import check_classifier


def entries(job: Job, classifiers: list[str]) -> None:
    """What needs no data, and so comes before any job."""
    check_figures(job.study, Path())
    if job.study.mlflow:
        check_installed()
    for name, measure in job.study.measures.items():
        with naming(f"measures.{name}"):
            load_object(measure.function)
    for name in classifiers:
        if job.study.classifiers[name].class_path:
            with naming(f"classifiers.{name}"):
                check_classifier(job.study.classifiers[name])


def main(job: Job) -> None:
    measure = measures_of(job.study)[job.study.metric]
    for name in job.study.datasets:
        with naming(f"datasets.{name}"):
            measure.check_applies(stored.problem(job, name))
    job.store(None)

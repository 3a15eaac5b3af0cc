"""Refuse a classifier entry's mistakes before any training."""

from clfbench.pipeline.job import Job
from clfbench.training.estimators import check_classifier


def main(job: Job) -> None:
    check_classifier(job.study.classifiers[job.names["classifier"]])
    job.finish()

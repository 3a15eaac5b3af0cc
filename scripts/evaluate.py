"""Score all classifiers on one data set under one validation."""

from clfbench.pipeline import stored
from clfbench.pipeline.job import Job
from clfbench.results.of_study import evaluate_validation


def main(job: Job) -> None:
    job.store(evaluate_validation(stored.results(job), job.names["dataset"], job.names["validation"]))

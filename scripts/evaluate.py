"""Score all classifiers on one data set under one validation."""

from clfbench.pipeline.job import Job
from clfbench.results.cache import write_cached
from clfbench.results.of_study import evaluate_validation


def main(job: Job) -> None:
    write_cached(job.outputs["evaluations"], evaluate_validation(job.results(), **job.names))
    job.finish()

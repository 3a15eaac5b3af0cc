"""Compare the classifiers across the data sets, under each validation."""

from clfbench.pipeline import stored
from clfbench.pipeline.job import Job
from clfbench.results.of_study import compare_on


def main(job: Job) -> None:
    job.store(compare_on(stored.results(job), job.names["dataset"]))

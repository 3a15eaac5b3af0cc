"""Compare the classifiers on one data set, or across all, under each validation."""

from clfbench.pipeline.job import Job
from clfbench.results.cache import write_cached
from clfbench.results.of_study import compare_on


def main(job: Job) -> None:
    write_cached(job.outputs["comparisons"], compare_on(job.results(), **job.names))
    job.finish()

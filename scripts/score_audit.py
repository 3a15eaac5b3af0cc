"""Score the audit's predictions on one data set."""

from clfbench.pipeline.job import Job
from clfbench.results.cache import write_cached
from clfbench.results.opening import audit_of


def main(job: Job) -> None:
    write_cached(job.outputs["audit"], audit_of(job.results(), **job.names))
    job.finish()

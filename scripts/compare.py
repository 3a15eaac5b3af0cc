"""Compare the classifiers on one data set, under each validation."""

from clfbench.comparison.compare import compare_within
from clfbench.measures.of_study import measures_of
from clfbench.pipeline import stored
from clfbench.pipeline.job import Job


def main(job: Job) -> None:
    evaluations, question = stored.evaluations(job, job.names["dataset"]), stored.question(job)
    job.store({view: compare_within(each, question, measures_of(job.study)) for view, each in evaluations.items()})

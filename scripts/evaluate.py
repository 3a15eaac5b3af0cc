"""Score all classifiers on one data set under one validation."""

from clfbench.evaluation.evaluate import evaluate
from clfbench.evaluation.transductive import transductive_view
from clfbench.measures.of_study import measures_of
from clfbench.pipeline import stored
from clfbench.pipeline.job import Job
from clfbench.study.schema import TRANSDUCTIVE


def main(job: Job) -> None:
    splits, name = stored.splits(job), job.names["validation"]
    views = {name: (splits, stored.cells(job, splits.classes))}
    if all(len(split.hidden) for split in splits.splits):
        views[name + TRANSDUCTIVE] = transductive_view(*views[name])
    problem, study = stored.problem(job, job.names["dataset"]), job.study
    job.store({view: evaluate(*scored, problem, measures_of(study), study.seed) for view, scored in views.items()})

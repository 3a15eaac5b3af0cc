"""Compare the classifiers across the data sets, under each validation."""

from clfbench.comparison.compare import compare_across
from clfbench.pipeline import stored
from clfbench.pipeline.job import Job
from clfbench.results import paths
from clfbench.results.results import view_labels


def main(job: Job) -> None:
    labels, question = job.study.labels("datasets"), stored.question(job)
    evaluations = {name: stored.evaluations(job, name) for name in labels}
    within = {name: job.load(paths.COMPARISONS, dataset=name) for name in labels}
    across = {}
    for view in view_labels(job.study):
        if len(names := [name for name in labels if view in within[name]]) > 1:
            scored = {name: evaluations[name][view] for name in names}
            across[view] = compare_across(scored, {name: within[name][view] for name in names}, question, labels)
    job.store(across)

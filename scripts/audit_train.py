"""Fit one classifier on the audit's samples of one data set. Each worker takes every n-th sample."""

from clfbench.files import file_name
from clfbench.pipeline import stored
from clfbench.pipeline.job import Job
from clfbench.results import paths
from clfbench.training.audit import Trained, train_trial

main = stored.save_trials


def share(job: Job, worker: int, workers: int) -> list[Trained]:
    study, dataset = job.study, stored.dataset(job)
    [entry] = [entry for name, entry in study.classifiers.items() if file_name(name) == job.outputs[0].stem]
    objective = stored.objective(job, entry)
    return [train_trial(dataset, trial, entry, objective) for trial in job.load(paths.AUDIT_TRIALS)[worker::workers]]

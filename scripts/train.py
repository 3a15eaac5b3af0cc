"""Fit one classifier on one data set's splits. Each worker, in each of the cell's jobs, takes every n-th split."""

import signal

from clfbench.pipeline import stored
from clfbench.pipeline.job import Job
from clfbench.training.predictions import Fit
from clfbench.training.train import fit_numbers, fit_splits


def share(job: Job, worker: int, workers: int, job_number: int | None) -> list[Fit]:
    entry, splits = job.study.classifiers[job.names["classifier"]], stored.splits(job)
    everything = fit_numbers(splits)
    numbers = (everything if job_number is None else everything[job_number :: entry.jobs])[worker::workers]
    objective = stored.objective(job, entry)
    dataset = stored.dataset(job)
    # The alarm ends this process even inside compiled code. Each share gets its part of the time.
    signal.setitimer(signal.ITIMER_REAL, (entry.timeout or 0) * len(numbers) / len(everything))
    try:
        return list(fit_splits(dataset, splits, entry, job.study.seed, numbers, objective))
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def main(job: Job, shares: list[bytes] | str) -> None:
    stored.save_fits(job, shares)


def keep(job: Job, shares: list[bytes] | str) -> None:
    """For `gather`, when the cell has several jobs."""
    job.store(shares)

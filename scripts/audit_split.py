"""Draw the audit's samples of one data set, and split each by every method."""

from clfbench.pipeline import stored
from clfbench.pipeline.job import Job
from clfbench.splitting.audit import Trial, draw_trials

main = stored.save_trials


def share(job: Job, worker: int, workers: int) -> list[Trial]:
    entry = stored.audit_entry(job)
    return draw_trials(stored.dataset(job), entry, job.study.seed, range(worker, entry.samples, workers))

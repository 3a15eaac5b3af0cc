"""The figures of one job, drawn in shares."""

import pickle

from clfbench.figures.writing import Written
from clfbench.pipeline.job import Job


def store(job: Job, shares: list[bytes]) -> None:
    whole = Written()
    for share in shares:
        whole.add(pickle.loads(share))
    job.wrote(whole.files)
    job.store(whole)

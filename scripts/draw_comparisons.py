"""Draw the figures of one data set's comparisons, or of those across data sets."""

from clfbench.figures.writing import Written, places_from_comparisons, write_figures
from clfbench.pipeline import drawn, stored
from clfbench.pipeline.job import Job

main = drawn.store


def share(job: Job, worker: int, workers: int) -> Written:
    results = stored.results(job)
    return write_figures(results, places_from_comparisons(results, job.names["dataset"])[worker::workers])

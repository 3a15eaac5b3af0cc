"""Draw the figures that come straight from predictions."""

from clfbench.figures.writing import Written, places_from_predictions, write_figures
from clfbench.pipeline import drawn, stored
from clfbench.pipeline.job import Job

main = drawn.store


def share(job: Job, worker: int, workers: int) -> Written:
    results = stored.results(job)
    return write_figures(
        results, places_from_predictions(results, job.names["dataset"], job.names["validation"])[worker::workers]
    )

"""Draw the figures of one data set's comparisons, or of those across data sets."""

from clfbench.pipeline import drawn, stored
from clfbench.pipeline.job import Job
from clfbench.report.drawings import comparison_drawings
from clfbench.results import paths
from clfbench.results.results import view_labels

main = drawn.store


def share(job: Job, worker: int, workers: int) -> drawn.Drawn:
    name = job.names["dataset"]
    evaluations = stored.evaluations(job, name) if name in job.study.datasets else {}
    drawings = comparison_drawings(job.load(paths.COMPARISONS), evaluations, view_labels(job.study), stored.look(job))
    return drawn.draw(job, drawings[worker::workers])

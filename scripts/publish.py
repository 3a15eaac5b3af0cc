"""Copy one data set's facts, and one validation's splits and predictions, from the store to the results."""

from clfbench.pipeline.job import Job
from clfbench.pipeline.publishing import publish_cell, publish_file
from clfbench.results import paths
from clfbench.results.store import Receipt, dataset_files
from clfbench.splitting.splits import Splits


def main(job: Job) -> None:
    files = [
        publish_file(dataset_files(job.input("data"))[-1], job.results_folder / paths.fill(paths.FACTS, **job.names)),
        publish_file(job.input("splits"), job.results_folder / paths.fill(paths.SPLITS, **job.names)),
    ]
    splits, watched = Splits.load(job.input("splits")), Receipt.load(job.input("data")).watched
    for classifier, names in job.params["cells"].items():
        receipts = [Receipt.load(job.study_folder / name) for name in names]
        files += publish_cell(job, classifier, receipts, splits)
        watched += [each for receipt in receipts for each in receipt.watched]
    job.finish(files, watched)

"""Take in predictions that another program made on the study's splits."""

from clfbench.pipeline.job import Job
from clfbench.results import store
from clfbench.results.batches import split_digest, write_batch
from clfbench.splitting.splits import Splits
from clfbench.training.outside import read_predictions


def main(job: Job) -> None:
    entry, splits = job.study.classifiers[job.names["classifier"]], Splits.load(job.input("splits"))
    fits = read_predictions(entry.predictions_file(job.names["dataset"], job.names["validation"]), splits).by_split()
    series = store.Store(job.store_folder).path(store.SERIES, job.outputs["receipt"].stem)
    job.finish([write_batch(series, fits, {split_digest(splits, fit.split): 0 for fit in fits}, [])])

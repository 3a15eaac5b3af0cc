"""Take in predictions that another program made on the study's splits, or an existing score in the data."""

from clfbench.data.dataset import Dataset
from clfbench.pipeline.job import Job
from clfbench.results import store
from clfbench.results.batches import split_digest, write_batch
from clfbench.results.opening import problem_of
from clfbench.splitting.splits import Splits
from clfbench.training.columns import fits_of_column
from clfbench.training.outside import read_predictions


def main(job: Job) -> None:
    entry, splits = job.study.classifiers[job.names["classifier"]], Splits.load(job.input("splits"))
    if entry.column:
        dataset = Dataset.load(*store.dataset_files(job.input("data")))
        fits = list(fits_of_column(entry, dataset, splits, problem_of(job.study, job.names["dataset"], dataset.facts)))
    else:
        file = entry.predictions_file(job.names["dataset"], job.names["validation"])
        fits = read_predictions(file, splits).by_split()
    series = store.Store(job.store_folder).path(store.SERIES, job.outputs["receipt"].stem)
    job.finish([write_batch(series, fits, {split_digest(splits, fit.split): 0 for fit in fits}, [])])

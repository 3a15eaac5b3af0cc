"""Split one data set for one validation."""

from clfbench.data.dataset import Dataset
from clfbench.pipeline.job import Job
from clfbench.results.store import dataset_files
from clfbench.splitting.audit import split_samples
from clfbench.splitting.make import split_dataset
from clfbench.study.audit import Audited


def main(job: Job) -> None:
    dataset, seed = Dataset.load(*dataset_files(job.input("data"))), job.study.seed
    method = job.study.methods_of(job.names["dataset"])[job.names["validation"]]
    splits = (
        split_samples(dataset, method, seed) if isinstance(method, Audited) else split_dataset(dataset, method, seed)
    )
    splits.save(job.outputs["splits"])

"""Fetch, read and check one data set."""

from clfbench.data.load import load_dataset
from clfbench.pipeline.job import Job
from clfbench.results import paths
from clfbench.results.store import dataset_files


def main(job: Job) -> None:
    entry, files = job.study.datasets[job.names["dataset"]], dataset_files(job.outputs["receipt"])
    load_dataset(entry, job.study_folder, job.results_folder / paths.DOWNLOADS).save(*files)
    job.finish(files)

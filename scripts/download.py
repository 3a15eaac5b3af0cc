"""Fetch, read and check one data set."""

from pathlib import Path

from clfbench.data.load import load_dataset
from clfbench.pipeline import stored
from clfbench.pipeline.job import Job
from clfbench.results import paths


def main(job: Job) -> None:
    entry = job.study.datasets[job.names["dataset"]]
    load_dataset(entry, Path(), Path(paths.DOWNLOADS)).save(*stored.dataset_files(job))

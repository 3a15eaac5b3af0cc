"""Fetch, read and check one data set."""

from dataclasses import replace

from clfbench.data.load import load_dataset
from clfbench.pipeline.job import Job
from clfbench.pipeline.watching import watching_readers
from clfbench.privacy.local_paths import without_paths
from clfbench.results import paths
from clfbench.results.store import dataset_files


def main(job: Job) -> None:
    entry, files = job.study.datasets[job.names["dataset"]], dataset_files(job.outputs["receipt"])
    with watching_readers():
        dataset = load_dataset(entry, job.study_folder, job.results_folder / paths.DOWNLOADS, job.study.score_columns)
    source = without_paths(dataset.facts.source, job.study_folder, entry.files.values())
    replace(dataset, facts=replace(dataset.facts, source=source)).save(*files)
    job.finish(files)

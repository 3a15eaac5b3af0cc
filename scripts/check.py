"""Refuse the study's other mistakes before any training, and count the fits ahead."""

from pathlib import Path

from clfbench.data.dataset import Dataset, Facts
from clfbench.errors import naming
from clfbench.figures.writing import check_figures
from clfbench.files import write_csv
from clfbench.imports import load_object
from clfbench.measures.of_study import measures_of
from clfbench.pipeline.job import Job
from clfbench.results import paths
from clfbench.results.opening import problem_of
from clfbench.results.store import dataset_files
from clfbench.splitting.splits import Splits
from clfbench.study.schema import Study
from clfbench.tracking.to_mlflow import check_entry
from clfbench.training.columns import check_against_data
from clfbench.training.outside import SPLIT_COLUMNS, split_rows
from clfbench.training.predictions import fit_numbers


def main(job: Job) -> None:
    study = job.study
    remarks = check_figures(study, job.study_folder)
    if study.mlflow:
        check_entry(study.mlflow)
    for name, measure in study.measures.items():
        with naming(f"measures.{name}"):
            load_object(measure.function)
    for index, name in enumerate(study.datasets):
        facts = Facts.load(dataset_files(job.inputs["data"][index])[-1]) if study.train else job.results().facts[name]
        with naming(f"datasets.{name}"):
            measures_of(study)[study.metric].check_applies(problem_of(study, name, facts))
        if study.train:
            _check_classifiers(study, name, job.inputs["data"][index])

    fits = {}
    pairs = [(dataset, validation) for dataset in study.datasets for validation in study.methods_of(dataset)]
    for (dataset, validation), path in zip(pairs, job.inputs["splits"], strict=study.train):
        splits = Splits.load(path)
        fits[path.stem] = len(fit_numbers(splits))
        exported = job.results_folder / paths.fill(paths.SPLITS_CSV, dataset=dataset, validation=validation)
        if exported.exists():  # no rule asks for it in a run, so it would go stale
            write_csv(exported, SPLIT_COLUMNS, split_rows(splits))
    job.finish(remarks=remarks, fits=fits)


def _check_classifiers(study: Study, name: str, data: Path) -> None:
    entries = {key: entry for key, entry in study.classifiers.items() if entry.asks_of_data}
    if not entries:
        return
    dataset = Dataset.load(*dataset_files(data))
    for classifier, entry in entries.items():
        with naming(f"datasets.{name}, classifiers.{classifier}"):
            check_against_data(entry, dataset, problem_of(study, name, dataset.facts))

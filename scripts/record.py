"""Keep a record of this run, and then log it to MLflow."""

from pathlib import Path

from clfbench.files import read_json
from clfbench.pipeline import stored
from clfbench.pipeline.job import Job
from clfbench.results import paths
from clfbench.tracking.inputs import describe
from clfbench.tracking.outcome import outcome
from clfbench.tracking.record import keep
from clfbench.tracking.to_mlflow import log_run


def main(job: Job) -> None:
    study, manifest = job.study, read_json(Path(paths.MANIFEST))
    if not study.train:  # the stored manifest stays that of the run that trained
        trained = {key: manifest[key] for key in ("created", "packages", "modules", "files", "git", "machine")}
        data = {name: manifest["data"][name] for name in study.datasets}
        manifest = describe(study, Path.cwd(), data) | {"trained": trained}
    comparisons = {name: job.load(paths.COMPARISONS, dataset=name) for name in study.compared}
    is_incomplete = read_json(Path(paths.SUMMARY))["is_incomplete"]
    record = keep(Path(), manifest, outcome(study, comparisons, job.started, is_incomplete))
    if study.mlflow:
        log_run(study.mlflow, study, record, {name: stored.evaluations(job, name) for name in study.datasets})
    job.store(record.number)

"""Score the audit's predictions on one data set. Each worker takes every n-th classifier."""

import pickle
from statistics import fmean

from clfbench.evaluation.audit import Audit
from clfbench.evaluation.audit_scores import Scored, readings_of, score_trials
from clfbench.measures.of_study import measures_of
from clfbench.pipeline import stored
from clfbench.pipeline.job import Job
from clfbench.results import paths


def share(job: Job, worker: int, workers: int) -> dict[str, Scored]:
    study, entry, trials = job.study, stored.audit_entry(job), job.load(paths.AUDIT_TRIALS)
    problem, measure = stored.problem(job, job.names["dataset"]), measures_of(study)[study.metric]
    return {
        name: score_trials(trials, job.load(paths.AUDIT_TRAINED, audited=name), entry, problem, measure)
        for name in study.audited[worker::workers]
    }


def main(job: Job, shares: list[bytes]) -> None:
    scored = {name: each for share in shares for name, each in pickle.loads(share).items()}
    trials = job.load(paths.AUDIT_TRIALS)
    job.store(
        Audit(
            readings_of(stored.audit_entry(job)),
            {name: scored[name] for name in job.study.audited},
            rows=fmean(trial.size for trial in trials),
            remaining_rows=fmean(len(trial.rows) - trial.size for trial in trials),
        )
    )

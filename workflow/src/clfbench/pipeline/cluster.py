"""Training jobs that run on other machines: the plan that they work from, and their retries."""

import os
import pickle
import re
import shutil
import subprocess
import sys
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path
from typing import Any

from clfbench.files import write
from clfbench.pipeline.plan import Plan
from clfbench.pipeline.session import Session
from clfbench.results import paths, store

# In the environment of a run's jobs.
PLAN_VARIABLE, TOKEN_VARIABLE = "CLFBENCH_PLAN", "CLFBENCH_RUN"


def store_plan(plan: Plan) -> None:
    path = plan.results / paths.PLAN
    os.environ.update({PLAN_VARIABLE: str(path), TOKEN_VARIABLE: plan.token})
    write(plan.folder / path, pickle.dumps(plan))


def stored_plan() -> Plan:
    """A job works from the plan of the run that submitted it, even if the study file has changed since."""
    with suppress(FileNotFoundError):
        plan: Plan = pickle.loads(Path(os.environ[PLAN_VARIABLE]).read_bytes())
        if os.environ[TOKEN_VARIABLE] == plan.token:
            return plan
    print("This job belongs to a run that has ended, so it writes nothing.", file=sys.stderr)
    os._exit(1)  # an orderly exit would let Snakemake touch a newer run's files


def cancel_earlier_jobs(results: Path) -> None:
    """Those that a run submitted to Slurm before it was stopped or killed. What they have fitted is kept."""
    name = results / paths.SLURM_JOB_NAME
    if name.exists() and shutil.which("scancel"):
        with suppress(subprocess.SubprocessError):  # the next run tries again
            subprocess.run(["scancel", "--name", name.read_text()], check=True, capture_output=True, timeout=30)
            name.unlink()


class Submissions:
    """Follows the jobs that an executor submits. Snakemake retries a failed one, and after that would end the run."""

    def __init__(self, executor: Any, session: Session) -> None:
        self._executor, self._session = executor, session
        self._doublings: Counter[str] = Counter()
        self._causes: defaultdict[str, list[str]] = defaultdict(list)
        self._report_error, executor.report_job_error = executor.report_job_error, self._on_error
        self._job_name = getattr(executor, "run_uuid", None)  # only Slurm's executor has one
        if self._job_name:
            write(session.results / paths.SLURM_JOB_NAME, self._job_name)

    def growth(self, key: str) -> int:
        return 1 << self._doublings[key]

    def cancel(self) -> None:
        (self._session.results / paths.PLAN).unlink(missing_ok=True)
        if self._job_name:
            cancel_earlier_jobs(self._session.results)
        else:
            self._executor.cancel_jobs(list(self._executor.active_jobs))

    def _on_error(self, submitted: Any, msg: str | None = None, **details: object) -> None:
        job, plan = submitted.job, self._session.plan
        if self._job_name:  # Slurm's executor looks less and less often until a job succeeds
            self._executor.next_seconds_between_status_checks = 5
        if not job.is_group():
            key = job.wildcards.key
            # A request that the cluster refused outright was probably too large.
            self._doublings[key] = max(0, self._doublings[key] + (1 if submitted.external_jobid else -1))
            self._causes[key].append(_cause(msg or ""))
            if job.attempt > job.restart_times:
                cause = f"its cluster job was lost on every attempt ({'; '.join(dict.fromkeys(self._causes[key]))})"
                self._session.failure_of(plan.tasks[key], cause).save(plan.store.path(store.CELL, key))
                self._executor.print_job_error(submitted, msg, **details)
                self._executor.report_job_success(submitted)
                return
        self._report_error(submitted, msg, **details)


def _cause(message: str) -> str:
    """Slurm's own words, out of its executor's long message."""
    if found := re.search(r"(?:status is:|error message was) '(?:sbatch: error: )?([^'\n]+)", message):
        advice = {"TIMEOUT": ": raise `runtime`", "OUT_OF_MEMORY": ": raise `mem_mb`"}
        return found[1] + advice.get(found[1], "")
    return message.strip().partition("\n")[0][:100] or "failed"

"""Training jobs that run on other machines: their retries, and the fence around those that outlive their run."""

import os
import pickle
import re
import shutil
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from clfbench.files import write
from clfbench.pipeline.plan import Plan
from clfbench.results import paths

TOKEN = "CLFBENCH_RUN"  # in the environment of a run's jobs


def store_plan(plan: Plan) -> None:
    os.environ[TOKEN] = plan.token
    write(Path(paths.PLAN), pickle.dumps(plan.without_credentials()))


def stored_plan(study_folder: Path) -> Plan:
    """A job works from the plan of the run that submitted it, even if the study file has changed since."""
    with suppress(FileNotFoundError):
        plan: Plan = pickle.loads((study_folder / paths.PLAN).read_bytes())
        if os.environ.get(TOKEN) == plan.token:
            return plan
    print("This job belongs to a run that has ended, so it writes nothing.", file=sys.stderr)
    os._exit(1)  # an orderly exit would let Snakemake touch a newer run's files


def disown_jobs() -> None:
    """Jobs submitted so far can no longer write results. Slurm's are cancelled too, to free their nodes."""
    name = Path(paths.SLURM_JOB_NAME)
    if name.exists():
        Path(paths.PLAN).unlink(missing_ok=True)
        if shutil.which("scancel"):
            with suppress(subprocess.SubprocessError):  # the next run tries again
                subprocess.run(["scancel", "--name", name.read_text()], check=True, capture_output=True, timeout=30)
                name.unlink()


class Submissions:
    """Follows the jobs that an executor submits. Snakemake retries a failed one, and after that would end the run."""

    def __init__(self, executor: Any, give_up: Callable[[Any, str], bool]) -> None:
        """`give_up(job, reason)` writes the outputs of a failed cell, and says whether it could."""
        self._executor, self._give_up = executor, give_up
        self._doublings: Counter[frozenset[object]] = Counter()
        self._causes: defaultdict[frozenset[object], list[str]] = defaultdict(list)
        self._report_error, executor.report_job_error = executor.report_job_error, self._on_error
        self._job_name = getattr(executor, "run_uuid", None)  # only Slurm's executor has one
        if self._job_name:
            write(Path(paths.SLURM_JOB_NAME), self._job_name)

    def growth(self, wildcards: Any) -> int:
        """What a job's memory and run time are multiplied by on its next attempt."""
        return 1 << self._doublings[frozenset(wildcards.items())]

    def cancel(self) -> None:
        if self._job_name:
            disown_jobs()
        else:
            Path(paths.PLAN).unlink(missing_ok=True)
            self._executor.cancel_jobs(list(self._executor.active_jobs))

    def _on_error(self, submitted: Any, msg: str | None = None, **details: object) -> None:
        job = submitted.job
        if self._job_name:  # Slurm's executor looks less and less often until a job succeeds
            self._executor.next_seconds_between_status_checks = 5
        if not job.is_group():
            key = frozenset(job.wildcards.items())
            # A request that the cluster refused outright was probably too large.
            self._doublings[key] = max(0, self._doublings[key] + (1 if submitted.external_jobid else -1))
            self._causes[key].append(_cause(msg or ""))
            if job.attempt > job.restart_times:
                causes = "; ".join(dict.fromkeys(self._causes[key]))
                if self._give_up(job, f"its cluster job was lost on every attempt ({causes}); see {job.log[0]}"):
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

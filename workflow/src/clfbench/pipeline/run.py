"""One run of the workflow: what the Snakefile opens, and what its rules hand their jobs to."""

import os
import re
import shutil
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from pebble import ProcessExpired

from clfbench.errors import UserError, naming
from clfbench.files import file_name, read_json, write
from clfbench.formatting import fitted, report_paths
from clfbench.pipeline import cluster, workers
from clfbench.pipeline.job import NO_ROOM, Job, StepError, call
from clfbench.pipeline.opening import open_study
from clfbench.pipeline.plan import Plan, cell_name
from clfbench.pipeline.stop import stop_on_signals
from clfbench.pipeline.tidy import tidy
from clfbench.results import paths
from clfbench.results.folder import STUDY_MARKER, claim
from clfbench.tracking.given import check_given

LITTLE_ROOM = 1 << 20  # bytes; a run that fails with less than this left has filled its disk


class Run:
    """`clfbench run` opens one before it starts Snakemake. Under plain `snakemake`, the Snakefile does."""

    opened_by_command: "Run | None" = None

    def __init__(self, plan: Plan, study_file: str = "", is_cluster_job: bool = False) -> None:
        self.plan, self.study, self.study_file = plan, plan.study, study_file
        self.is_cluster_job = is_cluster_job
        self.mistakes: list[str] = []  # the user's
        self.faults: list[str] = []
        self.has_report = False  # the run's targets included the report, so its summary is current
        self.submissions: cluster.Submissions | None = None
        self._is_disk_full = False
        self._lock: IO[str] | None = None
        self._workers: workers.Workers | None = None
        self._starting = threading.Lock()
        self._cores = 1

    @classmethod
    def open(cls, study_file: Path, overrides: dict[str, Any] | None = None) -> "Run":
        plan = Plan(open_study(study_file, overrides), study_file.absolute().parent.resolve())
        with naming(study_file):
            plan.check_inputs()
            if not plan.study.train:
                check_given(plan.study, plan.folder)
        return cls(plan, str(study_file))

    def claim(self) -> None:
        """Take the results folder. From here on the process runs in the study's folder."""
        self._lock = claim(self.plan.folder / paths.RESULTS, STUDY_MARKER)
        os.chdir(self.plan.folder)
        cluster.disown_jobs()  # of a killed run
        tidy(self.study)

    @cached_property
    def _names(self) -> dict[str, dict[str, str]]:
        sections = {
            "dataset": self.study.compared,
            "validation": self.study.validation,
            "classifier": self.study.classifiers,
        }
        return {key: {file_name(name): name for name in names} for key, names in sections.items()}

    def names(self, wildcards: Any) -> dict[str, str]:
        """The user's names behind a job's wildcards."""
        return {key: self._names[key][value] for key, value in wildcards.items() if key in self._names}

    @staticmethod
    def one_of(names: list[str]) -> str:
        """A wildcard constraint."""
        return "|".join(re.escape(file_name(name)) for name in names) or "(?!)"

    def start(self, workflow: Any) -> None:
        """Snakemake has found work to do."""
        scheduler = workflow.scheduler
        if (limiter := scheduler.job_rate_limiter) and limiter.max_jobs >= 100 * limiter.timespan:
            # Snakemake's default. Its timers keep a large run busy, and hold a small one open for a second.
            scheduler.job_rate_limiter = None
        stop_on_signals()  # the scheduler has put in its own handler
        if workflow.local_exec:
            self._cores = workflow.cores
            scheduler.subsample = 4 * self._cores + 8  # each round weighs every ready job, which is quadratic
        else:
            self._cores = workflow.resource_settings.local_cores or 1
            self.plan.retries = workflow.execution_settings.retries
            for rule in workflow.rules:
                if workflow.is_local(rule):
                    rule.restart_times = 0
            self.submissions = cluster.Submissions(scheduler._executor, self._give_up)
            stop_on_signals(self.submissions.cancel)
        cluster.store_plan(self.plan)
        workflow.register_envvars(cluster.TOKEN)

        stale = {cell[2] for cell in self.plan.stale_cells}
        log = Path(paths.LOGS, "check_entries.log")
        write(log, "")
        job = self._job("check", {}, [], [log])
        self._guarded(job, lambda: self.workers.map(call, [(job, "entries", sorted(stale))]))

    @property
    def workers(self) -> workers.Workers:
        with self._starting:
            if self._workers is None:
                workers.warm_up()
                self._workers = workers.Workers(self._cores, self.plan.folder)
            return self._workers

    def close(self) -> None:
        if self._workers:
            self._workers.close()
            self._workers = None
        workers.kill()

    def _job(self, step: str, wildcards: Any, output: Any, log: Any) -> Job:
        names = self.names(wildcards)
        fingerprint = self.plan.cells[cell_name(names)] if "classifier" in names else ""
        return Job(step, self.study, names, list(map(Path, output)), Path(log[0]), fingerprint, self.plan.started)

    def step(self, name: str, wildcards: Any, output: Any, log: Any, *arguments: object, shared: bool = False) -> None:
        """Run `main` of scripts/NAME.py in a worker. If `shared`, first run its `share` in every worker."""
        job = self._job(name, wildcards, output, log)

        def work() -> None:
            shares = [self._in_every_worker(job)] if shared else []
            self.workers.map(call, [(job, "main", *arguments, *shares)])

        self._guarded(job, work)

    def _in_every_worker(self, job: Job, *arguments: object) -> list[bytes]:
        count = self.workers.count
        return self.workers.map(call, [(job, "share", index, count, *arguments) for index in range(count)])

    def train(self, wildcards: Any, output: Any, log: Any, threads: int, attempt: int) -> None:
        """As `step`, but a classifier that raises, crashes or runs too long costs only its own cell."""
        job = self._job("train", wildcards, output, log)
        share = wildcards.get("share")
        if self.is_cluster_job:
            self._cores = threads

        def fit() -> list[bytes] | str:
            """The shares, or why there are none."""
            try:
                return self._in_every_worker(job, share and int(share))
            except StepError as error:
                return f"it raised {error}"
            except UserError as error:
                if self.is_cluster_job:  # which has no other way to tell the user
                    return str(error)
                raise
            except ProcessExpired as error:
                if error.exitcode == -signal.SIGALRM:
                    return f"it passed its timeout of {self.study.classifiers[job.names['classifier']].timeout:g} s"
                if self.is_cluster_job and attempt <= self.plan.retries:
                    raise
                cause = signal.strsignal(-error.exitcode) if error.exitcode < 0 else f"exit status {error.exitcode}"
                return f"it crashed its process ({cause})"

        def work() -> None:
            shares = fit()
            if self.is_cluster_job:
                cluster.stored_plan(self.plan.folder)  # another run may have begun meanwhile
            self._save_fits(job, wildcards, shares)

        self._guarded(job, work)

    def _save_fits(self, job: Job, wildcards: Any, shares: list[bytes] | str) -> None:
        self.workers.map(call, [(job, "main" if wildcards.get("share") is None else "keep", shares)])

    def _give_up(self, lost: Any, reason: str) -> bool:
        """A cell whose job the cluster lost fails like any other, and the study goes on."""
        job = self._job("train", lost.wildcards, lost.output, lost.log)
        with suppress(JobFailed):
            self._guarded(job, lambda: self._save_fits(job, lost.wildcards, reason))
            return True
        return False

    def _guarded(self, job: Job, work: Callable[[], object]) -> None:
        try:
            work()
        except UserError as error:
            sections = {"dataset": "datasets", "validation": "validation", "classifier": "classifiers"}
            place = ", ".join(f"{sections[key]}.{name}" for key, name in job.names.items())
            self.mistakes.append(": ".join(filter(None, [self.study_file, place, str(error)])))
            raise JobFailed(self.mistakes[-1]) from None
        except (StepError, ProcessExpired, OSError) as error:
            self._is_disk_full |= getattr(error, "errno", None) in NO_ROOM
            self.faults.append(f"The step {job.step} failed: {error}. See {self.plan.folder / job.log}")
            raise JobFailed(f"{error}; see {job.log}") from None
        finally:
            if self.is_cluster_job:
                self.close()

    def conclude(self, succeeded: bool) -> int:
        """Print how the run ended, and return its exit status."""
        results = self.plan.folder / paths.RESULTS
        if not succeeded and (self._is_disk_full or shutil.disk_usage(self.plan.folder).free < LITTLE_ROOM):
            print(f"{results}: the disk or quota is full. Free some space; the same command resumes.", file=sys.stderr)
            return 1
        if not succeeded:
            print("\n".join(dict.fromkeys(self.mistakes or self.faults)), file=sys.stderr)
            return 2 if self.mistakes else 1
        if not self.has_report:
            return 0
        summary = read_json(self.plan.folder / paths.SUMMARY)
        print(fitted(summary["text"]))
        print(f"\n{report_paths(results)}")
        return int(summary["is_incomplete"])


class JobFailed(Exception):
    """Fails a Snakemake job whose cause the run has noted."""

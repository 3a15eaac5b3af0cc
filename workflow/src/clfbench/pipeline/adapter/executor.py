"""Makes any of Snakemake's cluster executors submit packs of tasks, through the interface for executor plugins."""

import math
import shlex
import sys
import time
from asyncio import sleep
from collections.abc import AsyncIterator
from dataclasses import replace
from typing import Any, ClassVar
from urllib.parse import quote

from snakemake_interface_executor_plugins.executors.base import SubmittedJobInfo
from snakemake_interface_executor_plugins.executors.remote import RemoteExecutor
from snakemake_interface_executor_plugins.registry import ExecutorPluginRegistry

from clfbench.files import file_name
from clfbench.pipeline.cluster.dispatch import Dispatcher, Request, Submission
from clfbench.pipeline.session import Session

STEP_EVERY = 2.0  # seconds between looks at the jobs' reports, which do not trouble the cluster's controller
LONGEST_LABEL = 100  # bytes; it becomes the name of a folder of logs


def runs_elsewhere(executor: str) -> bool:
    return bool(ExecutorPluginRegistry().get_plugin(executor).common_settings.non_local_exec)


def install(name: str, session: Session, packing: "type[Packing]") -> None:
    """Undocumented: a plugin is replaced in the registry.

    Snakemake finds plugins only as installed packages with names of their own. Under a new name, users' profiles
    (`executor: slurm`) and options (`--slurm-qos`) would not reach it.
    """
    plugins = ExecutorPluginRegistry().plugins
    executor = type("Executor", (packing, plugins[name].executor), {"session": session})
    plugins[name] = replace(plugins[name], executor=executor)


class PackJob:
    """What the executor is given to submit: the job of a pack's first task, under a name that people can read."""

    def __init__(self, job: Any, submission: Submission, label: str) -> None:
        self._job, self.submission, self.wildcards = job, submission, [label]

    def __getattr__(self, name: str) -> Any:
        return getattr(self._job, name)


class Packing(RemoteExecutor):  # type: ignore[misc]
    """Each task stays one job to Snakemake, which counts its attempts. The cluster sees only packs."""

    session: ClassVar[Session]

    def __init__(self, workflow: Any, logger: Any) -> None:
        session = self.session
        self.dispatcher = Dispatcher(
            session.plan, session.progress, session.losses, self, workflow.resource_settings.nodes
        )
        self._jobs: dict[str, Any] = {}
        self._last_poll = time.monotonic()
        super().__init__(workflow, logger)  # last, since it starts the thread that calls `check_active_jobs`

    def run_jobs(self, jobs: list[Any]) -> None:
        self.session.expect_fits()
        for job in jobs:
            self.run_job_pre(job)
            self._jobs[job.wildcards.key] = job
            # Snakemake's default for disk space follows the size of the input, which training never copies.
            rest = tuple(sorted(item for item in job.resources.items() if not item[0].startswith("disk")))
            minutes = job.resources.get("runtime") or math.inf
            self.dispatcher.add(job.wildcards.key, Request(job.threads, minutes, rest))

    def submit(self, submission: Submission) -> None:
        first, *others = submission.keys
        task = self.session.plan.tasks[first]
        label = "_".join(map(file_name, task.cell)).encode()[:LONGEST_LABEL].decode(errors="ignore")
        if task.shares > 1:
            label += f"_{task.share + 1}_of_{task.shares}"
        if others:
            label += f"_and_{len(others)}_more"
        self.run_job(PackJob(self._jobs[first], submission, label))

    def format_job_exec(self, job: PackJob) -> str:
        """In place of a second and a third Snakemake on the node. The path passes through shells, so it is encoded."""
        file = quote(str(job.submission.file), errors="surrogateescape")
        command = f"{shlex.quote(sys.executable)} -P -m clfbench.pipeline.cluster.node {file}"
        parts = [self.get_job_exec_prefix(job), f"{self.get_envvar_declarations()} {command}".strip()]
        return " && ".join(filter(None, [*parts, self.get_job_exec_suffix(job)]))

    async def sleep(self) -> None:
        await sleep(STEP_EVERY)

    async def check_active_jobs(self, active_jobs: list[Any]) -> AsyncIterator[Any]:
        self.dispatcher.step()
        active_jobs = [info for info in active_jobs if info.job.submission in self.dispatcher.submitted]
        if active_jobs and time.monotonic() >= self._last_poll + self.seconds_between_polls:
            active_jobs = await self.poll(active_jobs)
            self._last_poll = time.monotonic()
        for info in active_jobs:
            yield info

    @property
    def seconds_between_polls(self) -> float:
        return float(self.next_seconds_between_status_checks)

    async def poll(self, active_jobs: list[Any]) -> list[Any]:
        """Ask the cluster, report the jobs that have ended, and return the others."""
        return [info async for info in super().check_active_jobs(active_jobs)]

    # The executor reports on packs with these two.

    def report_job_success(self, info: Any) -> None:
        self.dispatcher.ended(info.job.submission, "it ended without a result")

    def report_job_error(self, info: Any, msg: str | None = None, **_: object) -> None:
        cause = (msg or "failed").strip().partition("\n")[0][:200]
        if info.external_jobid is None:
            self.dispatcher.refused(info.job.submission, cause)
        else:
            self.dispatcher.ended(info.job.submission, cause)

    # The dispatcher reports on tasks with these two.

    def task_succeeded(self, key: str) -> None:
        super().report_job_success(SubmittedJobInfo(self._jobs[key]))

    def task_failed(self, key: str, cause: str) -> None:
        super().report_job_error(SubmittedJobInfo(self._jobs[key]), msg=f"{cause}. ")

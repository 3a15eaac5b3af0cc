"""One run of the workflow: what the rules hand their jobs to, and how the run ends."""

import fcntl
import os
import shutil
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from clfbench.errors import UserError, naming
from clfbench.files import file_name, write
from clfbench.formatting import fitted, printable, report_paths
from clfbench.pipeline import keys
from clfbench.pipeline.job import Job, run_script
from clfbench.pipeline.logs import Log
from clfbench.pipeline.plan import Plan, Task
from clfbench.pipeline.pool import Needs, Pool
from clfbench.pipeline.progress import Progress
from clfbench.pipeline.tidy import tidy
from clfbench.pipeline.training import TimedOut, Training
from clfbench.pipeline.worker import NO_ROOM, StepError, Surroundings, WorkerCrashed
from clfbench.results import paths, store
from clfbench.results.folder import STUDY_MARKER, check_owner, claim, note_owner
from clfbench.results.store import Receipt
from clfbench.study.location import OWN_FOLDER

LITTLE_ROOM = 1 << 20  # bytes; a run that fails with less than this left has filled its disk
LONGEST_CAUSE = 800  # characters
SECTIONS = {"dataset": "datasets", "validation": "validation", "classifier": "classifiers"}


class JobFailed(Exception):
    """Fails a Snakemake job whose cause the session has noted."""


class Session:
    def __init__(self, plan: Plan, study_file: Path | None, cores: int) -> None:
        """A job on a cluster's node has no `study_file`: it works from the plan of the run that submitted it."""
        self.plan, self.study, self.study_file = plan, plan.study, study_file
        self.results = plan.folder / plan.results
        self.progress = Progress()
        self.mistakes: list[str] = []  # the user's
        self.faults: list[str] = []
        self._is_disk_full = False
        self._locks = ExitStack()
        self.use_cores(cores)

    def use_cores(self, cores: int) -> None:
        folder = self.plan.folder
        unwatched = (self.results, folder / OWN_FOLDER, folder / self.plan.store.root)
        self._pool, self.progress.cores = Pool(cores, Surroundings(folder, unwatched)), cores

    def claim(self) -> None:
        """Take the results folder and a share in the store. The system frees both however the process ends."""
        assert self.study_file is not None
        plan, study_file = self.plan, self.study_file.absolute()
        with naming(self.study_file):
            check_owner(self.results, study_file)
        self._locks.enter_context(claim(self.results, STUDY_MARKER))
        note_owner(self.results, study_file)
        plan.store.create(plan.folder)
        root = plan.folder / plan.store.root
        fcntl.flock(self._locks.enter_context((root / ".gitignore").open()), fcntl.LOCK_SH)  # against `clean`
        user = os.path.relpath(study_file, root)
        write(root / store.USERS / keys.digest(user), user)
        tidy(plan)

    @cached_property
    def _names(self) -> dict[str, dict[str, str]]:
        study = self.study
        validations = [name for dataset in study.datasets for name in study.methods_of(dataset)]
        known = {"dataset": study.compared, "validation": validations, "classifier": list(study.classifiers)}
        return {kind: {file_name(name): name for name in names} for kind, names in known.items()}

    def wildcard_values(self, kind: str) -> list[str]:
        return list(self._names[kind])

    def names(self, wildcards: Mapping[str, str]) -> dict[str, str]:
        """The user's names of the data set, validation and classifier behind a job's wildcards."""
        return {kind: self._names[kind][value] for kind, value in wildcards.items() if kind in self._names}

    def _job(self, step: str, names: Mapping[str, str], inputs: Any, outputs: Any, params: Mapping[str, Any]) -> Job:
        folder = self.plan.folder
        listed = {name: [files] if isinstance(files, str) else files for name, files in inputs.items()}
        return Job(
            step,
            self.study,
            folder,
            folder / self.plan.store.root,
            dict(names),
            {name: [folder / str(file) for file in files] for name, files in listed.items()},
            {name: folder / str(file) for name, file in outputs.items() if isinstance(file, str)},
            dict(params.items()),
        )

    def run(
        self, step: str, names: Mapping[str, str], inputs: Any, outputs: Any, logs: Any, params: Any = None
    ) -> None:
        """Run scripts/STEP.py in a worker. The last four are the rule's."""
        job, path = self._job(step, names, inputs, outputs, params or {}), self.plan.folder / logs[0]
        needs = Needs(is_isolated=self._runs_own_code(job))
        with self._noting_failure(job, path), Log(path) as log, self._pool.reserved(needs) as worker:
            worker.call(log, run_script, job)

    def _runs_own_code(self, job: Job) -> bool:
        study = self.study
        if job.step == "download":
            return bool(study.datasets[job.names["dataset"]].loader)
        if job.step == "check_classifier":
            return keys.runs_own_code(keys.fitting_settings(study, job.names["classifier"]))
        if job.step in ("check", "report") and getattr(study, "figures", None):
            return True
        return bool(study.measures) and job.step not in ("split", "enter", "publish")

    def train(self, key: str, inputs: Any, outputs: Any, logs: Any, threads: int, attempt: int) -> None:
        """A classifier that raises, crashes or runs too long costs only its own cell.

        On a cluster's node a crash fails the job instead, as long as it can be repeated with more memory.
        """
        plan, task, is_on_node = self.plan, self.plan.tasks[key], self.study_file is None
        may_retry = is_on_node and attempt <= plan.retries
        if is_on_node:
            self.use_cores(threads)
        params = {"classifier_key": plan.classifiers[task.cell.classifier]}
        job = self._job("train", task.cell._asdict(), inputs, outputs, params)
        self._expect_fits()
        path = self.results / self.log_of(task)
        with self._noting_failure(job, path), Log(path, link=plan.folder / logs[0]) as log:
            try:
                self._check_gpus(task)
                receipt = Training(job, task, self._pool, log, self.progress).run(plan.started if plan.refits else 0)
            except (StepError, WorkerCrashed, TimedOut, UserError) as error:
                is_local_mistake = isinstance(error, UserError) and not is_on_node
                if is_local_mistake or (may_retry and isinstance(error, WorkerCrashed)):
                    raise
                openings = {StepError: "it raised {}", WorkerCrashed: "it crashed its process ({})"}
                cause = openings.get(type(error), "{}").format(error)
                log.write(f"The classifier failed: {cause}\n".encode())
                receipt = self.failure_of(task, cause)
            finally:
                self.progress.end(task)
            receipt.save(job.outputs["receipt"])

    def log_of(self, task: Task) -> Path:
        """Within the results. It goes by the cell's names, which the rule's own log cannot."""
        pattern = paths.SHARE_LOG if task.shares > 1 else paths.TRAINING_LOG
        return paths.fill(pattern, **task.cell._asdict(), share=str(task.share))

    def failure_of(self, task: Task, cause: str) -> Receipt:
        return Receipt(error=" ".join(cause.split())[:LONGEST_CAUSE])

    def _check_gpus(self, task: Task) -> None:
        wanted = self.study.classifiers[task.cell.classifier].gpus
        if wanted and wanted > len(self._pool.gpus):
            raise UserError(
                f"`gpus` is {wanted}, but this machine shows {len(self._pool.gpus)}. Check `nvidia-smi` and "
                "CUDA_VISIBLE_DEVICES, or lower `gpus`."
            )

    def _expect_fits(self) -> None:
        """How many fits each task has is known once the data are split."""
        if self.progress.is_expecting:
            return
        counts = self._notes_of("check").get("fits", {})
        expected = {}
        for task in self.plan.tasks.values():
            if self.study.classifiers[task.cell.classifier].class_path:
                fits = counts.get(self.plan.splits[task.cell[:2]].stem, 0)
                expected[task] = len(range(task.share, fits, task.shares))
        self.progress.expect(expected)

    def _notes_of(self, step: str) -> dict[str, Any]:
        receipt = self.plan.folder / self.plan.receipts[step][()]
        return Receipt.load(receipt).notes if receipt.exists() else {}

    @contextmanager
    def _noting_failure(self, job: Job, log: Path) -> Iterator[None]:
        try:
            yield
        except UserError as error:
            entries = {kind: name for kind, name in job.names.items() if name in getattr(self.study, SECTIONS[kind])}
            place = ", ".join(f"{SECTIONS[kind]}.{name}" for kind, name in entries.items())
            self.mistakes.append(": ".join(filter(None, [str(self.study_file or ""), place, str(error)])))
            raise JobFailed(self.mistakes[-1]) from None
        except (StepError, WorkerCrashed, OSError) as error:
            self._is_disk_full |= getattr(error, "errno", None) in NO_ROOM
            self.faults.append(f"The step {job.step} failed: {error}. See {log}")
            raise JobFailed(self.faults[-1]) from None

    def conclude(self, succeeded: bool) -> int:
        """Print how the run ended, and return its exit status."""
        if not succeeded and (self._is_disk_full or shutil.disk_usage(self.plan.folder).free < LITTLE_ROOM):
            message = "the disk or quota is full. Free some space; the same command resumes."
            print(f"{self.results}: {message}", file=sys.stderr)
            return 1
        if not succeeded:
            print("\n".join(dict.fromkeys(self.mistakes or self.faults)), file=sys.stderr)
            return 2 if self.mistakes else 1
        failures = self._failed_tasks()
        if summary := self._notes_of("report"):
            print(fitted("\n\n".join([summary["text"], *self._notes_of("check")["remarks"]])))
        else:
            for task, receipt in failures.items():
                print(printable(f"{'/'.join(task.cell)} failed: {receipt.error}"))
        first_of_each = {task.cell.classifier: self.log_of(task) for task in reversed(failures)}
        for classifier, log in reversed(first_of_each.items()):
            print(printable(f"Log of {classifier}: {self.results / log}"))
        if summary:
            print(f"\n{report_paths(self.results)}")
        return int(bool(failures or summary.get("is_incomplete")))

    def _failed_tasks(self) -> dict[Task, Receipt]:
        files = {
            task: self.plan.folder / self.plan.store.path(store.CELL, key) for key, task in self.plan.tasks.items()
        }
        receipts = {task: Receipt.load(file) for task, file in files.items() if file.exists()}
        return {task: receipt for task, receipt in receipts.items() if receipt.error}

"""Packing tasks into cluster jobs, following those, and deciding what a job's end means for each of its tasks."""

import math
import time
from collections import Counter, defaultdict, deque
from collections.abc import Hashable
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import NamedTuple, Protocol

from clfbench.pipeline.cluster.packs import Pack, Report, open_folder
from clfbench.pipeline.plan import Plan
from clfbench.pipeline.progress import Progress

# A study starts as this many jobs, and as more only where a pack would otherwise be larger than the largest.
FIRST_JOBS, LARGEST_PACK = 20, 20
# Nobody knows beforehand which tasks are cheap. So a pack that takes longer than this, or than half of its job's run
# time, gives back the tasks that it has not begun, and they go into two new packs.
OPEN_SECONDS = 300.0
FIRST_PAUSE, LONGEST_PAUSE = 5.0, 120.0  # seconds between tries, while the queue takes no more jobs

TIMEOUT, OUT_OF_MEMORY, PREEMPTED = "TIMEOUT", "OUT_OF_MEMORY", "PREEMPTED"
ADVICE = {TIMEOUT: ": raise `runtime`", OUT_OF_MEMORY: ": raise `mem_mb`"}


class Request(NamedTuple):
    """What a task asks of the cluster. Tasks with equal requests can share a job, which asks for just the same."""

    cores: int
    minutes: float
    rest: Hashable


@dataclass(eq=False)
class Submission:
    """One cluster job."""

    request: Request
    keys: list[str]  # those of its tasks that are not settled yet
    file: Path
    report: Report = field(default_factory=Report)


class Scheduler(Protocol):
    def submit(self, submission: Submission) -> None: ...
    def task_succeeded(self, key: str) -> None: ...
    def task_failed(self, key: str, cause: str) -> None:
        """It spends one attempt. The task is added again if it has more."""


@dataclass
class Losses:
    """The attempts that tasks have spent."""

    causes: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    doublings: Counter[str] = field(default_factory=Counter)

    def note(self, key: str, cause: str, doublings: int) -> None:
        self.causes[key].append(cause)
        self.doublings[key] = max(0, self.doublings[key] + doublings)

    def growth(self, key: str) -> int:
        """What the task's memory and run time are multiplied by on its next attempt."""
        return 1 << self.doublings[key]

    def explanation(self, key: str) -> str:
        return f"its cluster job was lost on every attempt ({'; '.join(dict.fromkeys(self.causes[key]))})"


class Dispatcher:
    """One thread calls all its methods but `add`."""

    def __init__(self, plan: Plan, progress: Progress, losses: Losses, scheduler: Scheduler, most_jobs: int) -> None:
        self._plan, self._progress, self._losses, self._scheduler = plan, progress, losses, scheduler
        self._most_jobs = most_jobs
        self._folder, self._numbers = open_folder(plan), count(1)
        self._pack_size = min(LARGEST_PACK, math.ceil(len(plan.tasks) / FIRST_JOBS))
        self._arrivals: deque[tuple[str, Request]] = deque()
        self._arrivals_before = 0
        self._waiting: deque[Submission] = deque()
        self.submitted: list[Submission] = []
        self._pause, self._paused_until = 0.0, 0.0

    def add(self, key: str, request: Request) -> None:
        self._arrivals.append((key, request))

    def step(self) -> None:
        """Read the jobs' reports, and submit as many packs as there is room for."""
        for submission in list(self.submitted):
            self._follow(submission)
        if len(self._arrivals) == self._arrivals_before:  # while more are coming, packs would be left half empty
            self._pack([self._arrivals.popleft() for _ in range(self._arrivals_before)])
        self._arrivals_before = len(self._arrivals)
        while self._waiting and len(self.submitted) < self._most_jobs and time.monotonic() >= self._paused_until:
            self._submit(self._waiting.popleft())
        self._progress.cores = sum(each.request.cores for each in self.submitted if each.report.begun) or 1

    def _pack(self, arrivals: list[tuple[str, Request]]) -> None:
        """A pack holds one classifier's tasks as far as it can, and never two shares of one cell."""
        tasks, alike = self._plan.tasks, defaultdict(list)
        for key, request in sorted(arrivals, key=lambda it: (tasks[it[0]].cell.classifier, tasks[it[0]])):
            alike[request, tasks[key].share].append(key)
        for (request, _), keys in alike.items():
            self._queue(request, keys, self._pack_size)

    def _queue(self, request: Request, keys: list[str], size: int) -> None:
        for start in range(0, len(keys), size):
            file = self._folder / f"{next(self._numbers)}.pack"
            self._waiting.append(Submission(request, keys[start : start + size], file))

    def _submit(self, submission: Submission) -> None:
        request = submission.request
        Pack(submission.keys, request.cores, min(OPEN_SECONDS, request.minutes * 60 / 2)).save(submission.file)
        self.submitted.append(submission)
        self._scheduler.submit(submission)
        if submission in self.submitted:
            self._pause, self._progress.remark = 0.0, ""
            for key in submission.keys:
                self._progress.begin(self._plan.tasks[key])

    def _follow(self, submission: Submission) -> None:
        if (report := Report.load(submission.file)).begun:
            submission.report = report
        for key in list(submission.keys):
            if tally := report.begun.get(key):
                self._progress.note(self._plan.tasks[key], tally)
            if key in report.finished:
                self._settle(submission, [key])
                self._progress.end(self._plan.tasks[key])
                self._scheduler.task_succeeded(key)
            elif key in report.crashes:
                cause = report.crashes[key]
                # Where a control group limits memory, the system kills the worker and leaves the job running.
                self._fail(submission, [key], cause + ADVICE[OUT_OF_MEMORY] if "Killed" in cause else cause, 1)
        if report.is_closed:
            self._give_back(submission, [key for key in submission.keys if key not in report.begun])

    def _settle(self, submission: Submission, keys: list[str]) -> None:
        """The job has no more to do with these tasks."""
        for key in keys:
            submission.keys.remove(key)
            self._progress.pause(self._plan.tasks[key])
        if keys and not submission.keys:
            self.submitted.remove(submission)
            self._paused_until = min(self._paused_until, time.monotonic() + FIRST_PAUSE)

    def _give_back(self, submission: Submission, keys: list[str]) -> None:
        self._settle(submission, keys)
        self._queue(submission.request, keys, math.ceil(len(keys) / 2) or 1)

    def _fail(self, submission: Submission, keys: list[str], cause: str, doublings: int) -> None:
        self._settle(submission, keys)
        for key in keys:
            self._losses.note(key, cause, doublings)
            self._scheduler.task_failed(key, cause)

    def ended(self, submission: Submission, cause: str) -> None:
        """The job ended early. That costs the task under way an attempt, or all tasks if it had begun none."""
        self._follow(submission)
        begun = submission.report.begun
        blamed = [key for key in submission.keys if key in begun or not begun]
        if cause == TIMEOUT and len(begun) > 1:  # the tasks before it used some of its time
            blamed = []
        if cause == PREEMPTED:  # a task that has stored new fits will get to its end
            blamed = [key for key in blamed if not ((tally := begun.get(key)) and tally.made)]
        self._fail(submission, blamed, cause + ADVICE.get(cause, ""), 0 if cause == PREEMPTED else 1)
        self._give_back(submission, list(submission.keys))

    def refused(self, submission: Submission, cause: str) -> None:
        """The scheduler would not take the job. It was probably too large, so the next attempt asks for less."""
        self._fail(submission, list(submission.keys), cause, -1)

    def postponed(self, submission: Submission, cause: str) -> None:
        """The queue takes no more jobs just now. That spends no attempt."""
        self.submitted.remove(submission)
        self._waiting.append(submission)
        self._pause = min(max(FIRST_PAUSE, 2 * self._pause), LONGEST_PAUSE)
        self._paused_until = time.monotonic() + self._pause
        self._progress.remark = f"waiting to submit more ({cause})"

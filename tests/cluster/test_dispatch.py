"""Packing and blame, with a scheduler that only takes notes. These need no Slurm."""

import ast
from types import SimpleNamespace

import pytest

from clfbench.location import LIBRARY, SCRIPTS
from clfbench.pipeline.cluster import dispatch
from clfbench.pipeline.cluster.dispatch import Dispatcher, Losses, Request
from clfbench.pipeline.cluster.packs import Report
from clfbench.pipeline.plan import Plan
from clfbench.pipeline.progress import Progress, Tally
from clfbench.study.schema import Study
from studies import TREE


class Cluster:
    def __init__(self, folder, datasets, classifiers, most_jobs=100, **keys):
        study = {
            "datasets": {f"d{n}": {"builtin": "iris", "drop": [f"x{n}"]} for n in range(datasets)},
            "classifiers": {f"c{n}": TREE | {"params": {"max_depth": n + 1}} | keys for n in range(classifiers)},
        }
        self.plan = Plan(Study.model_validate(study), folder)
        self.progress, self.losses = Progress(), Losses()
        self.jobs, self.succeeded, self.failed, self.room = [], [], {}, 10**6
        self.dispatcher = Dispatcher(self.plan, self.progress, self.losses, self, most_jobs)
        self.progress.expect(dict.fromkeys(self.plan.tasks.values(), 10))
        for key in self.plan.tasks:
            self.dispatcher.add(key, Request(1, 60, ()))
        self.dispatcher.step()
        self.task_succeeded, self.task_failed = self.succeeded.append, self.failed.__setitem__

    def submit(self, submission):
        if len(self.dispatcher.submitted) > self.room:
            self.dispatcher.postponed(submission, "full")
        else:
            self.jobs.append(submission)

    def finish_all(self):
        for job in self.dispatcher.submitted:
            Report(dict.fromkeys(job.keys, Tally(0, 10, 1)), list(job.keys)).save(job.file)
        self.dispatcher.step()


def test_two_thousand_cheap_cells_are_a_hundred_jobs(tmp_path):
    cluster = Cluster(tmp_path, 100, 20, most_jobs=60)
    cluster.dispatcher.step()
    assert (len(cluster.jobs), len(cluster.progress.running)) == (60, 1200)
    cluster.finish_all()
    assert cluster.progress.line().startswith("12,000 of 20,000 fits")
    cluster.finish_all()
    assert (len(cluster.jobs), len(set(cluster.succeeded))) == (100, 2000)


def test_the_shares_of_a_cell_never_share_a_job(tmp_path):
    cluster = Cluster(tmp_path, 3, 1, jobs=30)
    cluster.dispatcher.step()
    cells = [[cluster.plan.tasks[key].cell for key in job.keys] for job in cluster.jobs]
    assert [len(set(each)) for each in cells] == [3] * 30


@pytest.fixture
def packed(tmp_path):
    """With the keys of its first job, which has five."""
    cluster = Cluster(tmp_path, 100, 1)
    cluster.dispatcher.step()
    return cluster, cluster.jobs[0], list(cluster.jobs[0].keys)


def test_a_slow_pack_gives_back_what_it_has_not_begun(packed):
    cluster, job, keys = packed
    Report({keys[0]: None}, is_closed=True).save(job.file)
    cluster.dispatcher.step()
    assert [each.keys for each in (job, *cluster.jobs[20:])] == [keys[:1], keys[1:3], keys[3:]]


@pytest.mark.parametrize(
    ("cause", "begun", "made", "blamed", "growth"),
    [
        ("CANCELLED", 2, 0, [1], 2),
        ("FAILED", 0, 0, range(5), 2),
        ("TIMEOUT", 1, 3, [0], 2),
        ("TIMEOUT", 2, 0, [], None),
        ("PREEMPTED", 1, 0, [0], 1),
        ("PREEMPTED", 1, 3, [], None),
    ],
)
def test_who_spends_an_attempt_when_a_job_is_lost(packed, cause, begun, made, blamed, growth):
    cluster, job, keys = packed
    finished = keys[: max(0, begun - 1)]
    Report(dict.fromkeys(keys[:begun], Tally(0, made, 1)), finished).save(job.file)
    cluster.dispatcher.ended(job, cause)
    cluster.dispatcher.step()
    assert {key: cluster.losses.growth(key) for key in cluster.failed} == {keys[index]: growth for index in blamed}
    again = [key for each in cluster.jobs[20:] for key in each.keys]
    assert [*cluster.succeeded, *cluster.failed, *again] == keys


def test_a_full_queue_is_waited_for_and_asked_less_and_less_often(tmp_path, monkeypatch):
    clock = SimpleNamespace(now=0, monotonic=lambda: clock.now)
    monkeypatch.setattr(dispatch, "time", clock)
    cluster, tries = Cluster(tmp_path, 12, 1), []
    cluster.room, submit = 2, cluster.submit
    cluster.submit = lambda submission: (tries.append(clock.now), submit(submission))
    for clock.now in range(400):
        cluster.dispatcher.step()
    assert tries == [0, 0, 0, 5, 15, 35, 75, 155, 275, 395]
    assert "waiting to submit more (full)" in cluster.progress.line()
    for clock.now in range(400, 500):
        cluster.finish_all()
    assert (len(cluster.succeeded), cluster.failed) == (12, {})


def test_only_the_adapter_imports_snakemake():
    def imports_it(file):
        nodes = [
            node for node in ast.walk(ast.parse(file.read_text())) if isinstance(node, ast.Import | ast.ImportFrom)
        ]
        return any(ast.unparse(node).split()[1].startswith("snakemake") for node in nodes)

    files = [*LIBRARY.rglob("*.py"), *SCRIPTS.glob("*.py")]
    assert {file.parent for file in files if imports_it(file)} == {LIBRARY / "pipeline" / "adapter"}

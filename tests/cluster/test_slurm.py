"""Studies on a real Slurm. Run them with `make test-cluster`, which starts one."""

import os
import re
import signal
import subprocess
from pathlib import Path

import pytest

from faults.running import assert_same_results, ended, fitting, held, run, started, study_in, wait_for, words_of
from studies import LDA, ROOT, TREE

pytestmark = pytest.mark.cluster

SLURM = ("--profile", "slurm")


def slurm(*words):
    return subprocess.run(list(map(str, words)), capture_output=True, text=True, timeout=60, check=True).stdout


@pytest.fixture(scope="module", autouse=True)
def own_slurm():
    if "= clfbench\n" not in slurm("scontrol", "show", "config"):
        pytest.exit("These tests cancel jobs, so they run only under tests/cluster/with-slurm.", 2)


def jobs_of(folder):
    """Each job that was submitted for this study, oldest first."""
    fields = {"id": "%A", "comment": "%k", "state": "%T", "node": "%N", "cores": "%C", "memory": "%m", "time": "%l"}
    lines = slurm("squeue", "--noheader", "--states=all", "--sort=i", "--format", "|".join(["%Z", *fields.values()]))
    rows = (line.split("|") for line in lines.splitlines())
    return [dict(zip(fields, row, strict=True)) for path, *row in rows if Path(path) == folder.path]


def attempts(folder, classifier):
    """Jobs go by their keys, which Snakemake's logs pair with the cells."""
    logs = [*folder.path.glob(".snakemake/log/*"), *ROOT.glob(".snakemake/log/*")]
    text = "".join(log.read_text() for log in logs)
    keys = set(re.findall(rf"train d/cv/{re.escape(classifier)} as (\S+)", text))
    return [job for job in jobs_of(folder) if job["comment"].rpartition("_")[2] in keys]


def run_locally(path, **classifiers):
    folder = study_in(path, **classifiers)
    run("clfbench", folder)
    return folder


@pytest.fixture(scope="module")
def spread(tmp_path_factory):
    """A study in an awkward folder, with one job cancelled in the middle of a fit, and the same study run locally."""
    classifiers = {
        "the tree's": TREE,
        "once": held("once", mem_mb=500, runtime=5),
        "wide": held("wide", jobs=2, threads=2),
    }
    folder = study_in(tmp_path_factory.mktemp("spread") / "Ann's study", **classifiers)
    holds = [folder.path / "hold-once", folder.path / "hold-wide"]
    for hold in holds:
        hold.touch()
    with started(words_of("clfbench", folder, *SLURM, "--cores", "1")) as process:
        slurm("scancel", wait_for(lambda: fitting(folder, "once"))[0][0])
        wait_for(lambda: len(fitting(folder, "wide")) == 4)  # all at the same time
        for hold in holds:
            hold.unlink()
        ended(process)
    return folder, run_locally(tmp_path_factory.mktemp("local"), **classifiers)


def test_results_equal_the_local_runs(spread):
    assert_same_results(*spread)


def test_a_cancelled_job_is_retried_and_asks_for_more(spread):
    asked = [(job["state"], job["memory"], job["time"]) for job in attempts(spread[0], "once")]
    assert asked == [("CANCELLED", "500M", "5:00"), ("COMPLETED", "1000M", "10:00")]


def test_a_classifier_spreads_over_nodes_and_cores(spread):
    jobs = attempts(spread[0], "wide")
    assert [job["cores"] for job in jobs] == ["2", "2"]
    assert len({job["node"] for job in jobs}) == 2
    assert [job for job, _ in fitting(spread[0], "wide")] == [int(job["id"]) for job in jobs for _ in range(2)]


def test_only_training_is_submitted(spread):
    rules = [job["comment"].partition("_wildcards")[0] for job in jobs_of(spread[0])]
    assert sorted(rules) == ["rule_train"] * 5


def test_plain_snakemake_loses_only_the_cells_whose_jobs_are_lost(tmp_path):
    # Twice 10,000 MB is more than a node has, so that retry is refused and the next asks for less again.
    lost, huge = held("lost", mem_mb=10_000), LDA | {"mem_mb": 1_000_000, "jobs": 2}
    folder = study_in(tmp_path / "Ann's study", lda=LDA, lost=lost, huge=huge)
    (folder.path / "hold-lost").touch()
    with started(words_of("snakemake", folder, "--profile", "workflow/profiles/slurm")) as process:
        for count in (1, 2):
            wait_for(lambda count=count: len(fitting(folder, "lost")) == count)
            slurm("scancel", fitting(folder, "lost")[-1][0])
        done = ended(process, status=1)
    for text in (done.stdout, (folder.results / "report.html").read_text()):
        words = " ".join(text.split())
        assert "lost on every attempt (CANCELLED" in words.partition("lost failed on")[2][:150]
        assert "Memory specification can not be satisfied" in words.partition("huge failed on")[2][:200]
    assert set(folder.table("summary").classifier) == {"lda"}
    asked = [(job["state"], job["memory"]) for job in attempts(folder, "lost")]
    assert asked == [("CANCELLED", "10000M"), ("FAILED", "20000M"), ("CANCELLED", "10000M")]


def test_the_jobs_of_a_killed_run_cannot_corrupt_the_next(tmp_path):
    folder = study_in(tmp_path / "study", early=held("early"), late=held("late"), stray=held("stray"))
    holds = {name: folder.path / f"hold-{name}" for name in folder.study["classifiers"]}
    for hold in holds.values():
        hold.touch()
    with started(words_of("clfbench", folder, *SLURM)) as process:
        wait_for(lambda: all(fitting(folder, name) for name in holds))
        os.kill(process.pid, signal.SIGKILL)
        ended(process, status=-signal.SIGKILL)

    def state(name):
        return attempts(folder, name)[0]["state"]

    holds["early"].unlink()
    wait_for(lambda: state("early") == "COMPLETED")
    # Under another name the next run cannot cancel it, as when that run is on a machine without Slurm.
    slurm("scontrol", "update", f"JobId={attempts(folder, 'stray')[0]['id']}", "JobName=stray")
    for name in ("late", "stray"):
        folder.study["classifiers"][name] = {"class": "mine.Held", "params": {"var_smoothing": 0.5}}
    folder.write()
    run("clfbench", folder)
    assert [job for job, _ in fitting(folder, "early")] == [int(attempts(folder, "early")[0]["id"])]
    wait_for(lambda: state("late") == "CANCELLED")

    before = folder.times("[pf]*/**/*")
    assert state("stray") == "RUNNING"
    holds["stray"].unlink()
    wait_for(lambda: state("stray") not in ("RUNNING", "COMPLETING"))
    assert folder.times("[pf]*/**/*") == before
    assert_same_results(folder, run_locally(tmp_path / "local", **folder.study["classifiers"]))


def test_a_profile_of_ones_own_passes_through_and_ctrl_c_cancels_its_jobs(tmp_path):
    folder = study_in(tmp_path / "study", held=held())
    (folder.path / "hold-held").touch()
    profile = tmp_path / "profile"
    profile.mkdir()
    settings = "executor: slurm\njobs: 2\nslurm-status-command: squeue\nset-resources: {train: {mem_mb: 700}}\n"
    (profile / "config.yaml").write_text(settings)
    with started(words_of("clfbench", folder, "--profile", profile)) as process:
        wait_for(lambda: fitting(folder))
        os.killpg(process.pid, signal.SIGINT)
        assert "The same command resumes" in ended(process, status=1, seconds=30).stderr
    wait_for(lambda: [(job["state"], job["memory"]) for job in jobs_of(folder)] == [("CANCELLED", "700M")], seconds=30)

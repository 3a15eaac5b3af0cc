"""Whatever one classifier does to its process, the others and the run are unharmed."""

import os

import psutil
import pytest

from faults.running import run, wait_for
from studies import LDA, Folder

BASE = """
import os, signal, subprocess, sys, tempfile, time
from pathlib import Path
import sklearn
from sklearn.naive_bayes import GaussianNB
{top}

class Odd(GaussianNB):
    def fit(self, X, y):
        {fit}
        return super().fit(X, y)
"""
ODDITIES = {
    "wanders": {"top": "", "fit": "os.chdir(tempfile.gettempdir())"},
    "configures": {"top": "sklearn.set_config(transform_output='pandas')", "fit": "pass"},
    "sleeps": {"top": "", "fit": "signal.alarm(0); signal.signal(signal.SIGTERM, signal.SIG_IGN); time.sleep(1000)"},
    "spawns": {"top": "", "fit": 'Path(f\'child-{subprocess.Popen(["sleep", "1000"]).pid}\').touch()'},
    "shouts": {"top": "", "fit": "print('first'); print('x' * 3_000_000); print('last')"},
}
BINNED = {
    "class": "sklearn.naive_bayes.BernoulliNB",
    "preprocess": [{"class": "sklearn.preprocessing.KBinsDiscretizer"}],
}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    classifiers = {name: {"class": f"{name}.Odd"} for name in ODDITIES}
    classifiers["sleeps"]["timeout"] = 1
    folder = Folder.small(tmp_path_factory.mktemp("odd"), classifiers=classifiers | {"binned": BINNED, "lda": LDA})
    for name, parts in ODDITIES.items():
        (folder.path / f"{name}.py").write_text(BASE.format(**parts))
    folder.write()
    return folder, run("clfbench", folder, "--cores", "1", status=1)


def test_only_the_one_past_its_timeout_fails(finished):
    folder, done = finished
    assert set(folder.table("summary").classifier) == folder.study["classifiers"].keys() - {"sleeps"}
    assert "timeout of 1 s" in " ".join(done.stdout.split())
    assert f"Log of sleeps: {folder.results}/logs/train/d/cv/sleeps.log" in done.stdout


def test_child_processes_end_with_their_cell(finished):
    children = [int(file.name.partition("-")[2]) for file in finished[0].path.glob("child-*")]
    assert len(children) == 4
    wait_for(
        lambda: all(not psutil.pid_exists(pid) or psutil.Process(pid).status() == "zombie" for pid in children), 10
    )


def test_a_log_keeps_its_beginning_and_its_end(finished):
    log = (finished[0].results / "logs/train/d/cv/shouts.log").read_text()
    assert (log[:6], log[-5:]) == ("first\n", "last\n")
    assert len(log) < 1_001_000


def test_asking_for_one_cell_trains_it_alone_and_reports_its_failure(tmp_path):
    greedy = {"class": "sklearn.neighbors.KNeighborsClassifier", "params": {"n_neighbors": 99}}
    folder = Folder.small(tmp_path, classifiers={"lda": LDA, "greedy": greedy})
    unwritable = os.environ | dict.fromkeys(("HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"), "/proc/nobody")
    folder.run("--", "results/predictions/d/cv/lda.parquet", env=unwritable)
    assert list(folder.times()) == ["predictions/d/cv/lda.parquet"]
    assert "n_neighbors" in folder.run("--", "results/predictions/d/cv/greedy.parquet", status=1).stdout


def test_gpus_are_lent_to_one_fit_at_a_time(tmp_path):
    fit = "mine = Path('gpu-' + os.environ['CUDA_VISIBLE_DEVICES']); mine.mkdir(); time.sleep(0.1); mine.rmdir()"
    classifiers = {
        name: {"class": "gpu.Odd", "params": {"var_smoothing": 1 / len(name)}, "gpus": 1} for name in ["a", "bb"]
    }
    folder = Folder.small(tmp_path, classifiers=classifiers)
    (tmp_path / "gpu.py").write_text(BASE.format(top="", fit=fit))
    assert "this machine shows 0" in folder.run(status=2, env=os.environ | {"CUDA_VISIBLE_DEVICES": ""}).stderr
    folder.run("--cores", 4, env=os.environ | {"CUDA_VISIBLE_DEVICES": "3,5"})

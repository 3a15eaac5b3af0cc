"""Running a study afresh in a scratch folder."""

import glob
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from clfbench.results import paths
from clfbench.results.folder import STUDY_MARKER
from clfbench.study.patterns import is_pattern
from clfbench.study.schema import Study
from clfbench.tracking.inputs import relocated

STUDY_FILE = ".clfbench-rerun.yaml"
NOT_LINKED = {paths.RESULTS, ".snakemake", ".git"}


def rerun(study: Study, folder: Path, scratch: Path, options: Sequence[str]) -> bool:
    """Whether it got as far as a record. Its progress and its errors show on the terminal."""
    # Links let it find the user's modules, and whatever files those open.
    for entry in folder.iterdir():
        if entry.name not in NOT_LINKED:
            (scratch / entry.name).symlink_to(entry)
    (scratch / paths.DOWNLOADS).mkdir(parents=True)
    (scratch / paths.RESULTS / STUDY_MARKER).touch()
    for download in (folder / paths.DOWNLOADS).glob("*"):
        (scratch / paths.DOWNLOADS / download.name).symlink_to(download)

    def absolute(path: str) -> str:
        is_glob = is_pattern(path, folder) and "{" not in path
        return str(Path(glob.escape(str(folder)) if is_glob else folder, Path(path).expanduser()))

    (scratch / STUDY_FILE).write_text(relocated(study, folder, absolute, train=True), encoding="utf-8")
    command = [sys.executable, "-P", "-m", "clfbench", "run", str(scratch / STUDY_FILE), *options]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        try:
            process.wait()
        finally:
            process.terminate()
            process.wait()
    return (scratch / paths.RECORDED).exists()

"""One Snakemake job as its script sees it, and how a worker runs that script."""

import errno
import os
import pickle
import runpy
import sys
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from clfbench.errors import UserError
from clfbench.files import file_name, write
from clfbench.pipeline.location import SCRIPTS
from clfbench.results import paths
from clfbench.results.folder import note_written
from clfbench.study.schema import Study

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@dataclass(frozen=True)
class Job:
    """Workers run in the study's folder, so every path is relative to it."""

    step: str
    study: Study
    names: dict[str, str]  # the user's names of its dataset, validation and classifier, as far as it has them
    outputs: list[Path]
    log: Path
    fingerprint: str
    started: float  # when the run began

    def path(self, pattern: str, **names: str) -> Path:
        return paths.fill(pattern, **(self.names | names))

    def load(self, pattern: str, **names: str) -> Any:
        return pickle.loads(self.path(pattern, **names).read_bytes())

    def store(self, content: object) -> None:
        """As the job's first output."""
        write(self.outputs[0], pickle.dumps(content, protocol=5))

    def wrote(self, files: Iterable[Path]) -> None:
        """Note the files that the rule cannot name beforehand, and remove the last run's that are now obsolete."""
        results = Path(paths.RESULTS)
        listing = Path(self.step, *map(file_name, self.names.values()), "files.json")
        note_written(results, listing, files, names=self.names, output=str(self.outputs[0].relative_to(results)))


class StepError(Exception):
    """A script raised. Its own exception might not unpickle, or might pull scikit-learn into Snakemake's process."""


@cache
def _script(step: str) -> dict[str, Any]:
    return runpy.run_path(str(SCRIPTS / f"{step}.py"))


@contextmanager
def _output_to(log: Path) -> Iterator[None]:
    """Also what compiled code prints."""
    with log.open("a") as file:
        for stream in (1, 2):
            os.dup2(file.fileno(), stream)
        try:
            yield
        finally:
            sys.stdout.flush()
            sys.stderr.flush()


def _raise_if_disk_full(error: BaseException | None) -> None:
    """That is no fault of the data or the classifier, whatever exception it was turned into."""
    while error:
        if isinstance(error, OSError) and error.errno in NO_ROOM:
            raise OSError(error.errno, os.strerror(error.errno))
        error = error.__context__


def call(job: Job, function: str, *arguments: object) -> bytes:
    """Run a function of the job's script, if it has it. The result stays pickled until a worker needs it."""
    with _output_to(job.log):
        try:
            run = _script(job.step).get(function)
            return pickle.dumps(run and run(job, *arguments), protocol=5)
        except BaseException as error:
            _raise_if_disk_full(error)
            if isinstance(error, UserError):
                print(error)
                raise UserError(str(error)) from None
            traceback.print_exc()
            raise StepError(f"{type(error).__name__}: {str(error).strip()}") from None

"""The one module that knows Snakemake. Each use of something that Snakemake does not document gives its reason.

`clfbench run` calls `run_workflow`. The Snakefile calls `open_session`, which under plain `snakemake` does the same
preparation.
"""

import atexit
import io
import logging
import os
import re
import shutil
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from clfbench.errors import UserError, naming
from clfbench.location import PROFILES, SNAKEFILE
from clfbench.pipeline.server import kill_server, start_server
from clfbench.pipeline.stop import stop_on_signals
from clfbench.results import paths

if TYPE_CHECKING:
    from clfbench.pipeline.cluster import Submissions
    from clfbench.pipeline.session import Session

# With these options of Snakemake's, its output is what the user asked for, and no job runs.
LOOKS = re.compile(
    r"dryrun|touch|(d3)?dag|(rule|file)graph|(detailed_)?summary|lint|list_\w+|print_compilation|unlock|cleanup_\w+"
)


@dataclass
class _State:
    """What the Snakefile, which Snakemake runs in this process, must find."""

    session: "Session | None" = None
    is_plain: bool = False  # started as `snakemake`, not as `clfbench`
    submissions: "Submissions | None" = None


_state = _State()


def run_workflow(study_file: Path, words: list[str], cores: int | None, all_cores: int, verbose: bool) -> int:
    """The exit status. `words` are Snakemake's arguments. This takes over the process, with its folder and signals."""
    stop_on_signals(kill_server)
    start_server()
    try:
        # Snakemake documents its classes in `api`, but only its command line reads profiles and the user's options.
        from snakemake import cli

        from clfbench.pipeline.progress import Display

        workflow = ["--nocolor", "--snakefile", str(SNAKEFILE), "--workflow-profile", str(PROFILES / "default")]
        parser, asked = _parsed([*words, *workflow])
        if asked.configfile:
            raise UserError("Name the study file before the `--`, as in `clfbench run study.yaml`.")
        if asked.executor in (None, "local"):
            asked.cores = cores or asked.cores or asked.jobs or all_cores
            asked.max_jobs_per_timespan = None  # its timers keep a large run busy, and a small one open for a second
        else:
            asked.local_cores = cores or asked.local_cores  # --cores would cap the `threads` of the cluster's jobs
        session = _open(study_file, asked)
        if _only_looks(asked):
            return int(not cli.args_to_api(asked, parser))
        display = Display(session.progress, session.results / paths.PROGRESS, None if verbose else sys.stderr)
        try:
            with _output_to_log(session, enabled=not verbose):
                succeeded = cli.args_to_api(asked, parser)
        finally:
            display.close()
    finally:
        kill_server()
    return session.conclude(succeeded)


def open_session(workflow: Any) -> "Session":
    """For the Snakefile. It has no `configfile:`, which would merge the study with the demo's and misread labels."""
    if _state.session:
        return _state.session
    atexit.register(kill_server)
    if not workflow.is_main_process:
        start_server()
        return _open_on_node()
    # A Snakefile is not told what was asked for, but the plan and the lock depend on it, and must come before the DAG.
    _, asked = _parsed(sys.argv[1:])
    if not _only_looks(asked):
        stop_on_signals(kill_server)
        start_server()
    _state.is_plain = True
    try:
        study_files = asked.configfile or ["config.yaml"]
        if len(study_files) > 1:
            raise UserError("--configfile takes one study file.")
        # With --directory, Snakemake has left the folder in which the command was typed.
        session = _open(Path(workflow.overwrite_configfiles[0] if asked.configfile else "config.yaml"), asked)
    except (UserError, OSError) as error:
        print(error, file=sys.stderr)
        raise SystemExit(2 if isinstance(error, UserError) else 1) from None
    # A cluster job would start where `snakemake` was typed, and parse the study file, which may be half edited by then.
    workflow._workdir_init, workflow.config_settings.configfiles = str(session.plan.folder), []
    return session


def _parsed(words: list[str]) -> tuple[object, Namespace]:
    from snakemake import cli

    said = io.StringIO()  # Snakemake announces its profiles
    try:
        with redirect_stderr(said):
            parser, asked = cli.parse_args(words)
    except SystemExit as exit_:
        if not exit_.code:
            raise
        raise UserError(said.getvalue().strip().splitlines()[-1]) from None
    return parser, asked


def _only_looks(asked: Namespace) -> bool:
    return any(value and LOOKS.fullmatch(option) for option, value in vars(asked).items())


def _open(study_file: Path, asked: Namespace) -> "Session":
    """Plan the run and, unless it only looks, take its folders. From here on the process is in the study's folder."""
    from snakemake.logging import logger

    from clfbench.pipeline import cluster
    from clfbench.pipeline.opening import open_study
    from clfbench.pipeline.plan import Plan
    from clfbench.pipeline.session import JobFailed, Session
    from clfbench.pipeline.tidy import remove_targets
    from clfbench.study.location import study_folder

    study, folder = open_study(study_file, _overrides(asked)), study_folder(study_file)
    if asked.directory and (Path.cwd() if _state.is_plain else Path(asked.directory).resolve()) != folder:
        raise UserError("Paths start from the study file's folder, so --directory must be that folder, or left out.")
    if asked.executor == "slurm" and not (_only_looks(asked) or shutil.which("sbatch")):
        raise UserError("There is no `sbatch` on this machine. Run this on the cluster's login node.")
    forced = {"download", "train"} if asked.forceall else {str(rule) for rule in asked.forcerun or ()}
    forced = {"train" if rule == "split" else rule for rule in forced} & {"download", "train"}
    with naming(study_file):
        plan = Plan(study, folder, forced)
    session = _state.session = Session(plan, study_file, cores=1)
    if not _only_looks(asked):
        session.claim()
        cluster.cancel_earlier_jobs(session.results)
        remove_targets(plan, asked.targets or [])
    # Snakemake keeps its own log where it runs. A run that writes nothing in the study's folder leaves no trace there.
    is_elsewhere = plan.results.is_absolute() and plan.store.root.is_absolute() and plan.store.root.is_dir()
    os.chdir(plan.store.root if is_elsewhere else folder)
    asked.directory = None
    logging.raiseExceptions = False  # on a full disk, each line of Snakemake's log would print a traceback
    logger.addFilter(lambda record: JobFailed.__name__ not in str(record.msg))  # the session says why, in one line
    return session


def _overrides(asked: Namespace) -> dict[str, Any]:
    """`--config KEY=VALUE`, read as the study file would be."""
    from clfbench.study.yaml_text import parse_yaml

    overrides: dict[str, Any] = {}
    for setting in asked.config or ():
        key, has_value, value = setting.partition("=")
        if not has_value:
            raise UserError(f"--config takes KEY=VALUE, as in metric=f1; found {setting!r}.")
        with naming(f"--config {key}"):
            overrides |= parse_yaml(f"{key}: {value}")
    return overrides


def _open_on_node() -> "Session":
    from clfbench.pipeline.cluster import stored_plan
    from clfbench.pipeline.session import Session

    return Session(stored_plan(), None, cores=1)


def on_start(workflow: Any) -> None:
    """Snakemake has found work to do. Only now does it know its cores and its executor."""
    from clfbench.pipeline import cluster

    session = _state.session
    assert session is not None
    stop_on_signals()  # Snakemake's scheduler has put in a handler that would wait for running jobs
    if workflow.local_exec:
        session.use_cores(workflow.cores)
        return
    session.use_cores(workflow.resource_settings.local_cores or 1)
    session.plan.retries = workflow.execution_settings.retries
    for rule in workflow.rules:
        if workflow.is_local(rule):
            rule.restart_times = 0
    _state.submissions = cluster.Submissions(workflow.scheduler._executor, session)
    stop_on_signals(_state.submissions.cancel)
    cluster.store_plan(session.plan)
    workflow.register_envvars(cluster.PLAN_VARIABLE, cluster.TOKEN_VARIABLE)


def on_end(succeeded: bool) -> None:
    """Gives plain `snakemake` the same last words and exit status as `clfbench run`."""
    assert _state.session is not None
    if _state.is_plain and (status := _state.session.conclude(succeeded)):
        raise SystemExit(status)


def growth(key: str) -> int:
    """What a training job's memory and run time are multiplied by on its next attempt."""
    return _state.submissions.growth(key) if _state.submissions else 1


@contextmanager
def _output_to_log(session: "Session", enabled: bool) -> Iterator[None]:
    from snakemake.logging import logger

    if not enabled:
        yield
        return
    errors: list[str] = []

    def note_error(record: logging.LogRecord) -> bool:
        if record.levelno >= logging.ERROR and record.msg:
            errors.append(record.getMessage().strip())
        return True

    logger.addFilter(note_error)  # Snakemake would remove a handler
    log = session.results / paths.SNAKEMAKE_LOG
    log.parent.mkdir(exist_ok=True)
    file: TextIO = log.open("w", buffering=1)
    with redirect_stderr(file), redirect_stdout(file):
        yield
    with suppress(OSError):  # a full disk, which the session reports
        file.close()
    session.faults = session.faults or [*errors[:1], f"The run failed. See {log}"]

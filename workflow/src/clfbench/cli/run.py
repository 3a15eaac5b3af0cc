"""`clfbench run`: Snakemake in this process, behind one progress bar."""

import io
import logging
import re
import shutil
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from clfbench.cli import available_cores
from clfbench.errors import UserError
from clfbench.pipeline import workers
from clfbench.pipeline.location import PROFILES, SNAKEFILE
from clfbench.pipeline.stop import stop_on_signals
from clfbench.results import paths

if TYPE_CHECKING:
    from clfbench.pipeline.run import Run

# With these options of Snakemake's, its output is what the user asked for, and no job runs.
LOOKS = re.compile(r"dryrun|(d3)?dag|(rule|file)graph|(detailed_)?summary|lint|list_\w+|print_compilation")


def main(arguments: Namespace) -> int:
    return run_study(arguments.config, arguments.cores, arguments.verbose, arguments.profile, arguments.snakemake)


def run_study(config: Path, cores: int | None, verbose: bool, profile: str | None, further: list[str]) -> int:
    """The exit status. This takes over the process: its folder, its signals and its environment."""
    stop_on_signals(workers.kill)
    workers.warm_up()
    try:
        from snakemake import cli

        from clfbench.pipeline.run import Run

        run = Run.opened_by_command = Run.open(config)
        words = [*further, "--nocolor", "--snakefile", str(SNAKEFILE), "--workflow-profile", str(PROFILES / "default")]
        if profile:
            words += ["--profile", _profile(profile)]
        parser, parsed = cli.parse_args(words) if verbose else _parse_quietly(words)
        if parsed.executor not in (None, "local"):
            parsed.local_cores = cores or parsed.local_cores  # Snakemake's --cores would cap the `threads` of its jobs
        else:
            parsed.cores = cores or parsed.cores or parsed.jobs or available_cores()
        only_looks = any(value and LOOKS.fullmatch(option) for option, value in vars(parsed).items())
        if parsed.executor == "slurm" and not (only_looks or shutil.which("sbatch")):
            raise UserError("There is no `sbatch` on this machine. Run this on the cluster's login node.")
        if not only_looks:
            run.claim()
        with _progress(run, hide_snakemake=not (verbose or only_looks)):
            succeeded = cli.args_to_api(parsed, parser)
    finally:
        workers.kill()
    return int(not succeeded) if only_looks else run.conclude(succeeded)


def _parse_quietly(words: list[str]) -> tuple[object, Namespace]:
    """Snakemake announces its profiles."""
    from snakemake import cli

    said = io.StringIO()
    try:
        with redirect_stderr(said):
            parser, parsed = cli.parse_args(words)
    except SystemExit as exit_:
        if not exit_.code:
            raise
        raise UserError(said.getvalue().strip().splitlines()[-1]) from None
    return parser, parsed


def _profile(name: str) -> str:
    if name == "slurm" and not Path(name).exists():
        if not find_spec("snakemake_executor_plugin_slurm"):
            raise UserError(
                "--profile slurm needs Snakemake's Slurm executor: pip install snakemake-executor-plugin-slurm"
            )
        return str(PROFILES / name)
    return str(Path(name).resolve()) if Path(name).exists() else name


@contextmanager
def _progress(run: "Run", hide_snakemake: bool) -> Iterator[None]:
    if not hide_snakemake:
        yield
        return
    from snakemake.logging import logger
    from tqdm import tqdm

    layout = "{percentage:3.0f}% |{bar:40}| {n}/{total_fmt} jobs, {elapsed}"
    bar = tqdm(file=sys.stderr, disable=None, leave=False, bar_format=layout, delay=0.01, mininterval=0.05)
    errors: list[str] = []

    def watch(record: logging.LogRecord) -> bool:
        if stats := getattr(record, "stats", None):
            bar.total = stats["total"]
            bar.update(0)
        if done := getattr(record, "done", None):
            bar.update(done - bar.n)
        if record.levelno >= logging.ERROR and record.msg:
            errors.append(record.getMessage().strip())
        return True

    logger.addFilter(watch)  # Snakemake would remove a handler
    log = Path(paths.SNAKEMAKE_LOG)
    log.parent.mkdir(exist_ok=True)
    file = log.open("w", buffering=1)
    with bar, redirect_stderr(file), redirect_stdout(file):
        yield
    with suppress(OSError):  # a full disk, which the run reports
        file.close()
    run.faults = run.faults or [*errors[:1], f"The run failed. See {log.resolve()}"]

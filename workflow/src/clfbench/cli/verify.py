"""`clfbench verify`."""

import signal
from argparse import Namespace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from clfbench.cli.diff import MOST_LINES, sections
from clfbench.errors import UserError
from clfbench.formatting import counted, printable
from clfbench.pipeline.opening import open_study
from clfbench.pipeline.plan import Plan
from clfbench.results import paths
from clfbench.results.folder import STUDY_MARKER, claim
from clfbench.tracking.agreement import compared_files, difference
from clfbench.tracking.changes import changes
from clfbench.tracking.manifest import as_recorded, read_versioned
from clfbench.tracking.record import Record, history
from clfbench.tracking.rerun import rerun

NO_CAUSE = (
    "The study, data, modules and versions are the same. Either a stored file was changed, or a classifier "
    "draws random numbers that no `random_state` param seeds."
)


def main(arguments: Namespace) -> int:
    study, record = open_study(arguments.config), history(arguments.config)[-1]
    folder = arguments.config.absolute().parent.resolve()
    options = [*["--cores", str(arguments.cores)] * bool(arguments.cores), *["--verbose"] * arguments.verbose]
    recorded = record.manifest
    try:
        _ = Plan(study.model_copy(update={"train": True}), folder).data
    except UserError as error:
        print(f"Run {record.number} is not verified: training needs the data.\n{arguments.config}: {error}")
        return 1
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the rerun and its folder go too
    with claim(folder / paths.RESULTS, STUDY_MARKER), TemporaryDirectory(prefix="clfbench-verify-") as name:
        if not rerun(study, folder, Path(name), options):
            print(f"Run {record.number} is not verified: the rerun failed.")
            return 1
        again = read_versioned(Path(name, paths.MANIFEST))
        files, timings = compared_files([recorded["study"], again["study"]]), record.outcome["timings"]
        differences = (
            f"{file}: {found}" for file in files if (found := difference(folder / file, name / file, timings))
        )
        first = next(differences, None)
    causes = _causes(record, again, study.publishable())
    if first:
        print(f"Run {record.number} does not reproduce. The first difference is in\n{printable(first)}.\n")
    else:
        compared = counted(len(files), "file")
        print(f"Run {record.number} reproduces: {compared} of splits, predictions and tables agree, timings aside.")
        if record.outcome["is_incomplete"]:
            print("It is incomplete: the same classifiers failed both times.")
    if causes:
        print("Changed since that run:", *sections(causes, MOST_LINES), sep="\n")
    elif first:
        print(NO_CAUSE)
    return int(bool(first))


def _causes(record: Record, again: dict[str, Any], study: dict[str, Any]) -> dict[str, list[str]]:
    """The rerun's own study differs in its paths, and `train` and `mlflow` change no result."""
    made = record.manifest | record.manifest.get("trained", {})
    study = as_recorded(study) | {key: made["study"][key] for key in ("train", "mlflow")}
    before, after = (
        manifest | {"files": {Path(path).name: checksum for path, checksum in manifest["files"].items()}, "git": None}
        for manifest in (made, again | {"study": study})
    )
    return changes(before, after)

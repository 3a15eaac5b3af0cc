"""`clfbench export`."""

from argparse import Namespace
from pathlib import Path

from clfbench.results import paths
from clfbench.results.folder import STUDY_MARKER, claim
from clfbench.tracking.archive import export
from clfbench.tracking.record import history


def main(arguments: Namespace) -> int:
    record, folder = history(arguments.config)[-1], arguments.config.absolute().parent.resolve()
    archive = arguments.out or Path(f"clfbench-run-{record.number}.zip")
    with claim(folder / paths.RESULTS, STUDY_MARKER):
        export(folder, record, archive, arguments.with_data)
    data = "with the data" if arguments.with_data else "with each row's class but no features; --with-data adds them"
    print(f"Run {record.number}, {data}.\nArchive: {archive.resolve()}")
    return 0

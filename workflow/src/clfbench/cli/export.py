"""`clfbench export`."""

from argparse import Namespace
from pathlib import Path

from clfbench.results.folder import STUDY_MARKER, claim
from clfbench.results.records import history
from clfbench.study.location import study_folder
from clfbench.tracking.archive import export


def main(arguments: Namespace) -> int:
    record, folder = history(arguments.config)[-1], study_folder(arguments.config)
    archive = arguments.out or Path(f"clfbench-run-{record.number}.zip")
    with claim(record.results, STUDY_MARKER):
        export(folder, record, archive, arguments.with_data)
    data = "with the data" if arguments.with_data else "with each row's class but no features; --with-data adds them"
    print(f"Run {record.number}, {data}.\nArchive: {archive.resolve()}")
    return 0

"""`clfbench splits`."""

from argparse import Namespace
from pathlib import Path

from clfbench.cli.run import run_study
from clfbench.results import paths


def main(arguments: Namespace) -> int:
    if not (status := run_study(arguments.config, arguments.cores, arguments.verbose, None, ["splits"])):
        print(f"Splits: {Path(paths.SPLITS_CSV).resolve().parents[1]} has a CSV file for each data set and validation.")
    return status

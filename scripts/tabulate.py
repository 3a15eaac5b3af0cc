"""Write the CSV tables."""

from pathlib import Path

from clfbench.pipeline import stored
from clfbench.pipeline.job import Job
from clfbench.results import paths
from clfbench.results.tables import write_tables


def main(job: Job) -> None:
    write_tables(stored.findings(job), Path(paths.TABLES))

"""Write the paper kit."""

from pathlib import Path

from clfbench.pipeline import stored
from clfbench.pipeline.job import Job
from clfbench.report.build import build_report
from clfbench.report.paper.kit import write_paper
from clfbench.results import paths


def main(job: Job) -> None:
    results = stored.full_findings(job)
    job.wrote(write_paper(build_report(results), results, Path(paths.PAPER)))

"""Write the report. The PDF takes longest, so one worker makes it while another makes the rest."""

from pathlib import Path

from clfbench.files import write, write_json
from clfbench.pipeline import stored
from clfbench.pipeline.job import Job
from clfbench.report.build import build_report
from clfbench.report.html import render_html
from clfbench.report.pdf import render_pdf
from clfbench.report.terminal import summary
from clfbench.results import paths


def share(job: Job, worker: int, workers: int) -> None:
    if worker > 1:
        return
    results = stored.full_findings(job)
    report = build_report(results)
    if worker == 0:
        write(Path(paths.PDF), render_pdf(report))
    if worker == 1 or workers == 1:
        write(Path(paths.HTML), render_html(report))
        write_json(Path(paths.SUMMARY), {"text": summary(results), "is_incomplete": bool(results.failures)})

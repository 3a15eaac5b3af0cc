"""Write the report. The PDF takes longest, so one worker makes it while another makes the rest."""

from dataclasses import replace
from pathlib import Path

from clfbench.figures.writing import Written, write_own_figures
from clfbench.files import read_json, write_json
from clfbench.pipeline import stored
from clfbench.pipeline.job import Job
from clfbench.report.terminal import summary
from clfbench.report.writing import write_report
from clfbench.results import paths


def main(job: Job) -> None:
    results, drawn = replace(stored.results(job), manifest=read_json(Path(paths.MANIFEST))), Written()
    for name in results.comparisons:
        drawn.add(job.load(paths.COMPARISON_CHARTS, dataset=name))
    for name, validation in results.splits:
        drawn.add(job.load(paths.PREDICTION_CHARTS, dataset=name, validation=validation))
    job.wrote([*write_report(results, drawn.figures), *write_own_figures(results)])
    write_json(Path(paths.SUMMARY), {"text": summary(results), "is_incomplete": bool(results.failures)})

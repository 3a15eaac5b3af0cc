"""Write one figure file that was asked for by name."""

from pathlib import Path

from clfbench.errors import UserError, suggest
from clfbench.figures.export import save
from clfbench.pipeline.job import Job
from clfbench.report.drawings import folder_of
from clfbench.results import paths


def main(job: Job, chart_files: list[str]) -> None:
    wanted = job.outputs[0]
    charts = {
        folder_of(Path(paths.FIGURES), job.names["dataset"], view) / f"{chart.name}{wanted.suffix}": chart
        for file in chart_files
        for view, chart in job.load(file).charts
    }
    if wanted not in charts:
        raise UserError(f"there is no figure {wanted}. {suggest(str(wanted), map(str, charts))}")
    save(charts[wanted], wanted.parent, job.study.report.model_copy(update={"formats": [wanted.suffix[1:]]}))

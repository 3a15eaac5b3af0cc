"""The charts of one job, drawn in shares."""

import pickle
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from clfbench.evaluation.thresholds import OperatingPoint
from clfbench.figures.chart import Chart
from clfbench.figures.export import save
from clfbench.pipeline.job import Job
from clfbench.report.drawings import Drawing, folder_of
from clfbench.results import paths


@dataclass
class Drawn:
    charts: list[tuple[str, Chart]] = field(default_factory=list)  # each with its view
    files: list[Path] = field(default_factory=list)
    operating_points: list[OperatingPoint] = field(default_factory=list)


def draw(job: Job, drawings: Sequence[Drawing]) -> Drawn:
    drawn = Drawn()
    for view, drawing in drawings:
        if chart := drawing():
            drawn.files += save(chart, folder_of(Path(paths.FIGURES), job.names["dataset"], view), job.study.report)
            drawn.charts.append((view, chart))
    return drawn


def store(job: Job, shares: list[bytes]) -> None:
    whole = Drawn()
    for share in map(pickle.loads, shares):
        whole.charts += share.charts
        whole.files += share.files
        whole.operating_points += share.operating_points
    job.wrote(whole.files)
    job.store(whole)

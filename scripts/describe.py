"""Write the manifest."""

from pathlib import Path

from clfbench.data.dataset import Facts
from clfbench.files import write_json
from clfbench.pipeline.job import Job
from clfbench.results import paths
from clfbench.tracking.inputs import describe


def main(job: Job) -> None:
    facts = {name: Facts.load(job.path(paths.FACTS, dataset=name)) for name in job.study.datasets}
    data = {name: {"source": it.source, "sha256": it.sha256, "rows": it.rows} for name, it in facts.items()}
    write_json(job.outputs[0], describe(job.study, Path.cwd(), data))

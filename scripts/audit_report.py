"""Write the audit's figures and tables, and its section of the report. Each worker takes every n-th data set."""

import pickle
from pathlib import Path

from clfbench.figures.audit import audit_figure
from clfbench.figures.export import save
from clfbench.files import write_csv
from clfbench.pipeline import stored
from clfbench.pipeline.job import Job
from clfbench.report.audit import Account, audit_section
from clfbench.report.drawings import folder_of
from clfbench.report.model import Block
from clfbench.results import audit_tables as tables
from clfbench.results import paths


def share(job: Job, worker: int, workers: int) -> tuple[dict[str, list[Block]], list[Path]]:
    study, look, blocks, files = job.study, stored.look(job), {}, []
    for name in list(study.datasets)[worker::workers]:
        account = Account(study, stored.audit_entry(job), name, job.load(paths.AUDIT_SCORES, dataset=name))
        if chart := audit_figure(account.audit, account.measure, look):
            files += save(chart, folder_of(Path(paths.FIGURES), name, ""), study.report)
        blocks[name] = account.blocks(chart)
    return blocks, files


def main(job: Job, shares: list[bytes]) -> None:
    study, (_, summary, samples) = job.study, job.outputs
    audits = {name: job.load(paths.AUDIT_SCORES, dataset=name) for name in study.datasets}
    for path, columns, rows in (
        (summary, tables.SUMMARY_COLUMNS, tables.summary_rows),
        (samples, tables.SAMPLE_COLUMNS, tables.sample_rows),
    ):
        named = ((name, *row) for name, audit in audits.items() for row in rows(audit, study.metric))
        write_csv(path, ["dataset", *columns], named)
    blocks: dict[str, list[Block]] = {}
    files = [summary, samples]
    for some_blocks, some_files in map(pickle.loads, shares):
        blocks |= some_blocks
        files += some_files
    job.wrote(files)
    job.store(audit_section(study, blocks))

"""Split one data set for one validation."""

from clfbench.files import write_csv
from clfbench.pipeline import stored
from clfbench.pipeline.job import Job
from clfbench.results import paths
from clfbench.splitting.make import make_splits
from clfbench.training.outside import SPLIT_COLUMNS, split_rows


def main(job: Job) -> None:
    dataset = stored.dataset(job)
    splits = make_splits(
        job.study.validation[job.names["validation"]],
        dataset.labels,
        dataset.facts.classes,
        job.study.seed,
        dataset.units,
        grouped=dataset.facts.groups is not None,
        times=dataset.times,
        partitions=dataset.partitions,
    )
    splits.save(job.outputs[0])
    if (exported := job.path(paths.SPLITS_CSV)).exists():  # no rule asks for it in a run, so it would go stale
        write_csv(exported, SPLIT_COLUMNS, split_rows(splits))

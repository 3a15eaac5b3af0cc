import re

from clfbench.files import file_name
from clfbench.results import paths, store
from clfbench.study.schema import ACROSS, CellName


def in_results(pattern):
    return f"{plan.results}/{pattern}"


def in_cache(pattern):
    return in_results(f"{paths.CACHE}/{pattern}")


def in_store(pattern):
    return f"{plan.store.root}/{pattern}"


def one_of(values):
    return "|".join(map(re.escape, values)) or "(?!)"


wildcard_constraints:
    dataset=one_of(session.wildcard_values("dataset")),
    validation=one_of(session.wildcard_values("validation")),
    classifier=one_of(session.wildcard_values("classifier")),
    key=r"[0-9a-f-]+",
    part=r"\d+-of-\d+",


names = session.names


def receipts_of(step):
    """An input function: the step's receipts for the job's data set and validation, as far as it has those."""
    return lambda wildcards: plan.receipts_of(step, *names(wildcards).values())


def stored_data(dataset):
    """A file in the store never changes, so its date means nothing."""
    return ancient(plan.data[dataset])


def stored_splits(dataset, validation):
    return ancient(plan.splits[dataset, validation])


def cell_of(wildcards):
    return plan.tasks[wildcards.key].cell


def tasks_that(test):
    return one_of(key for key, task in plan.tasks.items() if test(study.classifiers[task.cell.classifier]))


def published(wildcards):
    """With `train: false`, the stored predictions are given."""
    if study.train:
        return plan.receipts_of("publish", *names(wildcards).values())
    cells = [cell for cell in study.cells() if cell[:2] == tuple(names(wildcards).values())]
    return [ancient(in_results(paths.fill(paths.PREDICTIONS, **cell._asdict()))) for cell in cells]


def published_sizes(wildcards):
    own = names(wildcards)
    return plan.published(own["dataset"], *study.sizes_of(own["validation"]))


def compared(wildcards):
    """The comparison across data sets builds on the comparison on each."""
    if wildcards.dataset == ACROSS:
        return [receipt for name in study.datasets for receipt in plan.receipts_of("compare", name)]
    return plan.receipts_of("evaluate", *names(wildcards).values())

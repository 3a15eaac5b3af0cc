"""Fit one classifier on a whole sample, and on every method's splits of it."""

from dataclasses import dataclass, replace

from clfbench.data.dataset import Dataset
from clfbench.splitting.audit import Trial
from clfbench.splitting.splits import Splits
from clfbench.study.classifiers import ClassifierEntry
from clfbench.training.predictions import APPARENT, Cell, failed, gather
from clfbench.training.train import fit_numbers, fit_splits
from clfbench.training.tuning import Objective


@dataclass(frozen=True)
class Trained:
    """Predictions are kept, so that another metric needs no fit."""

    number: int  # of the trial
    truth: Cell
    methods: dict[str, Cell]


def train_trial(dataset: Dataset, trial: Trial, entry: ClassifierEntry, objective: Objective) -> Trained:
    units = None if dataset.units is None else dataset.units[trial.rows]
    part = replace(
        dataset, features=dataset.features[trial.rows], labels=dataset.labels[trial.rows], units=units, times=None
    )
    entry = entry.model_copy(update={"refits": 0})

    def train(splits: Splits | str) -> Cell:
        if isinstance(splits, str):
            return failed(splits)
        try:
            cell = gather(fit_splits(part, splits, entry, trial.seed, fit_numbers(splits), objective))
        except Exception as error:  # on a small sample a sound classifier can fail, and the report counts how often
            return failed(f"it raised {type(error).__name__}: {error}")
        return replace(cell, seen=cell.seen.take(cell.seen.split == APPARENT))

    return Trained(trial.number, train(trial.truth), {name: train(splits) for name, splits in trial.methods.items()})

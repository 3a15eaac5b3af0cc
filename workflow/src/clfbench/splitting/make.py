"""Apply a validation method to a data set's rows, hide labels, and check what comes out."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from clfbench.arrays import Array
from clfbench.data.dataset import Partition
from clfbench.errors import UserError
from clfbench.formatting import counted, listing
from clfbench.splitting import assign
from clfbench.splitting.design import Design, describe
from clfbench.splitting.methods import Rows, split_rows
from clfbench.splitting.splits import Split, Splits
from clfbench.study.validation import MOST_SPLITS, Method


def make_splits(
    validation: Method,
    labels: Array,
    classes: Sequence[str],
    seed: int,
    units: Array | None = None,
    *,
    grouped: bool = False,
    times: Array | None = None,
    partitions: Sequence[Partition] = (),
) -> Splits:
    """`grouped` says that `units` holds the user's groups, not only exact copies."""
    rows = Rows(labels, units, times, partitions)
    made = list(islice(split_rows(validation, rows, seed), MOST_SPLITS + 1))
    if len(made) > MOST_SPLITS:
        raise UserError(f"this makes more than {MOST_SPLITS:,} splits. Use fewer folds or repeats.")
    kind, description = describe(validation, len(made))
    design = Design(kind, description, len(made), folds=sum(split.repeat == 0 for split in made), grouped=grouped)
    splits = Splits(made, design, list(classes), labels, units, times)
    if validation.labelled:
        random = np.random.default_rng([seed, 1])
        made = [_hide_labels(splits, index, validation.labelled, random) for index in range(len(made))]
        description += f" with {validation.labelled * 100:g}% of the training labels"

    counts = np.bincount(labels[labels >= 0], minlength=len(classes))
    tested = np.array([np.bincount(labels[split.test], minlength=len(classes)) for split in made])
    hidden = np.array([np.bincount(labels[split.hidden], minlength=len(classes)) for split in made])
    trained = counts - tested - hidden
    for index, split in enumerate(made):
        if split.train is not None:
            trained[index] = np.bincount(labels[split.train], minlength=len(classes))
    _check(tested, trained, counts, classes)
    design = replace(design, description=description, test_to_train=float(tested.sum() / (trained + hidden).sum()))
    notes = _notes(tested, trained, counts, classes, design)
    return replace(splits, splits=made, design=design, notes=notes)


def _hide_labels(splits: Splits, index: int, share: float, random: np.random.Generator) -> Split:
    split, train = splits.splits[index], splits.train_rows(index)
    # Hidden rows are scored too, so a unit is hidden whole.
    kept = assign.sample(Rows(splits.labels, splits.units).pool(train, stratify=True), share, random)
    return replace(split, train=train[kept], hidden=np.union1d(split.hidden, train[~kept]))


def _check(tested: Array, trained: Array, counts: Array, classes: Sequence[str]) -> None:
    """`tested` and `trained` have shape (splits, classes)."""
    for index in np.flatnonzero((trained > 0).sum(axis=1) < 2)[:1]:
        absent = [
            f"{classes[lacking]!r} ({counted(counts[lacking], 'row')})"
            for lacking in np.flatnonzero(trained[index] == 0).tolist()
        ]
        raise UserError(
            f"the training set of split {index} holds {'a single class' if trained[index].any() else 'no rows'}: "
            f"it has no {listing(absent)}. Each class needs rows in at least two folds, groups or periods; add rows "
            "of that class, or choose another validation method."
        )
    for index in np.flatnonzero(tested.sum(axis=1) == 0)[:1]:
        raise UserError(f"split {index} has no test rows. Use fewer folds, a larger `test_size`, or more groups.")


def _notes(tested: Array, trained: Array, counts: Array, classes: Sequence[str], design: Design) -> list[str]:
    consequences = {
        "test": "A measure that needs the class is undefined there, and averages over classes leave it out.",
        "training": "Those models give it probability 0.",
    }
    notes = []
    for side, present in (("test", tested), ("training", trained)):
        gaps = (present == 0).sum(axis=0).tolist()
        lacking = [
            f"“{name}” ({counted(rows, 'row')})" + f" in {gap:,} of {design.splits:,} splits" * (design.splits > 1)
            for name, rows, gap in zip(classes, counts.tolist(), gaps, strict=True)
            if gap
        ]
        if lacking and not (side == "test" and design.traits.leaves_one_out):
            notes.append(f"The {side} rows lack a class: {listing(lacking, 20)}. {consequences[side]}")
    sizes = tested.sum(axis=1)
    if design.traits.has_even_folds and sizes.max() > 2 * sizes.min() + 2:
        notes.append(
            f"The test sets are uneven, from {sizes.min():,} to {sizes.max():,} rows, but count equally in means."
        )
    return notes

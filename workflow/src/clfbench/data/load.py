"""From a `datasets` entry to a checked data set."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from clfbench.arrays import Array
from clfbench.data.dataset import NO_LABEL, Dataset, Facts, Partition
from clfbench.data.design_columns import read_complete, read_times
from clfbench.data.features import read_features
from clfbench.data.giveaways import find_giveaways
from clfbench.data.labels import Labels, read_labels
from clfbench.data.partitions import check_partitions, from_file_pairs, from_folds, holding_out
from clfbench.data.units import copy_codes, find_units
from clfbench.errors import UserError, quoted
from clfbench.formatting import counted
from clfbench.readers.columns import Words, first_row, read_words
from clfbench.readers.sources import Source, read_source
from clfbench.readers.table import Table
from clfbench.study.datasets import DatasetEntry


def load_dataset(entry: DatasetEntry, folder: Path, downloads: Path) -> Dataset:
    """`folder` holds the study file, and `downloads` the files fetched for it."""
    with TemporaryDirectory(prefix="clfbench-") as scratch:
        return _interpret(read_source(entry, folder, downloads, Path(scratch)), entry)


def _find_roles(table: Table, entry: DatasetEntry) -> dict[str, str]:
    given = {"target": entry.target or table.target, "group": entry.group, "time": entry.time, "fold": entry.fold}
    if given["target"] is None:
        raise UserError(f"set `target` to the column that holds the class. {table.name} has {quoted(table.columns)}.")
    roles = {key: table.find(name, key) for key, name in given.items() if name is not None}
    for key in ("group", "time", "fold"):
        if roles.get(key) == roles["target"]:
            raise UserError(f"`{key}` and `target` both name {roles['target']!r}. They must be different columns.")
    return roles


def _feature_names(table: Table, entry: DatasetEntry, roles: dict[str, str], notes: list[str]) -> list[str]:
    dropped = [table.find(name, "drop") for name in entry.drop]
    if roles["target"] in dropped:
        raise UserError(f"the target {roles['target']!r} is also under `drop`. Remove it there.")
    spoken_for = {*roles.values(), *dropped, *(table.find(name, "keep") for name in entry.keep)}
    ignored = [name for name in table.ignored if name not in spoken_for]
    if entry.target is None and not entry.builtin:
        notes.append(f"No `target` is set, so the source's default, {roles['target']!r}, was used.")
    if dropped:
        notes.append(f"Left out by `drop`: {quoted(dropped)}.")
    if ignored:
        notes.append(f"Left out because the source says they are not features: {quoted(ignored)}.")
    excluded = {*roles.values(), *dropped, *ignored}
    return [name for name in table.columns if name not in excluded]


def _read_target(table: Table, name: str, entry: DatasetEntry) -> Labels:
    is_categorical = any(table.find(column, "categorical") == name for column in entry.categorical)
    labels = read_labels(table, name, entry.unlabelled, is_categorical)
    if name in labels.classes:
        row = first_row(Words(labels.codes, labels.classes), name)
        others = [column for column in table.columns if column != name][:3]
        if all(column in read_words(table, column).values for column in others):
            raise UserError(f"{table.locate(row)} repeats the header, as when files are joined. Remove that line.")
    return labels


def _partitions(source: Source, folds: Words | None, matrix: Array, labels: Array, notes: list[str]) -> list[Partition]:
    if source.is_partitioned:
        notes.append(f"The rows are those of the {len(source.test_sizes)} test files, one file after the other.")
        return from_file_pairs(source, matrix, labels)
    if source.test_sizes:
        notes.append(f"The last {counted(source.test_sizes[0], 'row')} came from the test file.")
        return [holding_out(np.arange(len(labels)) >= source.train_sizes[0], labels)]
    return from_folds(folds, labels, notes) if folds else []


def _giveaway_warnings(matrix: Array, labels: Array, names: list[str]) -> list[str]:
    found = [names[index] for index in find_giveaways(matrix, labels)]
    if not found:
        return []
    subject = f"The feature {quoted(found)}" if len(found) == 1 else f"Each of the features {quoted(found, 5)}"
    return [
        f"{subject} alone gives the target away. If it is not known at the time of prediction, "
        "the scores mean nothing: list it under `drop`."
    ]


def _interpret(source: Source, entry: DatasetEntry) -> Dataset:
    table, notes = source.table, list(source.table.notes)
    rows = sum(source.test_sizes) if source.is_partitioned else len(table)
    roles = _find_roles(table, entry)
    names = _feature_names(table, entry, roles, notes)
    target = _read_target(table, roles["target"], entry)
    groups = read_complete(table, roles["group"], "group") if entry.group else None
    folds = read_complete(table, roles["fold"], "fold") if entry.fold else None
    times = read_times(table, roles["time"])[:rows] if entry.time else None
    features = read_features(table, names, entry, rows)
    notes += target.notes + features.notes
    if table.decimal == "," and entry.decimal is None:
        notes.append("Numbers were read with a decimal comma.")

    partitions = _partitions(source, folds, features.matrix, target.codes, notes)
    matrix, labels = features.matrix[:rows], target.codes[:rows]
    groups = groups and Words(groups.codes[:rows], groups.values)
    copies = copy_codes(matrix)
    units = find_units(matrix, copies, groups.codes if groups else None, entry.duplicates)
    warnings = _giveaway_warnings(matrix, labels, features.names) + units.warnings
    warnings += check_partitions(
        [part.labelled(labels) for part in partitions], groups, copies if units.copies_together else None
    )

    facts = Facts(
        source=source.description,
        sha256=source.sha256,
        rows=rows,
        classes=target.classes,
        class_counts=np.bincount(labels[labels != NO_LABEL], minlength=len(target.classes)).tolist(),
        unlabelled_rows=int(np.sum(labels == NO_LABEL)),
        numeric_features=features.kinds["numeric"],
        boolean_features=features.kinds["boolean"],
        text_features=features.kinds["text"],
        missing_cells=features.missing_cells,
        duplicate_rows=units.duplicate_rows,
        copies_together=units.copies_together,
        groups=len(groups.values) if groups else None,
        notes=notes + units.notes,
        warnings=warnings,
    )
    held_out = np.arange(rows) >= source.train_sizes[0] if len(source.test_sizes) == 1 else None
    return Dataset(
        matrix, features.names, features.levels, labels, facts, units.codes, times, partitions, held_out=held_out
    )

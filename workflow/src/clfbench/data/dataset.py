"""A data set as the later stages see it, and its stored form."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from clfbench.arrays import Array
from clfbench.files import read_json, replacing, write_json

NO_LABEL = -1


@dataclass(frozen=True)
class Facts:
    """What was read. It holds no feature values, so it can be shared where the data cannot."""

    source: str  # safe to publish: no credentials
    sha256: str
    rows: int
    classes: list[str]
    class_counts: list[int]
    unlabelled_rows: int
    numeric_features: int
    boolean_features: int
    text_features: int
    missing_cells: int
    duplicate_rows: int  # rows whose features repeat those of an earlier row
    copies_together: bool
    groups: int | None = None  # distinct values of the `group` column
    notes: list[str] = field(default_factory=list)  # sentences: what was dropped, skipped or assumed
    warnings: list[str] = field(default_factory=list)  # sentences that belong beside the verdict

    @property
    def features(self) -> int:
        return self.numeric_features + self.boolean_features + self.text_features

    def save(self, path: Path) -> None:
        write_json(path, asdict(self))

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(**read_json(path))


class Partition(NamedTuple):
    """The row numbers of a split that came with the data. `hidden` rows are in training, without their labels.

    `test` holds all rows of the test part, also those without a label, which no model may see.
    """

    train: Array
    test: Array
    hidden: Array

    def labelled(self, labels: Array) -> "Partition":
        return Partition(*(np.sort(side[labels[side] != NO_LABEL]) for side in self))


@dataclass(frozen=True)
class Dataset:
    """Row i of every array is data row i of the source."""

    # (rows, columns) float64: an array, or a SciPy CSR array of numbers. NaN is missing, and a column of categories
    # or of free text holds indices into its levels.
    features: Any
    columns: list[str]
    levels: dict[str, list[str]]  # the sorted values of each text column
    labels: Array  # indices into `facts.classes`, or NO_LABEL
    facts: Facts
    units: Array | None = None  # rows with the same code (0, 1, ...) stay on one side: groups, joined with copies
    times: Array | None = None  # dense ranks of the `time` column
    partitions: list[Partition] = field(default_factory=list)
    free_text: list[str] = field(default_factory=list)  # the columns that hold sentences, not categories
    held_out: Array | None = None  # True for the rows of a `test` file, which only `predefined` may use

    @property
    def is_sparse(self) -> bool:
        return not isinstance(self.features, np.ndarray)

    def frame(self, rows: Array) -> Any:
        """These rows as estimators get them: a DataFrame with categories and strings for text, or a sparse matrix."""
        if self.is_sparse:
            return self.features[rows]
        table = pd.DataFrame(self.features[rows], columns=self.columns, copy=False)
        for name, levels in self.levels.items():
            table[name] = pd.Categorical.from_codes(table[name].fillna(-1).astype(int), levels)
        for name in self.free_text:
            table[name] = table[name].astype("str").fillna("")
        return table

    def save(self, features: Path, rows: Path, facts: Path) -> None:
        with replacing(features) as scratch, scratch.open("wb") as file:
            np.save(file, np.ascontiguousarray(self.features))
        arrays: dict[str, Any] = {"labels": self.labels, "units": self.units, "times": self.times}
        arrays["held_out"] = self.held_out
        arrays |= {
            f"{side}{i}": held for i, part in enumerate(self.partitions) for side, held in part._asdict().items()
        }
        arrays["names"] = np.frombuffer(json.dumps([self.columns, self.levels, self.free_text]).encode(), np.uint8)
        with replacing(rows) as scratch, scratch.open("wb") as file:
            np.savez(file, **{name: array for name, array in arrays.items() if array is not None})
        self.facts.save(facts)

    @classmethod
    def load(cls, features: Path, rows: Path, facts: Path) -> Self:
        """The features are memory-mapped, so all workers share one copy."""
        with np.load(rows) as stored:
            arrays = dict(stored)
        columns, levels, free_text = json.loads(arrays["names"].tobytes())
        count = sum(name.startswith("test") for name in arrays)
        return cls(
            features=np.asarray(np.load(features, mmap_mode="r")),
            columns=columns,
            levels=levels,
            labels=arrays["labels"],
            facts=Facts.load(facts),
            units=arrays.get("units"),
            times=arrays.get("times"),
            partitions=[Partition(*(arrays[f"{side}{i}"] for side in Partition._fields)) for i in range(count)],
            free_text=free_text,
            held_out=arrays.get("held_out"),
        )

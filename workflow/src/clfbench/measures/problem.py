"""What scoring must know about a data set's classes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from clfbench.arrays import Array
from clfbench.errors import UserError, quoted, suggest
from clfbench.study.datasets import DatasetEntry

# Pairs of labels, negative first, that say by themselves which class is positive.
USUAL_PAIRS = [("0", "1"), ("-1", "1"), ("false", "true"), ("no", "yes")]


def default_positive(classes: Sequence[str], counts: Sequence[int]) -> int:
    """Of two classes, the one that is positive by custom, or else the rarer."""
    first, second = (re.sub(r"^\+|[.,]0+$", "", name.casefold().replace("−", "-")) for name in classes)
    if (first, second) in USUAL_PAIRS:
        return 1
    if (second, first) in USUAL_PAIRS:
        return 0
    return 0 if counts[0] < counts[1] else 1


@dataclass(frozen=True)
class Problem:
    classes: Sequence[str]
    positive: int | None = None  # set exactly when there are two classes
    costs: Array | None = None  # (truth, predicted)
    disagreement: Array | None = None  # (truth, predicted): the weights of weighted kappa

    @classmethod
    def of(cls, entry: DatasetEntry, classes: Sequence[str], counts: Sequence[int]) -> Self:
        """Read the entry's keys. `counts` are the class sizes without test files, which must not decide `positive`."""

        def index(key: str, name: str) -> int:
            if name not in classes:
                raise UserError(f"`{key}` names {name!r}, which is not a class. {suggest(name, classes)}")
            return classes.index(name)

        positive = None if entry.positive is None else index("positive", entry.positive)
        if len(classes) > 2 and (positive is not None or entry.prevalence):
            raise UserError(
                f"`positive` and `prevalence` need two classes, but there are {len(classes)}: {quoted(classes)}. "
                "Remove the key; each class is then scored against the rest."
            )
        if len(classes) == 2 and positive is None:
            positive = default_positive(classes, counts)

        costs = disagreement = None
        if entry.order is not None:
            places = [index("order", name) for name in entry.order]
            if sorted(places) != list(range(len(classes))):
                raise UserError(f"`order` must name each class once: {quoted(classes)}.")
            rank = np.argsort(places)
            disagreement = np.abs(rank[:, None] - rank) ** (2.0 if entry.weights == "quadratic" else 1.0)
        if entry.costs is not None:
            costs = disagreement = 1 - np.eye(len(classes))
            for truth, row in entry.costs.items():
                for predicted, cost in row.items():
                    costs[index("costs", truth), index("costs", predicted)] = cost
        return cls(classes, positive, costs, disagreement)

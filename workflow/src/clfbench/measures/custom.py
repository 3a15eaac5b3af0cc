"""A user's own measures, named by import path."""

from dataclasses import dataclass
from math import inf

import numpy as np

from clfbench.arrays import Array
from clfbench.errors import UserError
from clfbench.imports import load_object
from clfbench.measures.registry import Measure
from clfbench.measures.stack import Confusion, Stack
from clfbench.study.measures import MeasureEntry


def own_measure(name: str, entry: MeasureEntry) -> Measure:
    return Measure(
        name,
        entry.label or name,
        f"computed by {entry.function}",
        entry.needs,
        _EachSplit(entry.function),
        bounds=entry.range or (-inf, inf),
        better=entry.better if entry.ideal is None else f"nearer to {entry.ideal:g}",
        ideal=entry.ideal,
        undefined=f"{entry.function} returns NaN or divides by zero",
    )


@dataclass(frozen=True)
class _EachSplit:
    """Calls the user's function once a split. With two classes, the positive one is always class 1."""

    function: str

    def __call__(self, given: Confusion | Stack) -> Array:
        order = slice(None, None, -1 if given.problem.positive == 0 else 1)
        if isinstance(given, Confusion):
            matrices = given.matrix[..., order, order]
            calls = [(matrix,) for matrix in matrices.reshape(-1, *matrices.shape[-2:])]
            return self._values(calls).reshape(matrices.shape[:-2])
        truth = np.arange(given.classes)[order][given.truth]
        scores = given.given_scores if given.problem.positive is None else given.given_scores[:, given.problem.positive]
        return self._values([(truth[part], scores[part]) for part in given.entries_by_split()])

    def _values(self, calls: "list[tuple[Array]] | list[tuple[Array, Array]]") -> Array:
        function = load_object(self.function)
        try:
            with np.errstate(divide="ignore", invalid="ignore"):
                values = np.array([float(function(*arguments)) for arguments in calls])
        except Exception as error:
            raise UserError(f"the measure {self.function} raised {type(error).__name__}: {error}") from error
        return np.where(np.isfinite(values), values, np.nan)

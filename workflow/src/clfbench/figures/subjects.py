"""What figures are drawn from."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from clfbench.arrays import Array, divide, mean_of_defined
from clfbench.comparison.result import Comparison
from clfbench.evaluation.result import Evaluation
from clfbench.evaluation.scoring import as_one_split, confusion_of, stack_of
from clfbench.formatting import counted
from clfbench.measures.problem import Problem
from clfbench.measures.stack import Confusion, Stack
from clfbench.splitting.splits import Splits
from clfbench.training.predictions import Cell


@dataclass(frozen=True)
class ComparisonSubject:
    comparison: Comparison
    evaluation: Evaluation | None  # None across data sets


@dataclass(frozen=True)
class PredictionSubject:
    """One data set under one validation. Figures that are given the same subject share its sorted scores."""

    splits: Splits
    cells: Mapping[str, Cell]  # no failed ones
    problem: Problem
    prevalence: float | None
    recall_target: float

    @property
    def leaves_one_out(self) -> bool:
        return self.splits.design.traits.leaves_one_out

    @cached_property
    def stacks(self) -> dict[str, Stack]:
        """Under leave-one-out the labels form one split, and there are no scores: each comes from another model."""
        stacks = {name: stack_of(cell.test, self.splits, self.problem) for name, cell in self.cells.items()}
        if self.leaves_one_out:
            return {name: replace(as_one_split(stack), scores=None) for name, stack in stacks.items()}
        return stacks

    @cached_property
    def confusions(self) -> dict[str, Confusion]:
        """Summed over splits."""
        return {name: confusion_of(stack).pooled() for name, stack in self.stacks.items()}

    @cached_property
    def class_sizes(self) -> Array:
        return np.bincount(self.splits.labels[self.splits.labelled], minlength=len(self.problem.classes))

    @property
    def tested_classes(self) -> Array:
        return np.flatnonzero(sum(confusion.support for confusion in self.confusions.values()))

    def hardest_classes(self, most: int) -> list[int]:
        """Those with the lowest recall over all classifiers, in class order."""
        recalls = [divide(confusion.counts.tp, confusion.support) for confusion in self.confusions.values()]
        return sorted(np.argsort(mean_of_defined(np.array(recalls), axis=0), kind="stable")[:most].tolist())

    @property
    def focus(self) -> int:
        """The positive class or, among several, the rarest that was tested."""
        if self.problem.positive is not None:
            return self.problem.positive
        return int(min(self.tested_classes, key=lambda index: self.class_sizes[index]))

    def named(self, index: int) -> str:
        """A class within a sentence, where a name such as 1 or `no` needs its quotes."""
        return f"“{self.problem.classes[index]}”"

    def left_out(self, shown: int, lacking: str) -> str:
        """A sentence to append to a caption; empty if every classifier is shown."""
        missing = len(self.cells) - shown
        return f" Left out for lack of {lacking}: {counted(missing, 'classifier')}." if missing else ""

    def over_splits(self, how: str) -> str:
        """A clause such as `, averaged over the 10 test sets`; empty if there is one."""
        if len(self.splits) == 1:
            return ""
        sets = self.splits.design.traits.test_rows
        return f", {'summed' if self.leaves_one_out else how} over the {counted(len(self.splits), sets)}"

"""Finding the data sets that hold the same rows, and so are not independent evidence."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from math import inf

from clfbench.data.dataset import Facts
from clfbench.data.sketches import SKETCH_SIZE
from clfbench.study.datasets import DatasetEntry

# Shares of the smaller data set. Unrelated ones can have a row or a column in common, such as the day of the week.
SHARED_ROWS = 0.1
SHARED_COLUMNS = 0.5
FEWEST_SHARED = 2


def related_datasets(entries: Mapping[str, DatasetEntry], facts: Mapping[str, Facts]) -> list[list[str]]:
    """Each group of two or more that are linked by shared rows, in the study's order."""

    def source(name: str) -> tuple[str, str | None, str | None]:
        return facts[name].sha256, entries[name].member, entries[name].sheet

    group_of = {name: {name} for name in entries}
    for a, b in combinations(entries, 2):
        if (
            source(a) == source(b)
            or _overlap(facts[a].row_sketch, facts[b].row_sketch) >= SHARED_ROWS
            or _overlap(facts[a].column_sketch, facts[b].column_sketch) >= SHARED_COLUMNS
            or (facts[a].label_sketch and facts[a].label_sketch == facts[b].label_sketch)
        ):
            joined = group_of[a] | group_of[b]
            group_of |= dict.fromkeys(joined, joined)
    groups = dict.fromkeys(tuple(name for name in entries if name in group) for group in group_of.values())
    return [list(group) for group in groups if len(group) > 1]


def _overlap(a: Sequence[int], b: Sequence[int]) -> float:
    """The share of the smaller set that the other holds too. A sketch keeps a set's lowest hashes, in order."""
    shared = len(set(a) & set(b))
    if shared < FEWEST_SHARED:
        return 0
    known_to_both = min(sketch[-1] if len(sketch) == SKETCH_SIZE else inf for sketch in (a, b))
    return shared / min(sum(value <= known_to_both for value in sketch) for sketch in (a, b))

"""The bars of a critical-difference diagram: which classifiers each joins, and at what height."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clfbench.arrays import Array


@dataclass(frozen=True)
class Bar:
    """Members are places in the order of mean rank."""

    members: tuple[int, ...]
    # None: no two members are separated. Otherwise the bar speaks only of this member against each other one.
    anchor: int | None = None


def bars_of(alike: Array) -> list[Bar]:
    """Show every pair that is `alike`, a symmetric matrix, and no other.

    A plain bar is a longest run of neighbours that are all alike. A pair can also be alike across a classifier that
    differs from one of them. No plain bar can show that, so such pairs get an anchored one.
    """
    bars, reach = [], 0
    shown = np.eye(len(alike), dtype=bool)
    for first in range(len(alike)):
        last = max(first, reach)
        while last + 1 < len(alike) and alike[first : last + 1, last + 1].all():
            last += 1
        if last > max(first, reach):
            bars.append(Bar(tuple(range(first, last + 1))))
            shown[first : last + 1, first : last + 1] = True
        reach = last
    missing = alike & ~shown
    while missing.any():
        anchor = int(missing.sum(axis=1).argmax())
        bars.append(Bar(tuple(sorted([anchor, *np.flatnonzero(missing[anchor]).tolist()])), anchor))
        missing[anchor] = missing[:, anchor] = False
    return bars


def levels_of(bars: Sequence[Bar]) -> list[int]:
    """The first level on which each bar keeps clear of the others."""
    taken: list[set[int]] = [set() for _ in bars]
    levels = []
    for bar in bars:
        with_neighbours = range(bar.members[0] - 1, bar.members[-1] + 2)
        levels.append(min(level for level, used in enumerate(taken) if used.isdisjoint(with_neighbours)))
        taken[levels[-1]].update(with_neighbours[1:-1])
    return levels


def numbers_of(bars: Sequence[Bar], place: int) -> str:
    """For the CSV file: the bars that this classifier is on, with `*` where it is the anchor."""
    on = {number: bar for number, bar in enumerate(bars, 1) if place in bar.members}
    return " ".join(f"{number}*" if bar.anchor == place else str(number) for number, bar in on.items())

"""The params that a user's own search, such as GridSearchCV, will set on the estimators inside it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from clfbench.training.components import components, has_params

_SPACES = ("param_grid", "param_distributions", "search_spaces")


@dataclass(frozen=True)
class Searched:
    """One key of a search's grid."""

    grid: dict[str, Any]
    key: str
    owners: list[Any]  # the estimators that have this param; several where the grid also lists estimators

    @property
    def name(self) -> str:
        return self.key.rpartition("__")[2]

    @property
    def is_listed(self) -> bool:
        """Whether the values are written out, and not drawn from a distribution."""
        return isinstance(self.grid[self.key], Sequence | np.ndarray)

    @property
    def values(self) -> list[Any]:
        """A distribution stands for itself."""
        values = list(self.grid[self.key]) if self.is_listed else [self.grid[self.key]]
        return [value.item() if isinstance(value, np.generic) else value for value in values]


def searched_params(estimator: Any) -> Iterator[Searched]:
    for _, params in components(estimator):
        for space in _SPACES:
            yield from _in_space(params.get(space), [params.get("estimator")])


def _in_space(space: Any, estimators: list[Any]) -> Iterator[Searched]:
    for grid in space if isinstance(space, list | tuple) else [space]:
        for key in grid if isinstance(grid, dict) else ():
            searched = Searched(grid, key, _at(key.rpartition("__")[0], estimators, grid))
            yield searched
            if searched.name in _SPACES:  # a search for the grid of a search inside it
                yield from _in_space(searched.values, _at("estimator", searched.owners, {}))


def _at(path: str, estimators: list[Any], grid: dict[str, Any]) -> list[Any]:
    """The estimators that can stand at a path such as `model__estimator`."""
    found = estimators
    if path in grid:
        found = Searched(grid, path, []).values
    elif path:
        outer, _, name = path.rpartition("__")
        found = [it.get_params().get(name) for it in _at(outer, estimators, grid)]
    return list(filter(has_params, found))

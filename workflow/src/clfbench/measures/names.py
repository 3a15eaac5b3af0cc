"""Finding a measure by the name that a user gives it."""

from collections.abc import Mapping

from clfbench.errors import UserError, suggest
from clfbench.measures.registry import Measure


def measure_named(key: str, name: str, measures: Mapping[str, Measure]) -> Measure:
    """`key` is where the name was given, for the message."""
    if name not in measures:
        raise UserError(f"{key}: {name!r} is not known here. {suggest(name, measures)}")
    return measures[name]

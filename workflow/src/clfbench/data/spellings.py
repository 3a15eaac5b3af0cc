"""Categories that are written in several ways, as when a spreadsheet or pandas has turned `01` into `1`."""

from collections import Counter
from collections.abc import Collection, Iterable

from clfbench.readers.columns import BOOLEANS
from clfbench.readers.numbers import parse_number


def _as_pandas_writes(value: str) -> str:
    """The one spelling that all ways to write the same number or boolean share."""
    if value.lower() in BOOLEANS:
        return value.title()
    number = parse_number(value)
    return str(float(number)) if abs(number) < 2**53 else value  # longer codes would lose their last digits


def known_spellings(values: Iterable[str], known: Collection[str]) -> dict[str, str]:
    """The `known` category that each other value stands for, where just one is the same number or boolean."""
    is_known = set(known).__contains__
    if not (others := [value for value in values if not is_known(value)]):
        return {}
    shared = list(map(_as_pandas_writes, known))
    counts = Counter(shared)
    meant = {spelling: level for spelling, level in zip(shared, known, strict=True) if counts[spelling] == 1}
    return {value: meant[spelling] for value in others if (spelling := _as_pandas_writes(value)) in meant}


def spellings_of_pandas(known: Collection[str]) -> dict[str, str]:
    """pandas reads the category `01` as 1 or, in a column with gaps, as 1.0, and `true` as True."""
    spellings = list(map(_as_pandas_writes, known))
    return known_spellings([*spellings, *(spelling.removesuffix(".0") for spelling in spellings)], known)

"""How the names under `columns` meet a file that has a header of its own."""

from collections.abc import Sequence

from clfbench.errors import UserError
from clfbench.readers.numbers import is_number
from clfbench.readers.table import name_key


def holds_names(rows: list[list[str]], names: Sequence[str]) -> bool:
    """Whether most of these names are in the first row, in any order, and not among the values below it."""
    keys = {name_key(name) for name in names if name and not is_number(name)}
    found = {
        name_key(cell)
        for index, cell in enumerate(rows[0])
        if name_key(cell) in keys and all(row[index : index + 1] != [cell] for row in rows[1:] if row != rows[0])
    }
    return 2 * len(found) > len(names)


def moved_name(header: Sequence[str], columns: Sequence[str]) -> str | None:
    """The first name that the header has in another place than `columns` has."""
    keys = list(map(name_key, columns))
    moved = (cell for cell, key in zip(header, keys, strict=False) if name_key(cell) != key and name_key(cell) in keys)
    return next(moved, None)


def names_of_own_file(header: Sequence[str], columns: list[str], place: str) -> list[str]:
    """`columns` renames the columns of the study's own file by position, unless its header has the same names."""
    if (moved := moved_name(header, columns)) is None:
        return columns
    by_key, keys = {name_key(name): name for name in columns}, list(map(name_key, header[: len(columns)]))
    if sorted(keys) != sorted(by_key):
        raise UserError(
            f"{place} is a header that has {moved!r} in another place than `columns` has, and other names that differ. "
            "So the columns could be meant by name or by position. Remove `columns`, or make the two agree."
        )
    return [by_key[key] for key in keys]


def names_of_further_file(header: list[str], columns: list[str], own_header: Sequence[str]) -> list[str]:
    """A test file or new file goes by its header, which may use the names that `columns` replaced in the own file."""
    own_keys = list(map(name_key, own_header))
    if list(map(name_key, header[: len(columns)])) == own_keys:
        return [*columns, *header[len(columns) :]]
    renamed = {key: name for key, name in zip(own_keys, columns, strict=False) if key and own_keys.count(key) == 1}
    return [renamed.get(name_key(cell), cell) for cell in header]

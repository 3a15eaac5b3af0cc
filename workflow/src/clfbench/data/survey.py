"""A first `datasets` entry for a file that nobody has described yet."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from clfbench.data.identifiers import identifier_reason, is_long_serial, is_repeating_id
from clfbench.data.labels import read_labels
from clfbench.errors import UserError
from clfbench.readers.columns import ColumnError, read_feature
from clfbench.readers.header import NoHeaderError
from clfbench.readers.read import read_table
from clfbench.readers.table import Table
from clfbench.study.datasets import DatasetEntry

_TARGET_NAMES = ("class", "target", "label", "outcome", "diagnosis", "y")
_MOST_STRAYS = 3


@dataclass
class Survey:
    target: str
    target_is_guessed: bool
    columns: list[str] | None  # made up, for a file without a header
    group: str | None = None
    drop: dict[str, str] = field(default_factory=dict)  # column: why
    missing: dict[str, str] = field(default_factory=dict)  # value: a column of numbers that holds it


def _read(path: Path, target: str | None, scratch: Path) -> tuple[Table, list[str] | None]:
    entry = DatasetEntry(path=str(path), target=None if target and target.isdecimal() else target)
    try:
        return read_table(path, path.name, entry, scratch), None
    except NoHeaderError as error:
        columns = [f"column_{number}" for number in range(1, error.width + 1)]
    if target is not None and not target.isdecimal() and target not in columns:
        raise UserError(f"{path.name} has no header, so give `--target` a column number from 1 to {len(columns)}.")
    return read_table(path, path.name, entry.model_copy(update={"columns": columns}), scratch), columns


def _named_target(table: Table, target: str) -> str:
    if target in table.columns or not target.isdecimal():
        return table.find(target, "--target")
    if not 1 <= int(target) <= len(table.columns):
        raise UserError(f"`--target` is {target}, but the columns of {table.name} run from 1 to {len(table.columns)}.")
    return list(table.columns)[int(target) - 1]


def _guessed_target(table: Table) -> str:
    """A column named like a target, or else the last, first or second, where targets usually stand."""
    names = list(table.columns)
    by_name = [name for usual in _TARGET_NAMES for name in names if name.lower() == usual]
    for name in (*by_name, names[-1], *names[:2]):
        with suppress(UserError):
            read_labels(table, name, [])
            return name
    raise UserError(f"cannot tell which column of {table.name} holds the class. Name it with `--target`.")


def _judge_column(table: Table, name: str, survey: Survey) -> None:
    try:
        feature = read_feature(table, name)
    except ColumnError as error:
        if not 0 < len(error.strays) <= _MOST_STRAYS:
            survey.drop[name] = f"it holds {error.content}"
            return
        survey.missing |= dict.fromkeys(error.strays, name)
        feature = read_feature(table, name, error.strays)
    reason = identifier_reason(name, feature)
    repeats = is_repeating_id(name, feature)
    if survey.columns and name == survey.columns[0] and is_long_serial(feature):
        reason, repeats = "it holds long serial numbers", len(set(feature.values)) < len(table)
    if repeats and survey.group is None:
        survey.group = name
    elif reason or repeats:
        survey.drop[name] = f"it looks like an identifier: {reason or 'it is named like one'}"


def survey_file(path: Path, target: str | None) -> Survey:
    """`target` is a column's name, or its number from 1."""
    with TemporaryDirectory(prefix="clfbench-") as scratch:
        table, columns = _read(path, target, Path(scratch))
        name = _named_target(table, target) if target else table.target or _guessed_target(table)
        survey = Survey(name, not target and not table.target, columns)
        for column in table.columns:
            if column != name and column not in table.ignored:
                _judge_column(table, column, survey)
        return survey

"""The keys of a `datasets` entry as options, for the commands that read a file without a study."""

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from clfbench.errors import UserError


def _true_or_false(text: str) -> bool:
    if text not in ("true", "false"):
        raise ArgumentTypeError(f"expected true or false, not {text!r}")
    return text == "true"


def _repeated(metavar: str, summary: str) -> dict[str, Any]:
    return {"action": "append", "metavar": metavar, "help": f"{summary}; repeat the option for several"}


_SWITCH = {"type": _true_or_false, "metavar": "{true,false}"}
FILE_OPTIONS: dict[str, dict[str, Any]] = {
    "encoding": {"help": "the text encoding, such as cp1252 or utf-16 (default: utf-8)"},
    "separator": {"help": "what stands between the fields: one character, tab or whitespace"},
    "decimal": {"choices": [".", ","], "metavar": "MARK", "help": "the decimal mark: a point or a comma"},
    "sheet": {"help": "the sheet of a workbook"},
    "member": {"metavar": "FILE", "help": "the file inside a zip or tar archive"},
    "header": _SWITCH | {"help": "whether the table's first row holds names"},
    "row_names": _SWITCH | {"help": "whether the first column holds row names that the header omits, as in R"},
    "skip": _repeated("LINE", "a line that is not data, counted from 1") | {"type": int},
}
COLUMN_OPTIONS: dict[str, dict[str, Any]] = {
    "drop": _repeated("COLUMN", "a column that is not a feature"),
    "keep": _repeated("COLUMN", "a feature that looks like an identifier"),
    "categorical": _repeated("COLUMN", "a column of categories that holds numbers"),
    "text": _repeated("COLUMN", "a column of free text"),
    "missing": _repeated("VALUE", "a value that means missing"),
    "unlabelled": _repeated("VALUE", "a value of the target that means that the class is not known"),
    "group": {"metavar": "COLUMN", "help": "a column such as the patient, whose rows no split divides"},
    "time": {"metavar": "COLUMN", "help": "a column that orders the rows in time"},
    "id": {"metavar": "COLUMN", "help": "a column that names the rows"},
}


def add_options(command: ArgumentParser, title: str, options: Mapping[str, dict[str, Any]]) -> None:
    group = command.add_argument_group(title)
    for key, settings in options.items():
        group.add_argument(_option(key), **settings)


def given_keys(arguments: Namespace) -> dict[str, Any]:
    keys = {key: getattr(arguments, key, None) for key in FILE_OPTIONS | COLUMN_OPTIONS}
    if keys["skip"] == [0]:  # how the command line says that no line is skipped
        keys["skip"] = []
    return {key: value for key, value in keys.items() if value is not None}


def _option(key: str) -> str:
    return "--" + key.replace("_", "-")


@contextmanager
def advising_options(keys: Collection[str]) -> Iterator[None]:
    """Reword the readers' advice about these keys, so that `skip: [2, 3]` becomes `--skip 2 --skip 3`."""
    from pydantic import ValidationError

    def as_options(match: re.Match[str]) -> str:
        option = _option(match[1])
        if match[2] is None:
            return f"`{option}`"
        values = (match[2].strip('[]"') or "0").split(", ")
        return "`" + " ".join(f"{option}={it}" if it.startswith("-") else f"{option} {it}" for it in values) + "`"

    try:
        yield
    except ValidationError as error:
        found = error.errors()[0]
        raise UserError(
            ": ".join([*map(_option, map(str, found["loc"][:1])), found["msg"].removeprefix("Value error, ")])
        ) from None
    except UserError as error:
        raise UserError(re.sub(rf"`({'|'.join(keys)})(?:: ([^`]+))?`", as_options, str(error))) from None

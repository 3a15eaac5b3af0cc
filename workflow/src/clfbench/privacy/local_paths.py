"""Paths that tell of the user's machine: absolute ones, and those that leave the study's folder."""

import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from clfbench.privacy.settings import Place, Settings, mapped, param_names

ELSEWHERE = "…"
BEGINNING = r"(?:file:|sqlite:)/+|~[\w-]*/|\.\./|/(?=[\w.])"
NAME = r"[^\s/\"'<>|,;:()\[\]]"
# A folder's name may hold spaces, apostrophes and brackets. Within quotes, so may the file's.
IN_TEXT = re.compile(
    rf"(?<=(?P<quote>[\"']))(?:{BEGINNING})[^\n]{{1,999}}?(?=(?P=quote)(?!\w))"
    rf"|(?<![\w.:/<*…)\]}}-])(?:{BEGINNING})(?:{NAME}++(?:[ ']{NAME}++| ?[(\[][\w ]++[)\]]{NAME}*+){{0,3}}/+)*{NAME}*"
)


def shown_path(path: str, folder: Path) -> str:
    """The path relative to the study's folder if it lies there, and otherwise only its last part."""
    full = Path(os.path.normpath(folder / os.path.expanduser(re.sub(r"^\w+:/+", "/", path))))  # noqa: PTH111
    if full.is_relative_to(folder):
        return full.relative_to(folder).as_posix()
    return ELSEWHERE if full == Path.home() else f"{ELSEWHERE}/{full.name}"


def without_paths(text: str, folder: Path, known: Iterable[str] = ()) -> str:
    """A message or description, with each such path as `shown_path` gives it. `known` are paths that it may hold."""
    for path in filter(re.compile(BEGINNING).match, known):
        text = text.replace(path, shown_path(path, folder))
    if len(folder.parts) > 2:
        text = re.sub(rf"(?<![\w./]){re.escape(str(folder))}/", "", text)  # whatever characters its name holds
    return IN_TEXT.sub(lambda match: shown_path(match[0], folder), text)


def is_local_path(value: object) -> bool:
    """Whether a value is such a path. `/v1/chat` is not one, unless the machine has a folder `/v1`."""
    if not isinstance(value, str) or "\n" in value or not re.match(BEGINNING, value):
        return False
    return not value.startswith("/") or os.path.isdir("/" + value.split("/")[1])  # noqa: PTH112  (any length is safe)


def with_params_moved(settings: Settings, move: Callable[[str], str], place: Place = ()) -> Settings:
    """The study, or the part of it at `place`, with `move(path)` for each param that is such a path."""

    def change(place: Place, value: Any) -> Any:
        return move(value) if param_names(place) and is_local_path(value) else value

    return mapped(settings, change, place)

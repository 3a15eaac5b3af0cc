"""Noting which files and libraries a user's code really uses, in the worker that runs it."""

import os
import sys
import sysconfig
from collections.abc import Sequence
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any

from clfbench.location import LIBRARY, SCRIPTS
from clfbench.results.watched import Watched, watched_file, watched_library

INSTALLED = {"site-packages", "dist-packages"}
SYSTEM_FOLDERS = ("/proc", "/sys", "/dev", "/etc", "/run", "/usr", "/lib", "/System", sys.prefix, sys.base_prefix)
WRITING = os.O_WRONLY | os.O_RDWR


class Watcher:
    def __init__(self, study_folder: Path, ignored: Sequence[Path]) -> None:
        self._folder = study_folder
        self._ignored = [*ignored, LIBRARY, SCRIPTS, Path(sysconfig.get_path("stdlib"))]
        self._imported_before = set(sys.modules)
        self._read: dict[Path, Watched | None] = {}
        self._written: set[Path] = set()

    def on_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        """An audit hook. Python raises `open` for imports too."""
        if event == "os.rename" and not isinstance(arguments[1], int):
            self._written.add(_absolute(arguments[1]))
        if event != "open" or isinstance(arguments[0], int):
            return
        path = _absolute(arguments[0])
        if arguments[2] & WRITING:
            self._written.add(path)
        elif path.suffix == ".pyc" and path.parent.name == "__pycache__" and path.name.count(".") == 2:
            self._note(Path(source_from_cache(path)))
        else:
            self._note(path)

    def _note(self, path: Path) -> None:
        if path not in self._read:
            self._read[path] = None  # reading it for its fingerprint raises the event again
            if self._is_users(path) and (path.is_file() or not path.exists()):
                self._read[path] = watched_file(path, self._folder)

    def _is_users(self, path: Path) -> bool:
        if INSTALLED.intersection(path.parts) or any(map(path.is_relative_to, self._ignored)):
            return False
        return path.is_relative_to(self._folder) or not any(map(path.is_relative_to, SYSTEM_FOLDERS))

    def watched(self) -> list[Watched]:
        """All that was used so far. What the code wrote itself, such as a log or a cache, is not an input."""
        libraries, module_names = set(), {}
        for name in sys.modules.keys() - self._imported_before:
            file = vars(sys.modules[name]).get("__file__") if hasattr(sys.modules[name], "__dict__") else None
            if not isinstance(file, str):
                continue
            if INSTALLED.intersection(Path(file).parts):
                libraries.add(name.partition(".")[0])
            else:
                self._note(_absolute(file))  # a compiled module is not opened by Python
                module_names[_absolute(file)] = name
        files = [
            watched._replace(module=module_names.get(path, ""))
            for path, watched in list(self._read.items())
            if watched and path not in self._written
        ]
        return [*files, *map(watched_library, sorted(libraries))]


def _absolute(path: str | bytes | os.PathLike[str]) -> Path:
    return Path(os.path.abspath(os.fsdecode(path)))  # noqa: PTH100  (a link must stay one: it may point elsewhere later)


_watchers: list[Watcher] = []  # at most one, since an audit hook cannot be removed


def start_watching(study_folder: Path, ignored: Sequence[Path]) -> None:
    _watchers.append(Watcher(study_folder, ignored))
    sys.addaudithook(_watchers[0].on_event)


def watched_so_far() -> list[Watched]:
    """Empty in a worker that runs none of the user's code."""
    return _watchers[0].watched() if _watchers else []

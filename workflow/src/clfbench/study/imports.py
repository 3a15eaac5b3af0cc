"""The code that a study names."""

from collections.abc import Iterator
from typing import Any


def import_paths(entry: Any) -> Iterator[str]:
    """Every import path in this part of a study, which is given as plain dicts and lists."""
    if isinstance(entry, dict):
        if "classifiers" in entry and isinstance(entry.get("figures"), dict):  # the whole study
            yield from entry["figures"].values()
        yield from (entry[key] for key in ("class", "import", "function", "loader") if isinstance(entry.get(key), str))
        if isinstance(entry.get("loader"), str) and (test := entry.get("test")):
            yield from test.values() if isinstance(test, dict) else [test]
        entry = list(entry.values())
    if isinstance(entry, list):
        for item in entry:
            yield from import_paths(item)


def top_modules(entry: Any) -> set[str]:
    return {path.partition(".")[0] for path in import_paths(entry)}

"""What identifies the code behind an import path, found without importing it."""

import ast
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property
from importlib import metadata
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from clfbench.files import sha256

# Looking a distribution up by module means reading every installed package's file list.
DISTRIBUTIONS = {"sklearn": "scikit-learn", "imblearn": "imbalanced-learn", "yaml": "pyyaml"}


def _import_paths(entry: Any) -> Iterator[str]:
    if isinstance(entry, dict):
        yield from (entry[key] for key in ("class", "import", "function") if isinstance(entry.get(key), str))
    for item in entry.values() if isinstance(entry, dict) else entry if isinstance(entry, list) else ():
        yield from _import_paths(item)


@cache
def versions_of(top_module: str) -> dict[str, str]:
    """The installed distributions that provide this module."""
    with suppress(metadata.PackageNotFoundError, ValueError):
        name = DISTRIBUTIONS.get(top_module, top_module)
        return {name: metadata.version(name)}
    return {name: metadata.version(name) for name in _distributions().get(top_module, [])}


@cache
def _distributions() -> dict[str, list[str]]:
    return dict(metadata.packages_distributions())


class Sources:
    """An installed library is identified by its version; a user's module by its text and all that it imports."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.versions: dict[str, str] = {}
        self.files: dict[str, Path] = {}  # by module name
        self._seen: set[str] = set()

    def identity(self) -> dict[str, str]:
        return self.versions | {f"{name}.py": sha256(path) for name, path in self.files.items()}

    @cached_property
    def _subfolders(self) -> list[str]:
        files = (file for pattern in ("*/*.py", "*/*/*.py", "*/*/*/__init__.py") for file in self.folder.glob(pattern))
        return sorted(
            {str(folder) for file in files for folder in file.parents[:2] if folder.is_relative_to(self.folder)}
        )

    def add(self, path: str) -> None:
        top, *rest = path.split(".")
        if not top or path in self._seen or top in ("clfbench", "__main__"):
            return
        self._seen.add(path)
        spec = PathFinder.find_spec(top, [str(self.folder)])
        if spec is None or spec.origin is None:  # a bare folder does not hide an installed package
            if top in sys.stdlib_module_names:
                return
            spec = find_spec(top) or spec
        # A module may add a folder to `sys.path` before it imports from there.
        spec = spec or PathFinder.find_spec(top, self._subfolders)
        if spec is None:
            return
        place = Path(spec.origin or next(iter(spec.submodule_search_locations or []), ""))
        is_installed = not {"site-packages", "dist-packages"}.isdisjoint(place.parts)
        if is_installed or not place.is_relative_to(self.folder) or any(place.parent.parent.glob("*.dist-info")):
            self.versions |= versions_of(top)
        if is_installed:
            return
        name, stem = top, place.parent if place.name == "__init__.py" else place.with_suffix("")
        for part in [*rest, ""]:
            for file in (stem / "__init__.py", stem.with_name(f"{stem.name}.py")):
                if file.is_file():
                    self._add_file(name, file)
            for file in sorted(stem.glob("*.py")) if part == "*" else ():
                self._add_file(f"{name}.{file.stem}".removesuffix(".__init__"), file)
            name, stem = f"{name}.{part}", stem / part

    def _add_file(self, name: str, file: Path) -> None:
        if name in self.files:
            return
        self.files[name] = file
        package = name.split(".") if file.name == "__init__.py" else name.split(".")[:-1]
        with suppress(SyntaxError, ValueError):  # importing it will name the fault
            for node in ast.walk(ast.parse(file.read_bytes())):
                if isinstance(node, ast.Import | ast.ImportFrom):
                    base = []
                    if isinstance(node, ast.ImportFrom):
                        base = package[: len(package) - node.level + 1] if node.level else []
                        base += [node.module] if node.module else []
                    for alias in node.names:
                        self.add(".".join([*base, alias.name]))


def sources_of(entry: Any, folder: Path) -> Sources:
    """Of every import path in a dumped part of the study."""
    sources = Sources(folder)
    for path in _import_paths(entry):
        sources.add(path)
    return sources

"""A run's packages as a requirements file."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from importlib import metadata

NOT_PINNED = ("clfbench", "python")


def requirements(packages: Mapping[str, str]) -> str:
    """The recorded versions and, while those are still the installed ones, all that they depend on."""
    pins = {_normal(name): version for name, version in packages.items() if name != "python"}
    installed = _with_dependencies(pins)
    if all(installed.get(name) == version for name, version in pins.items()):
        pins = installed
    lines = [f"# Made with Python {packages['python']} and clfbench {packages['clfbench']}. Install that release too."]
    lines += [f"{name}=={version}" for name, version in sorted(pins.items()) if name not in NOT_PINNED]
    return "\n".join(lines) + "\n"


def _normal(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def _with_dependencies(names: Iterable[str]) -> dict[str, str]:
    """The installed versions of these packages and their dependencies, except those for some platform or extra."""
    versions: dict[str, str] = {}
    waiting = list(names)
    while waiting:
        if (name := waiting.pop()) not in versions:
            with suppress(metadata.PackageNotFoundError):
                package = metadata.distribution(name)
                versions[name] = package.version
                waiting += [
                    _normal(re.split(r"[^\w.-]", line)[0]) for line in package.requires or [] if ";" not in line
                ]
    return versions

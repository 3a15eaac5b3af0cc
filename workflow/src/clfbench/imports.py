"""Objects that a study names by import path."""

import pickle
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from clfbench.errors import UserError, suggest

# `clfbench.run` keeps objects that have no import path here, beside the study. It names each as `NAME@HASH`.
OBJECTS = Path(".clfbench", "objects")


@contextmanager
def importing_from(study_folder: Path) -> Iterator[None]:
    """Let the user's modules be found, in a process that is not a run's worker."""
    sys.path.insert(0, str(study_folder))
    try:
        yield
    finally:
        sys.path.remove(str(study_folder))


@cache
def _kept_object(path: str) -> Any:
    name, _, key = path.partition("@")
    for folder in sys.path:
        if key.isalnum() and (file := Path(folder, OBJECTS, key)).is_file():
            return pickle.loads(file.read_bytes())
    raise UserError(
        f"{name} was an object in a Python session, and is not kept here. Pass it to `clfbench.run` again, "
        "or put it in a module and name that."
    )


def load_object(path: str) -> Any:
    """The class or function at a dotted path such as `sklearn.svm.SVC`."""
    if "@" in path:
        return _kept_object(path)
    module_name, _, name = path.rpartition(".")
    if not module_name:
        raise UserError(f"{path!r} is not an import path. Give the module too, as in sklearn.svm.SVC.")
    try:
        module = resolve_name(f"{module_name}:")
        return getattr(module, name)
    except ModuleNotFoundError as error:
        raise UserError(
            f"cannot import {path}: {error}. Check the spelling, install its package, or put the module beside the "
            "study file."
        ) from None
    except Exception as error:
        if isinstance(error, AttributeError) and error.name == name:
            public = [known for known in dir(error.obj) if not known.startswith("_")]
            raise UserError(f"{module_name} has no {name!r}. {suggest(name, public)}") from None
        raise UserError(f"importing {path} raised {type(error).__name__}: {error}") from None

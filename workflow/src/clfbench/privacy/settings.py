"""The values in a study, or in its form in a manifest, and which of them are secrets."""

import os
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

from clfbench.errors import UserError
from clfbench.privacy.finding import HIDDEN, is_credential, is_secret, without_secrets

Place: TypeAlias = tuple[Any, ...]  # the keys that lead to a value
Settings = TypeVar("Settings")

PARAMS = ("params", "tune")


def variable_of(value: Any) -> str | None:
    """The NAME of a value that is `{env: NAME}`."""
    return str(value["env"]) if isinstance(value, dict) and list(value) == ["env"] else None


def resolved(value: Any) -> str:
    """A text as it is, or the text that `{env: NAME}` stands for."""
    name = variable_of(value)
    if name is None:
        return str(value)
    if name not in os.environ:
        raise UserError(
            f"the environment variable {name} is not set. Set it where clfbench runs, as with `export {name}=…`."
        )
    return os.environ[name]


def mapped(settings: Settings, change: Callable[[Place, Any], Any], place: Place = ()) -> Settings:
    """A copy with `change` applied to every single value, of which `{env: NAME}` is one."""
    value: Any = settings
    if hasattr(value, "model_copy"):  # an entry of the study, which remembers which of its keys were written
        fields = {key: mapped(item, change, (*place, key)) for key, item in value}
        value = value.model_copy(update={key: fields[key] for key, item in value if fields[key] != item})
    elif isinstance(value, dict) and not variable_of(value):
        value = {key: mapped(item, change, (*place, key)) for key, item in value.items()}
    elif isinstance(value, list | tuple):
        value = type(value)(mapped(item, change, (*place, index)) for index, item in enumerate(value))
    else:
        value = change(place, value)
    return value  # type: ignore[no-any-return]


def values_in(settings: object) -> dict[Place, Any]:
    found: dict[Place, Any] = {}
    mapped(settings, found.setdefault)
    return found


def param_names(place: Place) -> list[str]:
    """The name of the estimator's param that holds this place, and the keys within it. Empty for any other place."""
    starts = [index for index, key in enumerate(place) if index >= 2 and key in PARAMS]
    if place[:1] != ("classifiers",) or not starts or place[-1] in ("class", "import"):
        return []
    return [key for key in place[starts[-1] + 1 :] if isinstance(key, str)]


def _hidden_value(place: Place, value: Any, only_credentials: bool) -> Any:
    names = param_names(place)
    # YAML reads a password of digits as a number.
    if type(value) is int and len(names) == 1 and value > 999 and is_credential(names[0], str(value)):
        return HIDDEN
    if not isinstance(value, str) or not (names or place[-1] in ("url", "uri")):
        return value
    is_whole = is_credential if only_credentials else is_secret
    return HIDDEN if any(is_whole(name, value) for name in names) else without_secrets(value, only_credentials)


def hidden(settings: Settings, place: Place = ()) -> Settings:
    """The study, or the part of it at `place`, with `***` for each secret."""
    return mapped(settings, lambda place, value: _hidden_value(place, value, only_credentials=False), place)


def without_credentials(study: Settings) -> Settings:
    """The study without its passwords and keys, as the store's hashes see it.

    A value that only looks secret stays, since a change to it may well change predictions.
    """
    return mapped(study, lambda place, value: _hidden_value(place, value, only_credentials=True))


def written_secrets(study: object) -> dict[Place, str]:
    """The values that hold a secret."""
    values = {place: value for place, value in values_in(study).items() if isinstance(value, str | int)}
    return {place: str(value) for place, value in values.items() if hidden(value, place) != value}


def to_fill_in(study: object) -> list[Place]:
    """The places at which `***` stands for a secret that training needs."""
    values = values_in(study).items()
    return [place for place, value in values if HIDDEN in str(value) and (param_names(place) or place[-1] == "url")]


def variables_in(study: object) -> dict[Place, str]:
    return {place: name for place, value in values_in(study).items() if (name := variable_of(value))}


def dotted(place: Place) -> str:
    return ".".join(map(str, place))

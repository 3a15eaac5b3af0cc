"""What all parts of the study file share."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, model_validator

from clfbench.errors import suggest
from clfbench.privacy.settings import variable_of


def _check_address(given: Any) -> Any:
    if not (isinstance(given, str | None) or (variable_of(given) and isinstance(given["env"], str))):
        raise ValueError("give an address, or `{env: NAME}` for the address in an environment variable.")
    return given


Address = Annotated[str | dict[Literal["env"], str] | None, BeforeValidator(_check_address)]


class Entry(BaseModel):
    """A mapping in the study file. Each field's description is its line in the manual and in the JSON Schema."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, serialize_by_alias=True, allow_inf_nan=False, defer_build=True
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key in given if isinstance(given, dict) else ():
            if key not in known:
                raise ValueError(f"unknown key {key!r}. {suggest(str(key), known)}")
        return given

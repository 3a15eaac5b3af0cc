"""Look inside an estimator, at the estimators that it holds and at what each says of itself."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import InputTags, get_tags

from clfbench.errors import UserError

PARAMS_RULE = (
    "scikit-learn's rule is that `__init__` names each param, and stores it unchanged under that very name, as in "
    "`self.C = C`. Anything else belongs in `fit`."
)


def has_params(value: Any) -> bool:
    return hasattr(value, "get_params") and not isinstance(value, type)


def own_params(estimator: Any) -> dict[str, Any]:
    """The estimator's params, without those of the estimators inside it."""
    try:
        if isinstance(estimator, BaseEstimator):
            return dict(estimator.get_params(deep=False))
        params = estimator.get_params() if has_params(estimator) else {}
        return {name: value for name, value in params.items() if "__" not in name}
    except (AttributeError, RuntimeError) as error:  # scikit-learn's errors for a missing attribute, and for *args
        cause = "its `__init__` takes *args" if "varargs" in str(error) else error
        raise UserError(f"the params of {type(estimator).__name__} cannot be read: {cause}. {PARAMS_RULE}") from None


def leaves(value: Any) -> Iterator[Any]:
    """Everything in nested lists and mappings, their keys included."""
    if isinstance(value, dict | list | tuple):
        for item in value.items() if isinstance(value, dict) else value:
            yield from leaves(item)
    elif isinstance(value, np.ndarray) and value.dtype == object:
        yield from leaves(value.tolist())
    else:
        yield value


def components(value: Any) -> Iterator[tuple[Any, dict[str, Any]]]:
    """Each estimator in this value, at any depth, with its own params. Outer ones come first."""
    for estimator in filter(has_params, leaves(value)):
        params = own_params(estimator)
        yield estimator, params
        yield from components(list(params.values()))


def package_of(value: Any) -> str:
    """The top-level package that defines this class or function, or this object's class."""
    return str(getattr(value, "__module__", "")).partition(".")[0]


def is_scikit_learns(value: Any) -> bool:
    """Whether the value comes from scikit-learn, or from imbalanced-learn, which has the same conventions."""
    return package_of(value) in ("sklearn", "imblearn")


def is_sampler(step: Any) -> bool:
    return hasattr(step, "fit_resample")


def input_tags(estimator: Any) -> InputTags:
    """What input it declares that it takes. One that declares nothing takes dense numbers of either sign."""
    return get_tags(estimator).input_tags if hasattr(estimator, "__sklearn_tags__") else InputTags()

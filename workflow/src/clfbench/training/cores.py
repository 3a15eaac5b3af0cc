"""Let one fit use its cores, and no more."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from joblib import parallel_config
from threadpoolctl import threadpool_limits

from clfbench.training.components import components


def runs_fits_in_parallel(estimator: Any) -> bool:
    """Whether it is a search or an ensemble of other estimators, whose fits can fill the cores by themselves."""
    for component, params in components(estimator):
        holds_others = "cv" in params or any(components(list(params.values())))
        if hasattr(component, "predict") and holds_others and params.get("n_jobs", 1) != 1:
            return True
    return False


@contextmanager
def one() -> Iterator[None]:
    with parallel_config(backend="sequential"):
        yield


@contextmanager
def several(count: int, estimator: Any) -> Iterator[None]:
    """Let a fit use this many cores. joblib gets threads, since processes would outlive the fit."""
    for_compiled_code = 1 if runs_fits_in_parallel(estimator) else count
    with parallel_config(backend="threading", n_jobs=count), threadpool_limits(for_compiled_code):
        yield

"""Compare classifiers: shared splits, stored predictions, the tests that the design allows, and a report."""

from typing import TYPE_CHECKING

__version__ = "0.1.0"

__all__ = ["compare"]

if TYPE_CHECKING:
    from clfbench.api.comparing import compare


def __getattr__(name: str) -> object:
    """`compare` loads on first use, so that the command starts quickly."""
    if name != "compare":
        raise AttributeError(f"module 'clfbench' has no attribute {name!r}")
    from clfbench.api.comparing import compare

    return compare

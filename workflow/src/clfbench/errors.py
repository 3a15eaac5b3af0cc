"""Mistakes that a user can fix."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from difflib import SequenceMatcher, get_close_matches


class UserError(ValueError):
    """A mistake in the study, its data or the way that clfbench was called.

    The message names the cause and the fix. The command shows it without a traceback.
    """


class TrainingRowsError(UserError):
    """One set of training rows cannot give what a classifier needs. Others may, so a run loses only that cell."""


@contextmanager
def naming(place: object) -> Iterator[None]:
    """Put the file or key that a mistake concerns before its message."""
    try:
        yield
    except UserError as error:
        raise UserError(f"{place}: {error}") from None


def quoted(values: Iterable[object], most: int = 12) -> str:
    """A short list for a message, such as `'a', 'b' and 3 more`."""
    texts = [repr(str(value)[:60]) for value in values]
    rest = f" and {len(texts) - most} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest


def suggest(found: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or else lists them."""
    by_folded = {name.casefold(): name for name in known}
    if near := get_close_matches(found.casefold(), by_folded, n=3):
        likeness = {name: SequenceMatcher(None, name, found.casefold()).ratio() for name in near}
        nearest = sorted(name for name in near if likeness[name] == likeness[near[0]])
        return f"Did you mean {' or '.join(repr(by_folded[name]) for name in nearest)}?"
    return f"Choose from {quoted(by_folded.values(), most=40)}."


def check_known(kind: str, name: str, known: Collection[str]) -> None:
    """Refuse a name that is not known. `kind` says what it should name, such as "data set"."""
    if name not in known:
        raise UserError(f"there is no {kind} {name!r}. {suggest(str(name), known)}")

"""The `fold` and `group` columns whose values get results of their own, and whether a report may show those values."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from clfbench.arrays import Array
from clfbench.data.roles import in_natural_order
from clfbench.readers.columns import Words
from clfbench.readers.limits import MAX_SUBGROUPS

FEWEST_ROWS_OF_A_SITE = 20  # on average; fewer give no useful estimate
# Nothing tells the surname Bergen from the town. So values are shown only where the column's name says what they are.
_PLACE = re.compile(
    r"(site|cent(er|re)|hospital|clinic|institution|facility|ward|department|lab|laboratory|school|cohort|source|dataset"
    r"|location|city|town|district|county|state|province|region|country|scanner|batch|year)s?(id|name|code)?"
)
_PERSON = re.compile(r"(patient|subject|participant|person|record|case|mrn).*")
_YEAR = re.compile(r"(19|20)\d\d")
_DIGITS_OF_A_RECORD_NUMBER = 4


class Sites(NamedTuple):
    columns: dict[str, pd.Categorical]  # empty in the rows of test files
    numbered: list[str]  # the columns whose values are replaced by `group 1`, `group 2`, ...


def find_sites(
    roles: dict[str, str], folds: Words | None, groups: Words | None, ids: pd.Categorical | None, held_out: Array
) -> Sites:
    """The `fold` and `group` columns, if they divide the development rows into a few large parts."""
    sites = Sites({}, [])
    for name, words in {roles[key]: it for key, it in (("fold", folds), ("group", groups)) if it}.items():
        present = [words.values[code] for code in pd.unique(words.codes[~held_out])]
        most = min(MAX_SUBGROUPS, np.sum(~held_out) / FEWEST_ROWS_OF_A_SITE)
        if re.search("(?i)fold|split", name) or len(present) > most:
            continue
        own = Words(np.where(held_out, -1, words.codes), words.values).recoded(present)
        if _are_places(name, present) and not has_one_id_each(own.codes, ids):
            sites.columns[name] = in_natural_order(own)
        else:
            numbers = [f"group {number}" for number in range(1, len(present) + 1)]
            sites.columns[name] = pd.Categorical.from_codes(own.codes, numbers)
            sites.numbered.append(name)
    return sites


def has_one_id_each(site_codes: Array, ids: pd.Categorical | None) -> bool:
    """Whether the `id` only repeats what the site is, so that each site is one person or thing."""
    if ids is None or not (rows := (site_codes >= 0) & (ids.codes >= 0)).any():
        return False
    return bool(pd.Series(ids.codes[rows]).groupby(site_codes[rows]).nunique().max() == 1)


def _are_places(column: str, values: list[str]) -> bool:
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", column)]
    if any(map(_PERSON.fullmatch, words)) or not any(map(_PLACE.fullmatch, words)):
        return False
    if all(map(_YEAR.fullmatch, values)) and "year" in words:
        return True
    return all(sum(map(str.isdigit, value)) < _DIGITS_OF_A_RECORD_NUMBER for value in values)

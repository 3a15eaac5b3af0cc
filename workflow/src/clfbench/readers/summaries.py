"""Rows that people add to a table and that are no cases: totals, and notes such as its source."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clfbench.arrays import Array
from clfbench.readers.numbers import is_missing, is_number
from clfbench.readers.table import Cells

_SUMMARY = re.compile(r"((grand|overall|sub)[ -]?)?(totals?|sum|mean|average|median):?( ?\(.*\))?", re.I)
_PLAIN_NUMBER = r"^[-+]?\d*\.?\d+([eE][-+]?\d+)?$"
_MOST_LONE_LABELS = 20  # with more, the target is no column of classes, which another check says
_FEWEST_ROWS_SUMMED = 10  # fewer add up to the next by chance
_COLUMNS_SUMMED = 5


def _as_numbers(column: Cells) -> Array:
    """Whatever is no plain number adds nothing to a sum."""
    texts = pc.replace_substring(pc.ascii_trim_whitespace(column), ",", ".")
    return np.asarray(pc.if_else(pc.match_substring_regex(texts, _PLAIN_NUMBER), texts, "0").cast(pa.float64()))


@dataclass(frozen=True)
class Sheet:
    """The columns of a text file or a sheet, as text."""

    columns: list[Cells]
    target: int | None
    _numbers: dict[int, Array] = field(default_factory=dict)  # of the columns that were summed so far

    def suspects(self, last_rows: Mapping[int, list[str]]) -> dict[int, str]:
        """The rows that seem to be no cases, each with the cell by which a message can name it.

        Only the last rows are judged, and those that would be a class of their own.
        """
        rows = {row: [column[row].as_py() for column in self.columns] for row in self._with_lone_labels()}
        found = {}
        for row, cells in sorted({**rows, **last_rows}.items()):
            filled = {place: cell.strip() for place, cell in enumerate(cells) if cell.strip()}
            words = {place: cell for place, cell in filled.items() if not is_number(cell) and not is_missing(cell)}
            telling = [word for place, word in words.items() if self._tells(place, filled, words, cells[place])]
            if telling or self._holds_sums(row, filled):
                found[row] = [*telling, *words.values(), *filled.values()][0]
        return found

    def _with_lone_labels(self) -> list[int]:
        if self.target is None:
            return []
        labels = self.columns[self.target]
        counts = labels.value_counts()
        lone = counts.field("values").filter(pc.equal(counts.field("counts"), 1))
        return np.flatnonzero(pc.is_in(labels, lone)).tolist() if 0 < len(lone) <= _MOST_LONE_LABELS else []

    def _tells(self, place: int, filled: dict[int, str], words: dict[int, str], cell: str) -> bool:
        """Whether this word, which no other row may have in its column, gives its row away."""
        width, is_label = len(self.columns), place == self.target
        is_summary = bool(_SUMMARY.fullmatch(words[place])) and (is_label or place == min(filled) or len(words) == 1)
        # A merged cell repeats its text. Of two columns, a text without a label is an ordinary unlabelled row.
        stands_alone = len(set(filled.values())) == 1 and width > 2
        has_few_features = is_label and width > 1 and 2 * (len(filled) - 1) <= width - 1
        is_odd = is_summary or stands_alone or has_few_features
        return is_odd and bool(pc.sum(pc.equal(self.columns[place], cell)).as_py() == 1)

    def _holds_sums(self, row: int, filled: dict[int, str]) -> bool:
        """Whether the row's first numbers are the sums of those above. This finds totals in any language."""
        if row < _FEWEST_ROWS_SUMMED:
            return False
        stands_out = False
        places = (place for place, cell in filled.items() if place != self.target and is_number(cell))
        for place in islice(places, _COLUMNS_SUMMED):
            if place not in self._numbers:
                self._numbers[place] = _as_numbers(self.columns[place])
            above, total = self._numbers[place][:row], self._numbers[place][row]
            if not np.isclose(total, above.sum(), rtol=1e-3):
                return False
            stands_out |= not above.min() <= total <= above.max()
        return stands_out

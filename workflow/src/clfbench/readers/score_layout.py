"""Finding the scores in a table made elsewhere, whether it is wide or long."""

import re
from collections import Counter
from dataclasses import dataclass
from math import isfinite, nan
from numbers import Real

import pandas as pd

from clfbench.errors import UserError, quoted, suggest
from clfbench.formatting import listing
from clfbench.readers.numbers import is_missing, parse_number

# The names by which a column's role is known, in lower case and without spaces, dots or underscores.
ROLES = {
    "dataset": ("dataset", "datasetname", "data", "task", "taskid", "problem"),
    "classifier": ("classifier", "classifiername", "model", "algorithm", "method", "learner", "learnerid", "estimator"),
    "value": ("value", "score", "estimate", "result"),
    "metric": ("metric", "measure"),
    "validation": ("validation",),
    "repeat": ("repeat", "repetition", "rep", "run"),
    "split": ("split", "fold", "resample", "iteration"),
    "ignored": ("ntrain", "ntest", "low", "high"),
}
SUMMARIES = ("mean", "average", "avg", "median", "std", "sd", "total", "overall", "meanrank", "averagerank", "avgrank")
ONLY_DATASET = "scores"  # the name of the data set where a table of folds gives none
FOLD_NAME = re.compile(r"(?:^|[^a-z])(?:fold|split|rep|repeat|resample|run|seed|iter|iteration|cv)[\W_]*\d", re.I)


@dataclass(frozen=True)
class Scores:
    """Complete, and in the table's order."""

    classifiers: list[str]
    rows: dict[str, list[list[float]]]  # by data set: each of its rows, with a score for each classifier
    names: dict[str, list[tuple[str, str]]]  # by data set: each row's repeat and fold; empty where not given


def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold()


def _text(cell: object) -> str:
    return "" if pd.isna(cell) else str(cell).strip()


def _number(cell: object) -> float:
    if isinstance(cell, bool):
        return nan
    return float(cell) if isinstance(cell, Real) else parse_number(_text(cell))


def _named_columns(table: pd.DataFrame) -> dict[str, list[object]]:
    """An index that holds names becomes the first column."""
    if table.index.name is not None or not pd.api.types.is_integer_dtype(table.index):
        table = table.reset_index(allow_duplicates=True)
    names = [_text(name) for name in table.columns]
    if repeated := sorted({name for name in names if names.count(name) > 1}):
        raise UserError(f"the score table has several columns named {quoted(repeated)}. Give each a name of its own.")
    if table.empty:
        raise UserError("the score table is empty.")
    return {name: table.iloc[:, index].tolist() for index, name in enumerate(names)}


def _roles(columns: dict[str, list[object]], measure: str) -> dict[str, str]:
    """The column that has each role. A table without a `classifier` column is wide."""
    roles = {role: name for role, spellings in ROLES.items() for name in reversed(columns) if _key(name) in spellings}
    if "classifier" not in roles:
        roles.pop("value", None)
        return roles
    rest = [name for name in columns if not _has_role(name) and any(isfinite(_number(c)) for c in columns[name])]
    named = [name for name in columns if _key(name) == _key(measure)]
    if named or ("value" not in roles and len(rest) == 1):
        roles["value"] = (named or rest)[0]
    if "value" not in roles:
        raise UserError(
            f"the score table has a column {roles['classifier']!r}, so it should have one row for each data set and "
            f"classifier, with the scores in a column named 'value' or {measure!r}. It has {quoted(columns)}. "
            "If each row is a classifier and each column a data set, transpose it."
        )
    return roles


def _has_role(name: str) -> bool:
    return any(_key(name) in spellings for spellings in ROLES.values())


def _chosen_rows(columns: dict[str, list[object]], roles: dict[str, str], measure: str) -> list[int]:
    """Those of the measure. As in a study, the first validation decides."""
    rows = list(range(len(next(iter(columns.values())))))
    if "metric" in roles:
        metrics = [_text(cell) for cell in columns[roles["metric"]]]
        rows = [row for row in rows if _key(metrics[row]) == _key(measure)]
        if not rows:
            raise UserError(f"the score table has no rows for the metric {measure!r}. {suggest(measure, metrics)}")
    if "validation" in roles:
        validations = [_text(cell) for cell in columns[roles["validation"]]]
        rows = [row for row in rows if validations[row] == validations[rows[0]]]
    return rows


def _refuse_folds(names: list[str], declared: bool) -> None:
    """Rows that merely count up pass only where their column is `declared` to hold data sets."""
    counts_up = any(names == [str(start + index) for index in range(len(names))] for start in (0, 1))
    if len(folds := [name for name in names if FOLD_NAME.search(name) or (counts_up and not declared)]) > 1:
        raise UserError(
            f"the rows {quoted(folds, 3)} look like folds. Folds share training rows, so testing them as independent "
            "data sets would find differences that are not there. Use `--rows folds` and give the design; or, if they "
            "are separate data sets, rename them."
        )


def scores_in(table: pd.DataFrame, measure: str, of_folds: bool) -> Scores:
    columns = _named_columns(table)
    roles = _roles(columns, measure)
    is_long = "classifier" in roles
    keys: dict[str, str] = {role: roles[role] for role in ("dataset", "repeat", "split") if role in roles}
    if not of_folds and keys.keys() & {"repeat", "split"}:
        raise UserError(
            f"the score table has a column {keys.get('split') or keys['repeat']!r}, so its rows are folds, not "
            "independent data sets. Use `--rows folds` and give the design."
        )

    if of_folds and list(keys) == ["dataset"] and all(FOLD_NAME.search(_text(it)) for it in columns[keys["dataset"]]):
        keys = {"split": keys["dataset"]}  # the header says data sets, but the names say folds

    first = next(iter(columns))
    first_is_free = first not in roles.values()
    # Numbers with decimals are scores, never names.
    first_names_rows = not any(isfinite(value := _number(cell)) and value % 1 for cell in columns[first])
    if first_is_free and first_names_rows and (not keys or first in ("", "column 1", "Unnamed: 0", "index")):
        keys.setdefault("split" if of_folds else "dataset", first)
        roles["row names"] = first
    if not of_folds and "dataset" not in keys:
        raise UserError("the first column of the score table must name the data sets. Add it, or use `--rows folds`.")

    rows = _chosen_rows(columns, roles, measure)
    texts = {role: [_text(cell) for cell in columns[name]] for role, name in keys.items()}
    if not of_folds:
        _refuse_folds(list(dict.fromkeys(texts["dataset"])), declared="dataset" in roles)
    for name in (name for names in texts.values() for name in names if _key(name) in SUMMARIES):
        raise UserError(
            f"the row {name!r} looks like a summary of the others, and would be counted with them. Remove it."
        )
    if is_long:
        cells = [(row, _text(columns[roles["classifier"]][row]), columns[roles["value"]][row]) for row in rows]
    else:
        scored = [name for name in columns if name not in roles.values() and _key(name) not in ROLES["ignored"]]
        cells = [(row, name, columns[name][row]) for row in rows for name in scored]
    if not cells:
        raise UserError("the score table has no column of scores. Give it one for each classifier.")
    if of_folds and "split" not in keys:
        # Without their names, a classifier's folds are taken in the order in which they come.
        seen: Counter[tuple[str, ...]] = Counter()
        keys["split"], texts["split"] = "fold", [""] * len(table)
        for row, classifier, _ in cells:
            key = (classifier, *(texts[role][row] for role in keys if role != "split"))
            seen[key] += 1
            texts["split"][row] = str(seen[key])
    return _complete(cells, texts, keys)


def _complete(cells: list[tuple[int, str, object]], texts: dict[str, list[str]], keys: dict[str, str]) -> Scores:
    """`cells` are (row, classifier, score). By role, `texts` name each row, and `keys` the columns they come from."""

    def place(names: tuple[str, ...]) -> str:
        words = ("data set" if role == "dataset" else "repeat" if role == "repeat" else "fold" for role in keys)
        return ", ".join(f"{word} {name!r}" for word, name in zip(words, names, strict=True))

    found: dict[tuple[str, ...], dict[str, float]] = {}
    for row, classifier, cell in cells:
        names = tuple(texts[role][row] for role in keys)
        if not classifier or not all(names):
            raise UserError(f"row {row + 1} of the score table lacks a name: {classifier!r} on {place(names)}.")
        scores = found.setdefault(names, {})
        if classifier in scores:
            raise UserError(f"the score table has {classifier!r} twice for {place(names)}. Keep one of the rows.")
        scores[classifier] = _number(cell)
        if not isfinite(scores[classifier]) and not is_missing(_text(cell)):
            raise UserError(f"the score of {classifier!r} for {place(names)} is {_text(cell)!r}, not a finite number.")

    classifiers = list(dict.fromkeys(classifier for _, classifier, _ in cells))
    holes = [(name, names) for names, row in found.items() for name in classifiers if not isfinite(row.get(name, nan))]
    if holes:
        raise UserError(
            f"the score table has no score of {listing([f'{name!r} for {place(names)}' for name, names in holes], 4)}. "
            "A missing score is never filled in or skipped: add it, or remove that row or classifier."
        )
    result = Scores(classifiers, {}, {})
    for names, scores in found.items():
        named = dict(zip(keys, names, strict=True))
        dataset = named.get("dataset", ONLY_DATASET)
        result.rows.setdefault(dataset, []).append([scores[name] for name in classifiers])
        result.names.setdefault(dataset, []).append((named.get("repeat", ""), named.get("split", "")))
    return result

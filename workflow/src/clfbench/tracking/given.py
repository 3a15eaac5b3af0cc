"""The stored files that everything else derives from, which a study with `train: false` takes as given."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from clfbench.errors import UserError, suggest
from clfbench.measures.of_study import resolve_measures
from clfbench.privacy.finding import HIDDEN
from clfbench.privacy.settings import Place, hidden, mapped, values_in, variables_in
from clfbench.results import paths
from clfbench.results.records import read_versioned
from clfbench.results.stored_study import GIVEN, is_as_recorded, missing_files, stored_study, upgraded
from clfbench.study.classifiers import NON_FITTING_KEYS
from clfbench.study.datasets import SCORING_KEYS
from clfbench.study.schema import Study
from clfbench.tracking.changes import changed_values

# Keys that may change without making the stored predictions those of another study.
FREE_KEYS = {
    "datasets": SCORING_KEYS | {"path", "test", "url"},
    "validation": {"label", "train_size"},
    "classifiers": NON_FITTING_KEYS | {"predictions"},
}
FIX = "Restore the stored results, or remove `train: false` to train."


def given_checksum(study: Study, folder: Path) -> str:
    return str(read_versioned(folder / study.results_folder / paths.MANIFEST)["stored"])


def with_given_results(study: Study, folder: Path) -> Study:
    """The study as its stored predictions were made. It is refused if they are absent, or from another study."""
    results = folder / study.results_folder
    if not (results / paths.MANIFEST).is_file():
        raise UserError(
            f"`train: false` reports on stored results, but there is no {study.results_folder / paths.MANIFEST}. {FIX}"
        )
    manifest = read_versioned(results / paths.MANIFEST)
    made = stored_study(manifest, results)
    study = resolve_measures(upgraded(_tuned_as(made, study), manifest, results))
    if changes := list(_changes(made, study, manifest["format_version"])):
        raise UserError(
            f"the stored predictions were made with other settings ({changes[0]}). "
            "Undo the change, or remove `train: false` to train."
        )
    if missing := missing_files(study, results, *GIVEN):
        raise UserError(f"`train: false` reports on stored results, but they lack {missing}. {FIX}")
    if not missing_files(made, results, paths.FACTS, paths.FITS) and not is_as_recorded(manifest, results):
        raise UserError(f"the stored results changed after {paths.MANIFEST} was written, as in a stopped run. {FIX}")
    return study


def _tuned_as(made: Study, study: Study) -> Study:
    """The study with each search set to the measure that it really used, even if `metric` has changed since."""
    classifiers = dict(study.classifiers)
    for name, entry in study.classifiers.items():
        names_its_measure = any(it and "metric" in it.model_fields_set for it in (entry.search, study.search))
        if entry.tune and name in made.classifiers and not names_its_measure:
            search = entry.search.model_copy(update={"metric": made.classifiers[name].search.metric})
            classifiers[name] = entry.model_copy(update={"search": search})
    return study.model_copy(update={"classifiers": classifiers})


def _comparable(made_study: Study, asked_study: Study, format_version: int) -> list[dict[str, Any]]:
    """Both studies as a manifest holds them, but without what a manifest cannot tell."""
    made, asked = (hidden(json.loads(json.dumps(study.model_dump()))) for study in (made_study, asked_study))
    was = values_in(made)
    filled_in = {place for place in variables_in(asked) if HIDDEN in str(was.get(place))}

    def told(place: Place, value: Any) -> Any:
        if place in filled_in:  # as `{env: NAME}` where an archive has `***`
            return HIDDEN
        if format_version == 1 and isinstance(value, str):  # it kept only an address's host and path
            return re.sub(r"://(?:[^/\s]*@)?([^\s?#]*)\S*", r"://\1", value)
        return value

    return [mapped(made, told), mapped(asked, told)]


def _changes(made_study: Study, asked_study: Study, format_version: int) -> Iterator[str]:
    made, asked = _comparable(made_study, asked_study, format_version)
    yield from changed_values("seed", made["seed"], asked["seed"])
    for section, free in FREE_KEYS.items():
        for name, entry in asked[section].items():
            if name not in made[section]:
                raise UserError(
                    f"{section}.{name} has no stored predictions, and `train: false` makes none. "
                    + suggest(name, made[section])
                )
            ignored = dict.fromkeys(free if entry.get("tune") else free | {"search"})
            yield from changed_values(f"{section}.{name}", made[section][name] | ignored, entry | ignored)
    for name in asked_study.validation:
        if not asked_study.sizes_of(name).keys() <= made_study.sizes_of(name).keys():
            yield f"validation.{name}.train_size"
    if asked_study.audit:
        stored = made_study.audit.validations() if made_study.audit else {}
        if any(stored.get(name) != method for name, method in asked_study.audit.validations().items()):
            yield "audit"

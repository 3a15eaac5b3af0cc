"""What each job depends on, as one fingerprint that its rule passes to Snakemake as a param.

Snakemake alone misses edited modules, upgraded libraries and data with an older date, and it reruns on a mere touch.
"""

import hashlib
import json
import os
import time
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import product
from pathlib import Path
from typing import Any, Self

from clfbench.errors import UserError
from clfbench.files import read_json, sha256
from clfbench.pipeline.location import LIBRARY, SCRIPTS
from clfbench.results import paths
from clfbench.results.folder import OWN_NAMES, STUDY_MARKER
from clfbench.study.classifiers import NON_FITTING_KEYS
from clfbench.study.datasets import PROBLEM_KEYS, SCORING_KEYS
from clfbench.study.patterns import matching_files
from clfbench.study.schema import Study
from clfbench.tracking.sources import sources_of, versions_of

CellName = tuple[str, str, str]


def cell_name(names: dict[str, str]) -> CellName:
    return names["dataset"], names["validation"], names["classifier"]


def digest(*parts: object) -> str:
    """The order of a mapping's keys does not count."""
    return hashlib.sha256(json.dumps(_with_text_keys(parts), sort_keys=True, default=repr).encode()).hexdigest()[:24]


def _with_text_keys(value: Any) -> Any:
    if isinstance(value, dict):
        return {repr(key): _with_text_keys(item) for key, item in value.items()}
    return [_with_text_keys(item) for item in value] if isinstance(value, list | tuple) else value


@cache
def _own_code(*packages: str) -> str:
    """Of these packages of the library; by default of all of it, and the scripts."""
    folders = [LIBRARY / package for package in packages] or [LIBRARY, SCRIPTS]
    files = sorted(file for folder in folders for file in folder.rglob("*.*") if file.suffix != ".pyc")
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


@dataclass
class Plan:
    study: Study
    folder: Path
    token: str = field(default_factory=lambda: os.urandom(8).hex())  # of this run
    started: float = field(default_factory=time.time)
    retries: int = 0  # of cluster jobs

    def without_credentials(self) -> Self:
        """A copy to store for cluster jobs, with the fingerprints as they are now."""
        copy = replace(self, study=Study.model_validate(self.study.publishable()))
        vars(copy).update(cells=self.cells, stale_cells=self.stale_cells, data=self.data)
        return copy

    @cached_property
    def data(self) -> dict[str, str]:
        """Of each data set's content and the way it is read, whatever its file is called."""
        fingerprints = {}
        for name, entry in self.study.datasets.items() if self.study.train else ():
            contents = []
            for key, path in (("path", entry.path), ("test", entry.test)):
                files = matching_files(path, self.folder) if path else []
                if path and not files:
                    raise UserError(
                        f"datasets.{name}.{key}: there is no file {path!r}. Paths are relative to the study file."
                    )
                contents.append([(file.suffix, sha256(file)) for file in files])
            reading = entry.model_dump(exclude=SCORING_KEYS | {"path", "test", "url"}, exclude_defaults=True)
            fingerprints[name] = digest(contents, reading, _own_code("data"))
        return fingerprints

    def check_inputs(self) -> None:
        """Refuse a missing data file, and any file of the user's where results would replace it."""
        study = self.study
        given = [
            self.folder / entry.predictions_file(*names)
            for entry in study.classifiers.values()
            if entry.predictions
            for names in product(study.datasets, study.validation)
        ]
        for path in filter(None, (path for entry in study.datasets.values() for path in (entry.path, entry.test))):
            given += matching_files(path, self.folder)
        own = {(self.folder / paths.RESULTS / name).resolve() for name in OWN_NAMES[STUDY_MARKER]}
        for file in given:
            for folder in own.intersection(file.resolve().parents):
                raise UserError(f"{file} is in {folder}, where clfbench replaces files. Move it elsewhere.")
        _ = self.data

    def download(self, dataset: str) -> str:
        return digest(self.data[dataset], self.published["datasets"][dataset] | dict.fromkeys(SCORING_KEYS))

    def split(self, dataset: str, validation: str) -> str:
        method = self.study.validation[validation].model_dump(exclude={"label"})
        libraries = versions_of("sklearn") | versions_of("numpy")
        return digest(self.data[dataset], method, self.study.seed, libraries, _own_code("splitting"))

    @cached_property
    def cells(self) -> dict[CellName, str]:
        if not self.study.train:
            return {}
        study, fingerprints = self.study, {}
        splits = {names: self.split(*names) for names in product(study.datasets, study.validation)}
        for name, entry in study.classifiers.items():
            fitting = entry.model_dump(exclude=NON_FITTING_KEYS)
            if own_measure := entry.tune and study.measures.get(entry.search.metric):
                fitting["objective"] = own_measure.model_dump(exclude={"label"})
            code = _own_code("training", "measures") if entry.tune else _own_code("training")
            classifier = digest(fitting, sources_of(fitting, self.folder).identity(), versions_of("scipy"), code)
            for (dataset, validation), split in splits.items():
                further: object = None
                if entry.predictions:
                    file = self.folder / entry.predictions_file(dataset, validation)
                    further = file.is_file() and sha256(file)
                elif entry.weighs_positives or (entry.tune and entry.search.metric != "accuracy"):
                    further = study.datasets[dataset].model_dump(include=PROBLEM_KEYS)
                fingerprints[dataset, validation, name] = digest(split, classifier, further)
        return fingerprints

    @cached_property
    def stale_cells(self) -> set[CellName]:
        """Those that are missing, failed, or made from something else. Each cell records what it was made from."""
        stale = set()
        for cell, fingerprint in self.cells.items():
            names = dict(zip(("dataset", "validation", "classifier"), cell, strict=True))
            *tables, fits = (self.folder / paths.fill(pattern, **names) for pattern in paths.CELL)
            try:
                is_current = read_json(fits)["fingerprint"] == fingerprint and all(map(Path.exists, tables))
            except (OSError, ValueError):
                is_current = False
            if not is_current:
                stale.add(cell)
        return stale

    @cached_property
    def published(self) -> dict[str, Any]:
        return self.study.publishable()

    @cached_property
    def _scoring(self) -> str:
        study = self.study
        measures = self.published["measures"]
        return digest(
            list(study.classifiers), study.seed, measures, sources_of(measures, self.folder).identity(), _own_code()
        )

    def evaluate(self, dataset: str, validation: str) -> str:
        return digest(
            validation, self._scoring, self.study.datasets[dataset].model_dump(include=SCORING_KEYS - {"label"})
        )

    @cached_property
    def _under_audit(self) -> "Plan":
        """The plan if the audit's methods were the study's, whose fingerprints cover all that its fits depend on."""
        assert self.study.audit
        plan = replace(self, study=self.study.model_copy(update={"validation": self.study.audit.methods}))
        vars(plan).update(data=self.data)
        return plan

    def audit_split(self, dataset: str) -> str:
        plan = self._under_audit
        splits = {method: plan.split(dataset, method) for method in plan.study.validation}
        return digest(splits, [self.published["audit"][key] for key in ("rows", "samples")], _own_code("audit"))

    def audit_train(self, dataset: str, classifier: str) -> str:
        plan = self._under_audit
        return digest({method: plan.cells[dataset, method, classifier] for method in plan.study.validation})

    def audit_score(self, dataset: str) -> str:
        return digest(self.evaluate(dataset, ""), self.study.metric, list(self.published["audit"]["methods"].items()))

    @cached_property
    def compare(self) -> str:
        study = self.study
        question = study.model_dump(include={"metric", "alpha", "baseline", "equivalence"})
        return digest(question, study.labels("classifiers"), list(study.validation), _own_code())

    @cached_property
    def compare_across(self) -> str:
        return digest(self.compare, list(self.study.labels("datasets").items()))

    @cached_property
    def look(self) -> str:
        report = self.study.report
        style = [sha256(file) for file in matching_files(report.style, self.folder)]
        labels = list(self.study.labels("classifiers").items())
        return digest(report.model_dump(), style, labels, versions_of("matplotlib"), _own_code())

    @cached_property
    def whole_study(self) -> str:
        order = [list(self.published[section]) for section in ("datasets", "classifiers", "validation")]
        return digest(self.published, order, _own_code())

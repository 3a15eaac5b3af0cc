"""The plan of a run: every job's key, and which jobs are still to do.

A job's output is named by its key, a hash of its settings and of the keys of the jobs before it. An output that exists
is therefore current, and Snakemake need not compare dates, params or code.
"""

import os
import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from clfbench.files import sha256, write
from clfbench.location import own_code
from clfbench.measures.of_study import measures_of
from clfbench.pipeline import keys
from clfbench.pipeline.keys import digest
from clfbench.privacy.secrets import marks
from clfbench.privacy.settings import hidden, without_credentials
from clfbench.results import paths, store
from clfbench.results.store import Receipt, Store
from clfbench.results.watched import are_unchanged, versions_of
from clfbench.study.datasets import SCORING_KEYS
from clfbench.study.patterns import matching_files
from clfbench.study.schema import ACROSS, CellName, Study
from clfbench.study.validation import as_fitted
from clfbench.tracking.given import given_checksum

FEW_DATASETS = 4  # with so few, each set of figures is drawn in parts, so that the last ones keep the cores busy
PARTS = 2
SALT = "salt"  # in the store: the random bytes with which secrets are marked


class Task(NamedTuple):
    """What one training job fits: every `shares`-th split of a cell."""

    cell: CellName
    share: int
    shares: int


class Plan:
    """Paths are relative to the study's folder, in which the run works. Making a plan changes no file."""

    def __init__(self, study: Study, folder: Path, forced: Collection[str] = ()) -> None:
        """`forced` may hold `download` and `train`, to repeat those steps although their results are stored."""
        self.study, self.folder = study, folder
        self.results, self.store = study.results_folder, Store.of_this_run()
        self.token, self.started = os.urandom(8).hex(), time.time()
        self.refits = bool(forced)
        self._salt_file = folder / self.store.root / SALT
        self._salt = self._salt_file.read_bytes() if self._salt_file.is_file() else os.urandom(32)
        self.secret_marks = marks(study, self._salt) if study.train else {}

        self.data: dict[str, Path] = {}  # by data set
        self.splits: dict[tuple[str, str], Path] = {}  # by data set and validation
        self.classifiers: dict[str, str] = {}  # their keys
        self.cells: dict[CellName, list[Path]] = {}  # a receipt for each task
        self.tasks: dict[str, Task] = {}  # those still to do, by key
        self.failures: dict[Path, str] = {}  # for the receipts of those: why the last attempt failed, if it did
        self.receipts: defaultdict[str, dict[tuple[str, ...], Path]] = defaultdict(dict)  # by step, then names
        self.to_make: set[Path] = set()  # outputs that are missing or void

        if study.train:
            keyed = without_credentials(study)  # so that a new password or API key retrains nothing
            self._plan_data(keyed, "download" in forced)
            self._plan_cells(keyed)
        self._plan_checks()
        for dataset in study.datasets:
            self._plan_dataset(dataset)
        self._plan_report()

    def keep_salt(self) -> None:
        if self.secret_marks and not self._salt_file.exists():
            write(self._salt_file, self._salt)

    def receipts_of(self, step: str, *names: str) -> list[Path]:
        """The receipts of the step's jobs whose names begin with these."""
        if names in self.receipts[step]:
            return [self.receipts[step][names]]
        return [receipt for own, receipt in self.receipts[step].items() if own[: len(names)] == names]

    def cells_under(self, dataset: str, validation: str) -> dict[str, list[Path]]:
        """The receipts of the cells of one data set and validation, by classifier."""
        classifiers = self.study.classifiers_under(validation)
        return {name: self.cells[CellName(dataset, validation, name)] for name in classifiers}

    def _holds(self, receipt: Path, base: Path) -> bool:
        """`base` is the folder that the receipt's files are relative to."""
        try:
            found = Receipt.load(self.folder / receipt)
        except (OSError, ValueError):
            return False
        has_files = all((self.folder / base / file).exists() for file in found.files)
        return found.error is None and has_files and are_unchanged(found.watched, self.folder)

    def _latest_that_holds(self, pattern: str, key: str, attempts: Sequence[int]) -> Path | None:
        receipts = (self.store.path(pattern, f"{key}-{number}") for number in attempts)
        return next((receipt for receipt in receipts if self._holds(receipt, self.store.root)), None)

    def _new(self, pattern: str, key: str, number: int) -> Path:
        receipt = self.store.path(pattern, f"{key}-{number}")
        self.to_make.add(receipt)
        return receipt

    def _plan_data(self, study: Study, is_forced: bool) -> None:
        attempts = self.store.attempts(store.DATA, self.folder)
        for dataset in study.datasets:
            key = keys.data_key(study, dataset, self.folder)
            numbers = attempts.get(key, [])
            stored = None if is_forced else self._latest_that_holds(store.DATA, key, numbers)
            self.data[dataset] = stored or self._new(store.DATA, key, max(numbers, default=0) + 1)
            for validation, method in study.methods_of(dataset).items():
                splits = self.store.path(store.SPLITS, keys.splits_key(self.data[dataset].stem, method, study.seed))
                self.splits[dataset, validation] = splits
                if not (self.folder / splits).exists():
                    self.to_make.add(splits)

    def _plan_cells(self, study: Study) -> None:
        attempts = self.store.attempts(store.CELL, self.folder)
        self.classifiers = {name: keys.classifier_key(study, name, self.folder) for name in study.classifiers}
        # The cells of a data set's named test files agree in these, and so share their tasks.
        fitted_on = {
            (dataset, validation): keys.splits_key(self.data[dataset].stem, as_fitted(method), study.seed)
            for dataset in study.datasets
            for validation, method in study.methods_of(dataset).items()
        }
        for cell in study.cells():
            splits = (
                fitted_on[cell[:2]] if study.classifiers[cell.classifier].class_path else self.splits[cell[:2]].stem
            )
            key = keys.cell_key(study, cell, self.classifiers[cell.classifier], splits, self.folder)
            shares = study.classifiers[cell.classifier].jobs
            # A loader whose receipt was lost may now give other data under the same key.
            is_forced = self.refits or self.data[cell.dataset] in self.to_make
            self.cells[cell] = []
            for share in range(shares):
                own = digest(key, share, shares)
                numbers = attempts.get(own, [])
                stored = None if is_forced else self._latest_that_holds(store.CELL, own, numbers)
                self.cells[cell].append(stored or self._add_task(Task(cell, share, shares), own, numbers))

    def _add_task(self, task: Task, key: str, attempts: Sequence[int]) -> Path:
        """Its receipt is numbered by the time, so that neither another study nor an old run's job writes the same."""
        receipt = self._new(store.CELL, key, max(round(self.started * 1e6), max(attempts, default=0) + 1))
        self.tasks.setdefault(receipt.stem, task)
        if attempts:
            with suppress(OSError, ValueError):
                if error := Receipt.load(self.folder / self.store.path(store.CELL, f"{key}-{attempts[0]}")).error:
                    self.failures[receipt] = error
        return receipt

    def _add(self, step: str, names: tuple[str, ...], settings: object, after: Iterable[Path] = ()) -> None:
        """A job whose outputs lie in the results folder."""
        after = list(after)
        key = digest(settings, [receipt.as_posix() for receipt in after], own_code())
        receipt = self.receipts[step][names] = self.results / paths.cache_of(step, *names) / f"{key}.json"
        if not self.to_make.isdisjoint(after) or not self._holds(receipt, self.results):
            self.to_make.add(receipt)

    def _plan_checks(self) -> None:
        study = self.study
        for name, key in self.classifiers.items():
            if study.classifiers[name].class_path:
                self._add("check_classifier", (name,), key)
        style = [sha256(file) for file in matching_files(study.report.style, self.folder)]
        self._look = digest(
            study.report.model_dump(exclude={"tables"}), style, versions_of("matplotlib"), self._shown("classifiers")
        )
        order = [list(getattr(study, section)) for section in ("datasets", "classifiers", "validation")]
        self._whole_study = digest(hidden(study.model_dump()), self.secret_marks, order, style)
        self._add("check", (), self._whole_study, [*self.receipts_of("check_classifier"), *self.splits.values()])

    def _shown(self, section: str) -> list[tuple[str, object]]:
        entries = getattr(self.study, section).items()
        return [(name, entry.model_dump(include={"label", "latex_label", "variant"})) for name, entry in entries]

    def _plan_dataset(self, dataset: str) -> None:
        study = self.study
        measures = study.model_dump(include={"measures"})
        scoring = digest(
            study.datasets[dataset].model_dump(include=SCORING_KEYS - {"label"}),
            list(study.classifiers),
            [study.seed, list(measures_of(study)), measures, keys.origins(measures, self.folder)],
            None if study.train else given_checksum(study, self.folder),
        )
        if study.train:
            for validation in study.methods_of(dataset):
                cells = self.cells_under(dataset, validation)
                stored = [self.data[dataset], self.splits[dataset, validation]]
                stored += [receipt for receipts in cells.values() for receipt in receipts]
                self._add("publish", (dataset, validation), list(cells), stored)
        for validation in study.validations_of(dataset):
            sizes = list(study.sizes_of(validation))
            self._add("evaluate", (dataset, validation), [scoring, sizes], self.published(dataset, validation, *sizes))
        if study.audit:
            settings = [scoring, study.metric, study.audit.model_dump(), list(study.audit.methods)]
            self._add("score_audit", (dataset,), settings, self.audit_cells(dataset))
        self._plan_comparison(dataset, self.receipts_of("evaluate", dataset))
        for validation in study.validations_of(dataset):
            after = [*self.published(dataset, validation), *self.ranking_of_variants(dataset)]
            for part in self._parts:
                self._add("draw_predictions", (dataset, validation, part), [scoring, self._look], after)

    def published(self, dataset: str, *validations: str) -> list[Path]:
        """The receipts of the jobs that copy these validations to the results. With `train: false` there are none."""
        return [self.receipts["publish"][dataset, name] for name in validations] if self.study.train else []

    def ranking_of_variants(self, dataset: str) -> list[Path]:
        """What figures of predictions wait for, where they have room for only the best variants."""
        return self.receipts_of("compare", dataset) if self.study.is_crowded else []

    def audit_cells(self, dataset: str) -> list[Path]:
        """The receipts of the jobs that copy the audit's cells to the results."""
        return self.published(dataset, *self.study.audit.validations()) if self.study.audit else []

    @property
    def _parts(self) -> list[str]:
        count = PARTS if len(self.study.datasets) <= FEW_DATASETS else 1
        return [f"{part + 1}-of-{count}" for part in range(count)]

    def _plan_comparison(self, dataset: str, after: list[Path]) -> None:
        study = self.study
        question = study.model_dump(include={"metric", "alpha", "baseline", "equivalence", "on_failure"})
        datasets = self._shown("datasets") if dataset == ACROSS else None
        self._add("compare", (dataset,), [question, self._shown("classifiers"), datasets], after)
        for part in self._parts:
            settings = [self._look, self._shown("validation"), datasets]
            compared = [*self.receipts_of("compare", dataset), *self.receipts_of("score_audit", dataset)]
            self._add("draw_comparisons", (dataset, part), settings, compared)

    def _plan_report(self) -> None:
        if ACROSS in self.study.compared:
            self._plan_comparison(ACROSS, self.receipts_of("compare"))
        steps = ("check", "draw_predictions", "draw_comparisons")
        self._add("report", (), self._whole_study, [receipt for step in steps for receipt in self.receipts_of(step)])
        self._add("record", (), None, self.receipts_of("report"))

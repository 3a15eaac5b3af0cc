"""The study: data sets × validation methods × classifiers."""

from collections.abc import Container, Iterable, Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from clfbench.errors import suggest
from clfbench.files import is_too_long
from clfbench.study.audit import AUDIT, AuditEntry
from clfbench.study.classifiers import ClassifierEntry, Search
from clfbench.study.datasets import DatasetEntry
from clfbench.study.entry import Address, Entry
from clfbench.study.measures import MeasureEntry
from clfbench.study.report import ReportEntry
from clfbench.study.validation import (
    SIZE,
    External,
    Holdout,
    HoldoutWithThreshold,
    Method,
    Predefined,
    Reduced,
    Validation,
    default_validation,
    size_text,
    whole,
)
from clfbench.study.variants import Variant, expanded, representatives

NOT_GIVEN: Any = None  # the default of a key whose value then depends on other keys
ACROSS = "across_datasets"  # stands in for a data set's name in the paths of figures
TRANSDUCTIVE = ".transductive"  # added to a validation's name for the scores on its hidden rows


class CellName(NamedTuple):
    """One classifier on one data set under one validation."""

    dataset: str
    validation: str
    classifier: str


class MlflowEntry(Entry):
    uri: Address = Field(
        None,
        description="Where MLflow keeps its runs, or `{env: NAME}`. Default: `MLFLOW_TRACKING_URI`, or else "
        "`results/mlflow.db`.",
    )
    experiment: str | None = Field(None, description="The experiment's name. Default: the study's title.")


class Study(Entry):
    title: str = Field("Classifier comparison", description="The report's title.")
    seed: int = Field(0, ge=0, lt=2**32, description="The seed from which all random splits and fits are made.")
    metric: str = Field("accuracy", description="The measure that ranks the classifiers and decides the verdict.")
    alpha: float = Field(0.05, gt=0, lt=0.5, description="The significance level of the tests.")
    baseline: str | None = Field(
        None, description="A classifier against which the others are tested. Default: every pair is tested."
    )
    equivalence: float | None = Field(
        None,
        gt=0,
        description="Differences in the `metric` below this are too small to matter. Default: 0.01 for a measure "
        "with a small, fixed range, such as accuracy.",
    )
    on_failure: Literal["common", "worst_rank"] = Field(
        "common",
        description="What the comparison across data sets does if a classifier failed on some. `common` uses only "
        "the data sets that all finished, and `worst_rank` ranks it last where it failed.",
    )
    datasets: dict[str, DatasetEntry] = Field(min_length=1, description="The data sets, by name.")
    classifiers: dict[str, ClassifierEntry] = Field(min_length=1, description="The classifiers, by name.")
    validation: dict[str, Validation] = Field(
        NOT_GIVEN,
        validate_default=True,
        min_length=1,
        description="The ways of splitting the data, by name. The first decides the verdict. Default: ten repeats of "
        "10-fold cross-validation, or forward in time for a data set with `time`.",
    )
    search: Search | None = Field(
        None,
        description="How the values under `tune` are searched, for all classifiers. A classifier's own `search` "
        "overrides it, key by key.",
    )
    measures: dict[str, MeasureEntry] = Field({}, description="Your own measures, by name.")
    audit: AuditEntry | None = Field(
        None, description="Measure how far each validation method is from the true value. Write `{}` for the defaults."
    )
    report: ReportEntry = Field(
        default_factory=ReportEntry, description="The size, style and file formats of figures and tables."
    )
    figures: dict[str, str] = Field(
        {},
        description="Your own figures: for each name, the import path of a function that takes the results and "
        "returns a Matplotlib Figure.",
    )
    mlflow: MlflowEntry | None = Field(None, description="Log each run to MLflow. Write `{}` for the defaults.")
    output: str = Field(
        "results",
        pattern="^[^{}]+$",
        description="The folder for the results. Study files in the same folder each need their own.",
    )
    train: bool = Field(
        True,
        description="If `false`, the report is made from the stored predictions, without the data or the estimators.",
    )

    @property
    def compared(self) -> list[str]:
        """The names that have a comparison: each data set and, if there are several, ACROSS."""
        return [*self.datasets, ACROSS] if len(self.datasets) > 1 else list(self.datasets)

    @property
    def results_folder(self) -> Path:
        """The results folder, relative to the study's folder unless `output` is absolute."""
        return Path(self.output).expanduser()

    @property
    def validations(self) -> dict[str, Method]:
        """The validations of all data sets. Each named test file has one of its own, such as `external.oslo`."""
        found: dict[str, Method] = {}
        for name, method in self.validation.items():
            if isinstance(method, Predefined):
                for entry in self.datasets.values():
                    found |= self._given_splits(name, entry)
            else:
                found[name] = method
        return found

    def _given_splits(self, name: str, entry: DatasetEntry) -> dict[str, Method]:
        """The validations that this `predefined` entry becomes for one data set.

        There is none for a data set that brings no splits, if another has named test files.
        """
        method = self.validation[name]
        if entry.cohorts:
            return {
                f"{name}.{cohort}": External(
                    **dict(method) | {"label": method.label and f"{method.label}: {cohort}"}, cohort=cohort
                )
                for cohort in entry.cohorts
            }
        is_spared = not (entry.test or entry.fold) and any(it.cohorts for it in self.datasets.values())
        return {} if is_spared else {name: method}

    def _own_methods(self, dataset: str) -> dict[str, Method]:
        entry, methods = self.datasets[dataset], dict[str, Method]()
        for name, method in self.validation.items():
            if isinstance(method, Predefined):
                methods |= self._given_splits(name, entry)
            elif isinstance(method, Holdout) and method.repeats == 1 and entry.recall_target:
                methods[name] = HoldoutWithThreshold(**dict(method))
            else:
                methods[name] = method
        return methods

    def validations_of(self, dataset: str) -> list[str]:
        """The validations under which this data set's classifiers are scored and compared."""
        return list(self._own_methods(dataset))

    def methods_of(self, dataset: str) -> dict[str, Method]:
        """Every way in which the data set is split, by the name that its splits and cells are stored under."""
        own = {name: whole(method) for name, method in self._own_methods(dataset).items()}
        sizes = {name: reduced for validation in own for name, reduced in self.sizes_of(validation).items()}
        return {**own, **sizes, **(self.audit.validations() if self.audit else {})}

    def sizes_of(self, validation: str) -> dict[str, Reduced]:
        """The smaller sizes of a validation's learning curve, smallest first, by the names they are stored under."""
        method = self.validation.get(validation) or self.validations[validation]
        unnamed = whole(method).model_copy(update={"label": None})
        sizes = sorted(set(method.train_size) - {1})
        return {f"{validation}{SIZE}{size_text(size)}": Reduced(of=unnamed, size=size) for size in sizes}

    def classifiers_under(self, validation: str) -> list[str]:
        if self.audit and validation.endswith(AUDIT):
            return self.audit.chosen(self.classifiers)
        if SIZE in validation:
            return [name for name, entry in self.classifiers.items() if entry.class_path]
        return list(self.classifiers)

    def cells(self) -> list[CellName]:
        """Every cell that is trained, including those of the audit and of learning curves."""
        return [
            CellName(dataset, validation, classifier)
            for dataset in self.datasets
            for validation in self.methods_of(dataset)
            for classifier in self.classifiers_under(validation)
        ]

    def pairs(self) -> list[dict[str, str]]:
        """Each data set with each of its validations, as keywords for a path."""
        return [{"dataset": name, "validation": each} for name in self.datasets for each in self.validations_of(name)]

    def outside_predictions(self) -> dict[str, str]:
        """The files of predictions made elsewhere, each with the pattern that names it."""
        return {
            str(entry.predictions_file(**pair)): entry.predictions
            for entry in self.classifiers.values()
            if entry.predictions
            for pair in self.pairs()
        }

    @property
    def audited(self) -> list[str]:
        """The classifiers that the audit trains. Empty where there is no audit, or no training."""
        return self.audit.chosen(self.classifiers) if self.audit and self.train else []

    @property
    def variants(self) -> dict[str, Variant]:
        """The classifiers that `vary` made."""
        return {name: entry.variant for name, entry in self.classifiers.items() if entry.variant}

    @property
    def is_crowded(self) -> bool:
        """Whether figures of predictions have room for only the best variants."""
        return len(representatives(self.variants, list(self.classifiers))) < len(self.classifiers)

    def labels(self, section: str) -> dict[str, str]:
        """The shown name of each entry of `datasets`, `classifiers` or `validation`."""
        entries = self.validations if section == "validation" else getattr(self, section)
        return {name: entry.label or name for name, entry in entries.items()}

    def is_applied(self, dataset: str) -> bool:
        """Whether the study seems to develop a model for real use, so that its report should show calibration."""
        entry = self.datasets[dataset]
        return bool(entry.cohorts or entry.subgroups) or any(it.asks_of_data for it in self.classifiers.values())

    @property
    def score_columns(self) -> list[str]:
        """The columns that classifiers name as an existing score, with the key `column`."""
        return sorted({entry.column for entry in self.classifiers.values() if entry.column})

    @field_validator("classifiers", mode="before")
    @classmethod
    def _expand_families(cls, given: object) -> object:
        return expanded(given) if isinstance(given, dict) else given

    @field_validator("validation", mode="before")
    @classmethod
    def _respect_time(cls, given: object, info: ValidationInfo) -> object:
        have_time = [entry.time is not None for entry in info.data.get("datasets", {}).values()]
        return default_validation(have_time) if given is NOT_GIVEN else given

    @model_validator(mode="after")
    def _check_references(self) -> Self:
        if self.baseline is not None:
            if members := [name for name, variant in self.variants.items() if variant.family == self.baseline]:
                raise ValueError(f'baseline: {self.baseline} is a family. Name one variant, such as "{members[0]}".')
            _check_known("baseline", self.baseline, self.classifiers)
        for section in ("datasets", "classifiers", "validation"):
            _check_names(section, self.labels(section), made=self.variants)
        _check_names("figures", {name: name for name in self.figures})
        if self.audit:
            self.audit.check(self.classifiers, next(iter(self.validation.values())))
        if ACROSS in map(str.casefold, self.datasets):
            raise ValueError(f"datasets: the name {ACROSS} is reserved. Rename it.")
        for name, method in self.validations.items():
            if name.endswith((TRANSDUCTIVE, AUDIT)) or SIZE in name:
                raise ValueError(f"validation: {TRANSDUCTIVE}, {AUDIT} and {SIZE} are reserved. Rename {name!r}.")
            if method.train_size and not self.classifiers_under(name + SIZE):
                raise ValueError(f"validation.{name}: `train_size` needs a classifier with a `class` to train.")
        self._check_cohorts()
        if all(method.method != "predefined" for method in self.validation.values()):
            for name, dataset in self.datasets.items():
                if dataset.test or dataset.fold:
                    raise ValueError(
                        f"datasets.{name} brings its own splits, but no validation uses them. "
                        "Add `validation: {given: {method: predefined}}`."
                    )
        return self

    def _check_cohorts(self) -> None:
        if not any(entry.cohorts for entry in self.datasets.values()):
            return
        deciding = list(self.validations)[:1]
        for dataset, entry in self.datasets.items():
            if self.validations_of(dataset)[:1] != deciding:
                raise ValueError(
                    f"validation: the first one decides the verdict, but {dataset} has no {deciding[0]}. Put one first "
                    "that all data sets have, such as `cv: {method: kfold}`."
                )
            made = {f"{name}.{cohort}" for name in self.validation for cohort in entry.cohorts}
            if taken := made & self.validation.keys():
                raise ValueError(f"validation: {min(taken)!r} is also the name of a test file's validation. Rename it.")


def _check_known(key: str, value: str, known: Iterable[str]) -> None:
    if value not in known:
        raise ValueError(f"{key}: {value!r} is not known here. {suggest(value, known)}")


def _check_names(section: str, labels: Mapping[str, str], made: Container[str] = ()) -> None:
    """Refuse names and labels that would clash. `made` are the names of variants, which may be of any length."""
    folded: dict[str, str] = {}
    shown: dict[str, str] = {}
    for name, label in labels.items():
        if not name.strip() or (is_too_long(name) and name not in made):
            raise ValueError(f"{section}: the name {name[:40]!r} is empty or too long. Put long text in `label`.")
        # Some file systems ignore case, and the two would share their files.
        if (other := folded.setdefault(name.casefold(), name)) != name:
            raise ValueError(f"{section}: {other!r} and {name!r} differ only in letter case. Rename one.")
        if (other := shown.setdefault(label, name)) != name:
            raise ValueError(f"{section}: {other!r} and {name!r} would both be shown as {label!r}. Change a `label`.")

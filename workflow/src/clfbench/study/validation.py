"""The `validation` entries of the study file."""

from collections.abc import Sequence
from typing import Annotated, ClassVar, Literal, TypeAlias

from pydantic import Field, SerializeAsAny, field_validator

from clfbench.study.entry import Entry

MOST_SPLITS = 100_000
MOST_SIZES = 30
SIZE = ".size-"  # joins a validation's name and a size, in the name that the size's splits and cells are stored under


class Method(Entry):
    reference: ClassVar[str] = ""  # a key in the bibliography

    label: str | None = Field(None, description="The name shown in tables and figures.")
    labelled: float | None = Field(
        None,
        gt=0,
        lt=1,
        description="For semi-supervised learning: the share of each training set that keeps its labels. The others "
        "are hidden.",
    )
    train_size: list[float] = Field(
        [],
        max_length=MOST_SIZES,
        description="For a learning curve: the shares of each training set, or the numbers of rows, to train on as "
        "well.",
    )

    @field_validator("train_size", mode="before")
    @classmethod
    def _check_list(cls, given: object) -> object:
        if not isinstance(given, list):
            raise ValueError("give the sizes of a learning curve as a list, as in `[0.1, 0.3, 1]`.")
        return given

    @field_validator("train_size")
    @classmethod
    def _check_sizes(cls, sizes: list[float]) -> list[float]:
        are_shares = all(0 < size <= 1 for size in sizes)
        if not are_shares and not all(size >= 1 and size.is_integer() for size in sizes):
            raise ValueError("give either shares, as in `[0.1, 0.3, 1]`, or numbers of rows, as in `[50, 200]`.")
        return sizes


class Reduced(Method):
    """A validation at one of its smaller training sizes."""

    method: Literal["reduced"] = "reduced"
    of: SerializeAsAny[Method]
    size: float


def whole(method: Method) -> Method:
    """The method without its learning curve, so that adding a curve keeps the method's own stored fits."""
    return method.model_copy(update={"train_size": []}) if method.train_size else method


def size_text(size: float) -> str:
    return f"{size:.12g}"


def size_label(size: float) -> str:
    return f"{size:,.0f}" if size > 1 else f"{size * 100:g}%"


class RandomMethod(Method):
    stratify: bool = Field(True, description="Whether every split keeps the shares of the classes.")


class KFold(RandomMethod):
    """Cross-validation: the rows are dealt into folds, and each fold is tested in turn."""

    reference = "kohavi1995"

    method: Literal["kfold"]
    folds: int = Field(10, ge=2, le=MOST_SPLITS, description="The number of folds.")
    repeats: int = Field(
        1, ge=1, le=1000, description="How often the cross-validation is repeated, with new random folds."
    )


class FiveByTwo(RandomMethod):
    """Five repeats of 2-fold cross-validation, with the tests made for it."""

    reference = "dietterich1998"

    method: Literal["5x2cv"]


class Holdout(RandomMethod):
    """Test on a random share of the rows, once or several times."""

    method: Literal["holdout"]
    test_size: float = Field(0.3, gt=0, lt=1, description="The share of rows that are tested.")
    repeats: int = Field(1, ge=1, le=MOST_SPLITS, description="How often a test set is drawn.")


class HoldoutWithThreshold(Holdout):
    """A single hold-out of a data set that names a `recall_target`. Its fit also scores the training rows."""

    chooses_threshold: Literal[True] = True


class Bootstrap(RandomMethod):
    """Train on rows drawn with replacement, and test on those left out."""

    reference = "efron1997"

    method: Literal["bootstrap"]
    replicates: int = Field(200, ge=2, le=MOST_SPLITS, description="The number of resamples.")
    labelled: None = Field(None, description="Not available: resampling would copy the hidden rows.")

    @field_validator("train_size")
    @classmethod
    def _refuse_sizes(cls, sizes: list[float]) -> list[float]:
        if sizes:
            raise ValueError("the .632+ estimate holds only for resamples of full size. Use `kfold` or `holdout`.")
        return sizes


class LeaveOneOut(Method):
    """Test each row, or each group, on a model of all the others."""

    method: Literal["leave_one_out"]


class TimeSeries(Method):
    """Test each later block of rows on a model of the rows before it."""

    method: Literal["time_series"]
    folds: int = Field(5, ge=2, le=1000, description="The number of blocks of time that are tested.")
    gap: int = Field(
        0, ge=0, description="How many points in time are left out between the training rows and the test rows."
    )


class Predefined(Method):
    """Use the splits that came with the data, in a `fold` column or in `test` files."""

    method: Literal["predefined"]


class External(Predefined):
    """What `predefined` becomes for each of a data set's named test files."""

    cohort: str


class Automatic(Method):
    """`time_series` for a data set that names a `time` column, and 10×10 cross-validation for any other."""

    method: Literal["auto"]

    def chosen(self, has_time: bool) -> Method:
        return (FORWARD if has_time else TEN_BY_TEN).model_copy(update={"labelled": self.labelled})


AnyMethod: TypeAlias = KFold | FiveByTwo | Holdout | Bootstrap | LeaveOneOut | TimeSeries | Predefined | Automatic
Validation: TypeAlias = Annotated[AnyMethod, Field(discriminator="method")]

TEN_BY_TEN = KFold(method="kfold", folds=10, repeats=10)
FORWARD = TimeSeries(method="time_series")


def as_fitted(method: Method) -> Method:
    """The method without the name of its test file. One fit serves all the named test files."""
    if isinstance(method, Reduced):
        return method.model_copy(update={"of": as_fitted(method.of)})
    return method.model_copy(update={"cohort": ""}) if isinstance(method, External) else method


def default_validation(have_time: Sequence[bool]) -> dict[str, Method]:
    """The validation of a study that names none. `have_time` says of each data set whether it names a `time` column."""
    if not any(have_time):
        return {"cv": TEN_BY_TEN}
    return {"forward": FORWARD} if all(have_time) else {"cv": Automatic(method="auto")}

"""The `validation` entries of the study file."""

from collections.abc import Sequence
from typing import Annotated, ClassVar, Literal, TypeAlias

from pydantic import Field

from clfbench.study.entry import Entry

MOST_SPLITS = 100_000


class Method(Entry):
    reference: ClassVar[str] = ""  # a key in the bibliography

    label: str | None = Field(None, description="The name shown in tables and figures.")
    labelled: float | None = Field(
        None, gt=0, lt=1, description="Keep this share of each training set's labels, and hide the rest."
    )


class RandomMethod(Method):
    stratify: bool = Field(True, description="Keep the class shares in every split.")


class KFold(RandomMethod):
    """Every row is tested once in each repeat."""

    reference = "kohavi1995"

    method: Literal["kfold"]
    folds: int = Field(10, ge=2, le=MOST_SPLITS, description="The number of folds.")
    repeats: int = Field(1, ge=1, le=1000, description="How often the rows are dealt into folds anew.")


class FiveByTwo(RandomMethod):
    """Five repeats of 2-fold cross-validation, with the tests made for it."""

    reference = "dietterich1998"

    method: Literal["5x2cv"]


class Holdout(RandomMethod):
    """One random test set, or several."""

    method: Literal["holdout"]
    test_size: float = Field(0.3, gt=0, lt=1, description="The share of rows that are tested.")
    repeats: int = Field(1, ge=1, le=MOST_SPLITS, description="The number of test sets.")


class Bootstrap(RandomMethod):
    """Train on rows drawn with replacement, and test on those left out."""

    reference = "efron1997"

    method: Literal["bootstrap"]
    replicates: int = Field(200, ge=2, le=MOST_SPLITS, description="The number of resamples.")
    labelled: None = Field(None, description="Not available: resampling would copy the hidden rows.")


class LeaveOneOut(Method):
    """Test each row, or each group, on a model of all the others."""

    method: Literal["leave_one_out"]


class TimeSeries(Method):
    """Test each later block of rows on a model of the rows before it."""

    method: Literal["time_series"]
    folds: int = Field(5, ge=2, le=1000, description="The number of test blocks.")
    gap: int = Field(0, ge=0, description="Time points left out between training and test rows.")


class Predefined(Method):
    """The splits that came with the data: a `fold` column, a `test` file, or KEEL's partitions."""

    method: Literal["predefined"]


class Automatic(Method):
    """`time_series` for a data set that names a `time` column, and 10×10 cross-validation for any other."""

    method: Literal["auto"]

    def chosen(self, has_time: bool) -> Method:
        return (FORWARD if has_time else TEN_BY_TEN).model_copy(update={"labelled": self.labelled})


AnyMethod: TypeAlias = KFold | FiveByTwo | Holdout | Bootstrap | LeaveOneOut | TimeSeries | Predefined | Automatic
Validation: TypeAlias = Annotated[AnyMethod, Field(discriminator="method")]

TEN_BY_TEN = KFold(method="kfold", folds=10, repeats=10)
FORWARD = TimeSeries(method="time_series")


def default_validation(have_time: Sequence[bool]) -> dict[str, Method]:
    """For a study without the key. `have_time` says of each data set whether it names a `time` column."""
    if not any(have_time):
        return {"cv": TEN_BY_TEN}
    return {"forward": FORWARD} if all(have_time) else {"cv": Automatic(method="auto")}

"""The `measures` entries of the study file."""

from typing import Literal

from pydantic import Field

from clfbench.study.entry import Entry


class MeasureEntry(Entry):
    function: str = Field(description="The import path of `f(confusion)`, or of `f(truth, scores)`.")
    needs: Literal["labels", "scores", "probabilities"] = Field("labels", description="Which of the two it takes.")
    better: Literal["higher", "lower"] = Field("higher", description="Which direction ranks first.")
    range: tuple[float, float] | None = Field(None, description="Its smallest and largest possible value.")
    label: str | None = Field(None, description="The name shown in tables and figures.")

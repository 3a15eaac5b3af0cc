"""The `measures` entries of the study file."""

from typing import Literal

from pydantic import Field

from clfbench.study.entry import Entry


class MeasureEntry(Entry):
    function: str = Field(description="The import path of `f(confusion)`, or of `f(truth, scores)`.")
    needs: Literal["labels", "scores", "probabilities"] = Field("labels", description="Which of the two it takes.")
    better: Literal["higher", "lower"] = Field("higher", description="Which direction ranks first.")
    ideal: float | None = Field(
        None, description="The best value, where nearer to it is better. It overrides `better`."
    )
    range: tuple[float, float] | None = Field(None, description="Its smallest and largest possible value.")
    label: str | None = Field(None, description="The name shown in tables and figures.")

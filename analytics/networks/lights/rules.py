"""When a light is green, amber or red."""

from typing import Literal, Self

from pydantic import Field, model_validator

from ...results import MINIMUM_BASE, SurveyError
from ...survey import Frozen

Measure = Literal["positive", "negative"]
Colour = Literal["green", "amber", "red", "grey"]

STATE: dict[Measure, int] = {"positive": 0, "negative": -1}
"""The state that a measure follows. States run best first."""


class LightRule(Frozen):
    """On the positive share: green from ``green``, red under ``red``.

    On the negative share: green up to ``green``, red over ``red``.
    """

    measure: Measure = "positive"
    green: float = Field(0.75, ge=0, le=1)
    red: float = Field(0.60, ge=0, le=1)

    @classmethod
    def default(cls, measure: Measure) -> "LightRule":
        return cls() if measure == "positive" else cls(measure=measure, green=0.10, red=0.20)

    @classmethod
    def checked(cls, measure: Measure, green: float, red: float) -> "LightRule":
        """A rule from a user's figures, refused in their words if it makes no sense."""
        if problem := _problem(measure, green, red):
            raise SurveyError(problem)
        return cls(measure=measure, green=green, red=red)

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if problem := _problem(self.measure, self.green, self.red):
            raise ValueError(problem)
        return self

    def colour(self, share: float, base: int | None = None) -> Colour:
        """The share is judged as it is shown, to a tenth of a point: 75.0% is never amber."""
        if base is not None and base < MINIMUM_BASE:
            return "grey"
        better = 1 if self.measure == "positive" else -1
        shown = round(100 * float(share), 1)
        if better * (shown - 100 * self.green) > -1e-9:
            return "green"
        return "amber" if better * (shown - 100 * self.red) > -1e-9 else "red"


def _problem(measure: Measure, green: float, red: float) -> str | None:
    if not (0 <= green <= 1 and 0 <= red <= 1):
        return "Thresholds are percentages. Enter both, from 0 to 100."
    if green < red if measure == "positive" else green > red:
        side = "above" if measure == "positive" else "below"
        return f"Green ({100 * green:g}%) must be at or {side} red ({100 * red:g}%). Change one."
    return None

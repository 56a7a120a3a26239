"""How to read a survey's answers. Every recode lives here; the answers are never altered."""

import math
from functools import cached_property
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from ..results import SurveyError

Kind = Literal["ordinal", "nominal", "multiple", "number", "date", "text", "weight", "id", "system"]
Role = Literal["outcome", "item", "importance", "attribute", "other"]
WeightKind = Literal["sampling", "frequency"]


class Frozen(BaseModel):
    """An immutable setting or document that is stored as JSON."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    def replace(self, **changes: Any) -> Self:
        """A validated copy with some fields changed."""
        fields = {name: getattr(self, name) for name in type(self).model_fields}
        return type(self)(**fields | changes)


class Level(Frozen):
    """One point of a scale, and the answers in the file that mean it."""

    label: str
    answers: tuple[str, ...] = ()


class Raking(Frozen):
    """A weight made from known population shares: column -> level label -> share."""

    targets: dict[str, dict[str, float]]
    trim: float = Field(5.0, gt=1)
    """No weight exceeds this multiple of the mean."""


class Question(Frozen):
    """One column and its meaning.

    Roles: an ``outcome`` is an overall verdict (never a driver), an ``item`` rates one part of the
    service, ``importance`` states how much an item matters, an ``attribute`` describes the rider
    or the trip, and ``other`` is not suggested for any analysis.
    """

    name: str
    label: str
    kind: Kind
    role: Role = "other"
    levels: tuple[Level, ...] = ()
    """Worst or lowest first, with the points nobody chose."""
    no_answer: tuple[str, ...] = ()
    grid: str | None = None
    area: str | None = None
    satisfied_points: int | None = None
    """How many top points count as satisfied, where the user has changed the default."""
    importance_of: str | None = None
    """The item whose importance or expectation this question states."""
    excluded: bool = False
    raking: Raking | None = None

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(level.label for level in self.levels)

    @property
    def satisfied_from(self) -> int:
        """Index of the lowest satisfied level: above the middle, or the top four of 10 or 11."""
        points = len(self.levels)
        default = points // 2 if points <= 7 else math.ceil(0.35 * points)
        return points - (self.satisfied_points or default)

    @property
    def dissatisfied_below(self) -> int:
        """Levels under this index are dissatisfied: those below the middle of the scale."""
        points = len(self.levels)
        return min(points // 2 if points <= 7 else (points - 1) // 2, self.satisfied_from)


class Choice(Frozen):
    """One way to settle a doubt: the questions as they would then read."""

    label: str
    questions: tuple[Question, ...] = ()


class Doubt(Frozen):
    """Something the file cannot tell. The first choice is the best guess."""

    columns: tuple[str, ...]
    message: str
    choices: tuple[Choice, ...]


class Codebook(Frozen):
    """The questions, what is still to confirm, and the columns the analyses use by default."""

    version: Literal[1] = 1
    questions: tuple[Question, ...]
    doubts: tuple[Doubt, ...] = ()
    outcome: str | None = None
    weight: str | None = None
    weight_kind: WeightKind = "sampling"
    strata: str | None = None
    cluster: str | None = None
    wave: str | None = None

    @cached_property
    def by_name(self) -> dict[str, Question]:
        return {question.name: question for question in self.questions}

    def __getitem__(self, name: str) -> Question:
        if name not in self.by_name:
            raise unknown_column(name, list(self.by_name))
        return self.by_name[name]

    def with_role(self, *roles: Role) -> tuple[Question, ...]:
        """The questions in use that play one of these roles."""
        return tuple(q for q in self.questions if q.role in roles and not q.excluded)

    def with_questions(self, *changed: Question) -> Self:
        """A copy in which these questions replace their namesakes, or are added."""
        merged = self.by_name | {question.name: question for question in changed}
        return self.replace(questions=tuple(merged.values()))

    def settle(self, doubt: Doubt, choice: int = 0) -> Self:
        """A copy with one doubt answered."""
        remaining = tuple(other for other in self.doubts if other != doubt)
        return self.with_questions(*doubt.choices[choice].questions).replace(doubts=remaining)


def unknown_column(name: str, known: list[str]) -> SurveyError:
    """The error for a column that does not exist, with the nearest names that do."""
    from difflib import get_close_matches

    nearest = get_close_matches(name, known, n=3, cutoff=0.4) or known[:3]
    return SurveyError(f"There is no column “{name}”. The nearest are: {', '.join(nearest)}.")

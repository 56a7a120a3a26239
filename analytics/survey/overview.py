"""What was read: each question's counts, doubts or not."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .codebook import Question
from .survey import Survey
from .variables import ticks


@dataclass(frozen=True)
class Tally:
    counts: tuple[int, ...]
    """Respondents at each level, unweighted."""
    missing: int


def tally(survey: Survey, question: Question) -> Tally:
    if question.kind == "multiple":
        answered, ticked = ticks(survey.column(question.name), question)
        return Tally(tuple(ticked.sum(axis=0).tolist()), int((~answered).sum()))
    if question.raking:
        return Tally((), 0)
    if question.kind not in ("ordinal", "nominal", "number", "weight"):
        cells = survey.column(question.name)
        return Tally((), int((cells.isna() | cells.isin(question.no_answer)).sum()))
    variable = survey.unconfirmed(question.name)
    counts = () if variable.is_number else tuple(variable.counts().astype(int).tolist())
    return Tally(counts, int(np.count_nonzero(~variable.answered)))


def overview(survey: Survey) -> dict[str, Any]:
    """The survey as plain values, which is what ``ridelens inspect`` prints."""
    codebook, questions = survey.codebook, []
    for question in codebook.questions:
        counted = tally(survey, question)
        about = question.model_dump(
            include={"name", "label", "kind", "role", "text", "grid", "no_answer", "excluded"}
        )
        questions.append(about | {"levels": question.labels, **vars(counted)})
    return {
        "respondents": len(survey),
        "left_out": len(survey.answers) - len(survey),
        **codebook.model_dump(include={"outcome", "weight", "wave"}),
        "notes": [note for source in codebook.sources for note in source.notes],
        "to_confirm": [
            {"columns": d.columns, "message": d.message, "choices": [c.label for c in d.choices]}
            for d in codebook.doubts
        ],
        "questions": questions,
    }

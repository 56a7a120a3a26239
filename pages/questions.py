"""Questions: what was read."""

from typing import Any

from analytics.survey.describe import satisfied_share, shares
from components import blocks, figures, words
from workspace.view import View

from ._frame import page, panel, slot


@page("/questions", "Questions", "Data", 20, "What was read, and the few things to confirm.")
def layout(view: View) -> list[Any]:
    return [slot("questions")]


@panel("questions")
def show_questions(view: View) -> Any:
    sample = view.sample
    outcome = sample.outcome
    satisfied = satisfied_share(outcome, sample.weights)
    rows = [shares(sample.variable(item.name), sample.weights) for item in sample.items]
    labels = [item.label for item in sample.items]
    return blocks.card(
        outcome.question.label,
        blocks.lead(f"{words.share(satisfied)} are satisfied."),
        blocks.chart(figures.ratings_chart(labels, rows, outcome.question.labels, centre=2.5)),
        blocks.note(words.basis(sample, satisfied.base)),
    )

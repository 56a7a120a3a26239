"""Satisfaction with each item by route, mode or any other attribute."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..progress import report_progress
from ..results import MINIMUM_BASE, Floats, SurveyError, holm
from ..survey import Question, Sample, Variable, analysis
from ..survey.describe import means_by

MOST_GROUPS = 12


@dataclass(frozen=True)
class Breakdown:
    attribute: Question
    groups: tuple[str, ...]
    """The groups shown: the largest that reach the minimum base, in the attribute's order."""
    left_out: int
    cells: pd.DataFrame
    """A row for each question (``row``, ``label``) and group (``term``): the share satisfied
    (NaN under the minimum base), its ``base``, its ``difference`` from everyone else and the
    ``p_value`` of that, corrected by Holm's method over the whole table."""


def groupings(sample: Sample) -> tuple[Question, ...]:
    """The attributes that divide riders into groups."""
    return tuple(question for question in sample.attributes if len(question.levels) > 1)


@analysis(effort=0.6)
def breakdown(sample: Sample, attribute: str) -> Breakdown:
    groups = sample.variable(attribute)
    if groups.is_number:
        raise SurveyError(f"“{groups.question.label}” is a number. Band it to compare groups.")
    questions = [sample.outcome.question] if sample.selection.outcome else []
    questions += sample.items
    sizes = _sizes(groups, sample)
    largest = np.sort(np.argsort(-sizes, kind="stable")[:MOST_GROUPS])
    shown = largest[sizes[largest] >= MINIMUM_BASE]
    tables = []
    for row, question in enumerate(questions):
        report_progress(row / len(questions), "Comparing groups")
        table = means_by(sample.variable(question.name).satisfied, groups, sample.weights)
        tables.append(table.iloc[shown].assign(row=row, label=question.label))
    if not tables:
        raise SurveyError("The survey has no ratings. Mark some as items on the Questions page.")
    labels = tuple(groups.question.labels[index] for index in shown)
    cells = _suppressed(pd.concat(tables, ignore_index=True))
    return Breakdown(groups.question, labels, int((sizes > 0).sum()) - len(shown), cells)


@analysis(effort=0.6)
def lowest_groups(sample: Sample) -> pd.DataFrame:
    """Every group of every attribute, by the evidence that it is less satisfied than the rest.

    With no outcome, a rider's satisfaction is the share of the items they rated well.
    """
    values = sample.outcome.satisfied if sample.selection.outcome else _items_rated_well(sample)
    tables = [
        means_by(values, sample.variable(question.name), sample.weights).assign(
            attribute=question.name, label=question.label
        )
        for question in groupings(sample)
    ]
    columns = ["attribute", "label", "term", "estimate", "difference", "p_value", "base"]
    table = _suppressed(pd.concat(tables) if tables else pd.DataFrame(columns=columns, dtype=float))
    lower = table[table.difference < 0][columns]
    return lower.sort_values(["p_value", "difference"], ignore_index=True)


def default_grouping(sample: Sample) -> str | None:
    """The attribute with the clearest unhappy group."""
    candidates = [*lowest_groups(sample).attribute, *(q.name for q in groupings(sample))]
    return next(iter(candidates), None)


def _sizes(groups: Variable, sample: Sample) -> Floats:
    return groups.counts(None if sample.weights.sampling else sample.weights.values)


def _suppressed(table: pd.DataFrame) -> pd.DataFrame:
    table = table.reset_index(drop=True)
    table.loc[table.base < MINIMUM_BASE, ["estimate", "difference", "p_value"]] = np.nan
    return table.assign(p_value=holm(table.p_value))


def _items_rated_well(sample: Sample) -> Floats:
    well, rated = np.zeros(len(sample)), np.zeros(len(sample))
    for item in sample.items:
        variable = sample.variable(item.name)
        well += variable.values >= item.satisfied_from
        rated += variable.answered
    return well / np.where(rated > 0, rated, np.nan)

"""A manager's three questions: how are we doing, what do we fix first, who is least satisfied."""

from .breakdown import Breakdown, breakdown, default_grouping, groupings, lowest_groups
from .gaps import importance_gaps
from .headline import Change, Headline, Measure, headline

__all__ = [
    "Breakdown",
    "Change",
    "Headline",
    "Measure",
    "breakdown",
    "default_grouping",
    "groupings",
    "headline",
    "importance_gaps",
    "lowest_groups",
]

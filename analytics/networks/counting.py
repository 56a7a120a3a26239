"""Tables from counts: cross-classification, and its thin rows filled by a main-effects model."""

import math
from collections.abc import Sequence

import numpy as np

from ..results import Codes, Floats

MOST_CROSSED_PARENTS = 4
MOST_ROWS = 10_000
THIN_ROW = 10
"""A row with fewer answers than this is flagged."""


def cells_of(columns: Sequence[Codes], shape: Sequence[int]) -> Codes:
    """Each respondent's cell of a table; one past the last for anyone with a gap."""
    cells, gap = np.zeros(len(columns[0]), np.intp), np.zeros(len(columns[0]), bool)
    for column, size in zip(columns, shape, strict=True):
        cells, gap = cells * size + column, gap | (column < 0)
    return np.where(gap, math.prod(shape), cells)


def cross_counts(cells: Codes, shape: Sequence[int], weights: Floats | None) -> Floats:
    """The weighted counts of a table, with a row for each combination of parents."""
    return np.bincount(cells, weights, math.prod(shape) + 1)[:-1].reshape(-1, shape[-1]) * 1.0

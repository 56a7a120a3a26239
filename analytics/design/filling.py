"""Skipped answers, predicted from the other predictors under a normal model fitted by EM."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..results import Codes, Floats, Mask

RIDGE_RESPONDENTS = 5
"""Correlations are shrunk as if this many more respondents had shown none."""
LEARNING_ROWS = 20_000
ITERATIONS = 30
CELLS_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class Filler:
    """The predictors' means, spreads and inverse correlations. Tables are predictors x rows."""

    means: Floats
    spreads: Floats
    precision: Floats

    def fill(self, table: Floats) -> None:
        """Replace each NaN by its conditional mean given the rest of its row."""
        means, spreads = self.means[:, None], self.spreads[:, None]
        for start in range(0, table.shape[1], 5 * LEARNING_ROWS):
            part = table[:, start : start + 5 * LEARNING_ROWS]
            skipped = np.isnan(part)
            known = np.where(skipped, 0, (part - means) / spreads)
            filled, _ = _expected(known, list(_patterns(skipped)), self.precision)
            np.copyto(part, filled * spreads + means, where=skipped)

    def uncertainty(self, skipped: Mask, slopes: Floats) -> Floats:
        """For each row, beta' C beta: the variance that its filled answers hide."""
        slopes, variance = slopes * self.spreads, np.zeros(skipped.shape[1])
        for rows, pattern, columns in _patterns(skipped):
            block = self.precision[columns[:, :, None], columns[:, None, :]]
            solved = np.linalg.solve(block, slopes[columns][:, :, None])[:, :, 0]
            variance[rows] = (solved * slopes[columns]).sum(axis=1)[pattern]
        return variance


def learn_filler(table: Floats, weights: Floats, respondents: int) -> Filler:
    """Ridged EM for the normal distribution of a table with NaNs."""
    means = np.array([np.nanmean(column) for column in table])
    spreads = np.array([np.nanstd(column) or 1.0 for column in table])
    correlation, centre = np.eye(len(table)), np.zeros(len(table))
    ridge = RIDGE_RESPONDENTS / (respondents + RIDGE_RESPONDENTS)
    stride = len(weights) // LEARNING_ROWS | 1
    # A large survey iterates on a fraction of its rows, then takes two steps on many more.
    rounds = [(stride, ITERATIONS), *([(stride // 10 | 1, 2)] if stride > 1 else [])]
    for every, iterations in rounds:
        known = (table[:, ::every] - means[:, None]) / spreads[:, None]
        skipped = np.isnan(known)
        known[skipped] = 0
        share = weights[::every] / weights[::every].sum()
        if every == stride:
            correlation = _pairwise(known, ~skipped, share, ridge)
        patterns = list(_patterns(skipped))
        for _ in range(iterations):
            deviations = np.where(skipped, 0, known - centre[:, None])
            filled, hidden = _expected(deviations, patterns, np.linalg.inv(correlation), share)
            drift = filled @ share
            moments = (filled * share) @ filled.T + hidden - np.outer(drift, drift)
            updated = (1 - ridge) * moments + ridge * np.eye(len(table))
            change = np.abs(updated - correlation).max()
            correlation, centre = updated, centre + drift
            if change < 0.15 / np.sqrt(len(share)):  # far below the sampling error
                break
    return Filler(means + centre * spreads, spreads, np.linalg.inv(correlation))


def _pairwise(known: Floats, answered: Mask, share: Floats, ridge: float) -> Floats:
    """A start for EM: pairwise correlations, made positive definite."""
    pairs = (answered * share) @ answered.T
    values, vectors = np.linalg.eigh((known * share) @ known.T / (pairs + ridge))
    return (vectors * np.maximum(values, 0.1)) @ vectors.T


def _patterns(skipped: Mask) -> Iterator[tuple[Codes, Codes, Codes]]:
    """Rows that skip equally many answers, each one's pattern, and each pattern's columns."""
    gaps = np.flatnonzero(skipped.any(axis=1))
    skipped = skipped[gaps]
    counts, keys = skipped.sum(axis=0), np.zeros(skipped.shape[1], np.int64)
    for done, column in enumerate(skipped, 1):
        keys = 2 * keys + column
        if done % 32 == 0:
            keys = pd.factorize(keys)[0]
    for count in np.flatnonzero(np.bincount(counts)[1:]) + 1:
        alike = np.flatnonzero(counts == count)
        for rows in np.array_split(alike, 1 + len(alike) * count**2 // CELLS_AT_ONCE):
            pattern, distinct = pd.factorize(keys[rows])
            example = np.empty(len(distinct), np.intp)
            example[pattern] = rows
            yield rows, pattern, gaps[np.nonzero(skipped[:, example].T)[1]].reshape(-1, count)


def _expected(
    deviations: Floats,
    patterns: list[tuple[Codes, Codes, Codes]],
    precision: Floats,
    share: Floats | None = None,
) -> tuple[Floats, Floats]:
    """The table with its gaps (zeros) filled, and the mean of the rows' conditional covariances."""
    size = len(precision)
    pull, hidden = precision @ deviations, np.zeros(size * size)
    for rows, pattern, columns in patterns:
        cells = columns[:, :, None] * size + columns[:, None, :]
        covariance = np.linalg.inv(precision.take(cells))
        gaps = (columns[pattern], rows[:, None])
        deviations[gaps] = -np.einsum("rij,rj->ri", covariance[pattern], pull[gaps])
        if share is not None:
            covariance *= np.bincount(pattern, share[rows])[:, None, None]
            hidden += np.bincount(cells.ravel(), covariance.ravel(), size * size)
    return deviations, hidden.reshape(size, size)

"""Weights and the sampling design. Unweighted is the case of frequency weights of one."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..results import Codes, Floats, Mask, SurveyError
from .codebook import WeightKind


@dataclass(frozen=True, eq=False)
class Weights:
    values: Floats
    kind: WeightKind = "frequency"
    strata: Codes | None = None
    clusters: Codes | None = None

    @property
    def sampling(self) -> bool:
        return self.kind == "sampling"

    @property
    def base(self) -> int:
        """The number of respondents."""
        return len(self.values) if self.sampling else round(float(self.values.sum()))

    @property
    def effective_size(self) -> float:
        """Kish's (sum w)^2 / sum w^2 for sampling weights; the number of respondents otherwise."""
        total = float(self.values.sum())
        return total**2 / float(self.values @ self.values) if self.sampling and total else total

    @property
    def kish_scaled(self) -> Floats:
        """Weights that sum to the effective size, for methods with no design-based form."""
        if not self.sampling or not len(self.values):
            return self.values
        return self.values * (self.effective_size / float(self.values.sum()))

    def take(self, rows: Mask | Codes | slice) -> "Weights":
        strata, clusters = (None if c is None else c[rows] for c in (self.strata, self.clusters))
        return Weights(self.values[rows], self.kind, strata, clusters)

    def covariance_of_total(self, scores: Floats) -> Floats:
        """The covariance of sum_i w_i scores_i: the middle of every sandwich.

        ``scores`` has one unweighted row per respondent and sums to zero under the weights.
        For sampling weights this is sum_h n_h/(n_h - 1) sum_c (u_c - mean_h u)(u_c - mean_h u)',
        u_c being the weighted total of cluster c and n_h the number of clusters in stratum h.
        A stratum with one cluster is centred on zero, which is conservative.
        """
        totals = scores * self.values[:, None]
        return self._between_units(totals) if self.sampling else totals.T @ scores

    def covariance_of_group_totals(self, scores: Floats, groups: Codes, count: int) -> Floats:
        """``covariance_of_total`` where each row's one score stands in its group's column."""
        totals = scores * self.values
        if not self.sampling:
            return np.diag(np.bincount(groups, totals * scores, count))
        if self.strata is None and self.clusters is None and (size := len(totals)) > 1:
            squares, sums = (np.bincount(groups, t, count) for t in (totals**2, totals))
            return (np.diag(squares) - np.outer(sums, sums) / size) * (size / (size - 1))
        rows = np.arange(len(totals))
        return self._between_units(_sparse(totals, rows, groups, (len(rows), count))).toarray()

    def _between_units(self, totals: Any) -> Any:
        """The design's covariance from each row's weighted scores, dense or sparse."""
        if len(self.values) < 2 or (self.clusters is not None and not np.ptp(self.clusters)):
            raise SurveyError("Standard errors need at least two respondents and two clusters.")
        if self.strata is None and self.clusters is None:
            rows, sums = len(totals), totals.sum(axis=0)
            return (totals.T @ totals - np.outer(sums, sums) / rows) * (rows / (rows - 1))
        units, strata = self._units()
        if self.clusters is not None:
            totals = _sum_by(units, totals)
        sizes = np.bincount(strata)
        several = sizes > 1
        factor, sums = sizes / (sizes - several), _sum_by(strata, totals)
        within = (totals * factor[strata, None]).T @ totals
        return within - (sums * (several * factor / sizes)[:, None]).T @ sums

    def resample(self, random: np.random.Generator) -> Floats:
        """The weights of one bootstrap sample: whole clusters, drawn within their strata."""
        if not self.sampling:
            drawn = random.multinomial(self.base, self.values / self.values.sum())
            return drawn.astype(float)
        units, strata = self._units()
        order = np.argsort(strata, kind="stable")
        sizes = np.bincount(strata)
        first, size = (np.cumsum(sizes) - sizes)[strata[order]], sizes[strata[order]]
        times = np.bincount(order[first + random.integers(size)], minlength=len(strata))
        return self.values * times[units]

    def _units(self) -> tuple[Codes, Codes]:
        """Each row's sampling unit, and each unit's stratum, both numbered from zero."""
        rows = len(self.values)
        strata = np.zeros(rows, np.intp)
        if self.strata is not None:
            strata = np.unique(self.strata, return_inverse=True)[1]
        if self.clusters is None:
            return np.arange(rows), strata
        nested = self.clusters.astype(np.int64) * (int(strata.max(initial=0)) + 1) + strata
        _, first, units = np.unique(nested, return_index=True, return_inverse=True)
        return units, strata[first]


def _sum_by(groups: Codes, rows: Any) -> Any:
    size = len(groups)
    return _sparse(np.ones(size), groups, np.arange(size), (int(groups.max()) + 1, size)) @ rows


def _sparse(values: Floats, rows: Codes, columns: Codes, shape: tuple[int, int]) -> Any:
    from scipy.sparse import csr_array  # only strata and clusters need it

    return csr_array((values, (rows, columns)), shape)

"""Fits a weighted node's weights w and transfer matrix T, and calibrates it.

The fit maximises sum_n v_n log (sum_i w_i h_ni T)[y_n] + 0.5 sum log T, h_ni being respondent n's
answer to parent i. That is the optimum EM converges to; constrained Gauss-Newton steps reach it
in tens of passes instead of thousands, and give weights of exactly zero.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import block_diag, cholesky, solve_triangular

from ..results import Codes, Floats
from .tables import normalised

PRIOR = 0.5
MOST_STEPS = 300
BATCH = 8192


@dataclass(frozen=True, eq=False)
class Mixture:
    weights: Floats
    transfer: Floats
    log_likelihood: float = np.nan
    converged: bool = True


@dataclass(frozen=True, eq=False)
class MixtureData:
    """Rows of answers to some columns, which the parents are made of.

    ``meanings[c]`` has a row for each state of column c, and a last one for no answer: what that
    answer adds to h. ``parents[i, c]`` is 1 where column c is part of parent i.
    """

    codes: Codes
    child: Codes
    counts: Floats
    meanings: list[Floats]
    parents: Floats


def fit_mixture(
    data: MixtureData,
    start: Mixture | None = None,
    *,
    fit_weights: bool = True,
    fit_transfer: bool = True,
    tolerance: float = 1e-9,
) -> Mixture:
    from scipy.optimize import nnls

    parents, states = len(data.parents), data.meanings[0].shape[1]
    if start is None:
        start = Mixture(np.full(parents, 1 / parents), 0.8 * np.eye(states) + 0.2 / states)
    point = np.concatenate([start.weights, start.transfer.T.ravel()])
    free = np.repeat([fit_weights, fit_transfer], [parents, states**2])
    sums = block_diag(np.ones(parents), np.tile(np.eye(states), states))
    prior = PRIOR * fit_transfer * (np.arange(len(point)) >= parents)
    passes = _Passes(data, states)

    def penalised(likelihood: float, at: Floats) -> float:
        return likelihood + float(prior @ np.log(np.where(prior, at, 1)))

    likelihood, gradient, curvature = passes.at(point)
    converged = False
    for _ in range(MOST_STEPS):
        inverse = 1 / np.where(prior, point, 1)
        gradient += prior * inverse
        gradient -= sums.T @ (sums @ (gradient * point))  # less the constraints' multipliers
        scale = data.counts.sum() + 1
        curvature += np.diag(prior * inverse**2 + 1e-7 * scale) + 1e4 * scale * sums.T @ sums
        root = cholesky(curvature[np.ix_(free, free)])
        aim = root @ point[free] + solve_triangular(root, gradient[free], trans="T")
        step = np.zeros(len(point))
        step[free] = nnls(root, aim, maxiter=30 * len(point))[0] - point[free]
        step /= max(1, (-step * inverse * prior / PRIOR).max() / 0.9)  # T stays above zero
        if converged := np.abs(step).max() < tolerance:
            point = _on_simplex(point + step, sums)
            break
        reached = penalised(likelihood, point)
        for length in 0.5 ** np.arange(30):
            trial = _on_simplex(point + length * step, sums)
            likelihood, gradient, curvature = passes.at(trial)
            if penalised(likelihood, trial) >= reached - 1e-13 * abs(reached):
                break
        point = trial
    return Mixture(point[:parents], point[parents:].reshape(states, -1).T, likelihood, converged)


def calibrate(transfer: Floats, incoming: Floats, observed: Floats) -> Floats:
    """Scale T's columns, keeping its rows whole, until incoming @ T is the observed shares."""
    for _ in range(10_000):
        reached = incoming @ transfer
        if np.abs(reached - observed).max() < 1e-13:
            break
        transfer = normalised(transfer * observed / np.where(reached > 0, reached, 1))
    return transfer


def _on_simplex(point: Floats, sums: Floats) -> Floats:
    return point / (sums.T @ (sums @ point))


class _Passes:
    """The rows in batches that share the child's state, so that each needs one column of T."""

    def __init__(self, data: MixtureData, states: int) -> None:
        self.data, self.states = data, states
        self.meanings = np.concatenate(data.meanings)
        sizes = np.array([len(meaning) for meaning in data.meanings])
        self.columns = np.repeat(np.arange(len(sizes)), sizes)
        starts = (np.cumsum(sizes) - sizes).astype(np.int16)[:, None]
        self.batches = []
        for state in range(states):
            rows = np.flatnonzero((data.child == state) & (data.counts > 0))
            for part in (rows[first : first + BATCH] for first in range(0, len(rows), BATCH)):
                codes = data.codes[:, part]
                places = starts + codes + (codes < 0) * sizes.astype(np.int16)[:, None]
                self.batches.append((state, places, data.counts[part]))

    def at(self, point: Floats) -> tuple[float, Floats, Floats]:
        """The log-likelihood, its gradient, and the sum of its scores' outer products."""
        parents, states = len(self.data.parents), self.states
        weights, columns = point[:parents], point[parents:].reshape(states, states)
        weighted = self.meanings.T * (weights @ self.data.parents)[self.columns]
        likelihood, gradient, curvature = 0.0, np.zeros(len(point)), np.zeros((len(point),) * 2)
        for state, narrow, counts in self.batches:
            places = narrow.astype(np.intp)
            by_parent = self.data.parents @ (self.meanings @ columns[state]).take(places)
            mixed = [row.take(places).sum(axis=0) for row in weighted]
            chance = np.maximum(weights @ by_parent, 1e-100)
            scores = np.vstack([by_parent, *mixed]) / chance
            moved = np.append(np.arange(parents), parents + state * states + np.arange(states))
            likelihood += float(counts @ np.log(chance))
            gradient[moved] += scores @ counts
            curvature[np.ix_(moved, moved)] += (scores * counts) @ scores.T
        return likelihood, gradient, curvature

"""The distributions on a rating scale that the mixtures are made of.

Parameters broadcast, and the scale's points run along a new first axis, lowest rating first.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betainc, binom

from ..results import Floats


def beta_binomial(points: int, xi: ArrayLike, phi: ArrayLike = 0.0) -> Floats:
    """The law of a rating with mean feeling 1 - xi and over-dispersion phi; binomial at phi = 0.

    P(r) = C(m-1, r-1) prod_{k<r-1}(1 - xi + k phi) prod_{k<m-r}(xi + k phi)
           / prod_{k<m-1}(1 + k phi)
    """
    xi, phi = np.asarray(xi, float), np.asarray(phi, float)
    law = np.empty((points, *np.broadcast_shapes(xi.shape, phi.shape)))
    law[0], falling, total = 1.0, np.ones(law.shape[1:]), np.ones(phi.shape)
    for k in range(points - 1):
        law[k + 1] = law[k] * (1 - xi + k * phi)
        total *= 1 + k * phi
    falling /= total
    for k in range(points):
        law[-1 - k] *= binom(points - 1, k) * falling
        falling *= xi + k * phi
    return law


def discretised_beta(points: int, alpha: ArrayLike, beta: ArrayLike | None = None) -> Floats:
    """The mass of Beta(alpha, beta) in each of ``points`` equal parts of (0, 1).

    Without ``beta`` it is symmetric: alpha > 1 leans to the middle and alpha < 1 to both ends.
    """
    first, second = np.broadcast_arrays(alpha, alpha if beta is None else beta)
    edges = np.linspace(0, 1, points + 1).reshape(-1, *[1] * first.ndim)
    return np.diff(betainc(first, second, edges), axis=0)

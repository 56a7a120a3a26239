"""Checks of a model's assumptions, each with a verdict and a remedy, and its residuals."""

from .extensions import check_mean, check_spread
from .link import check_link, compare_links
from .parallel import brant_test, check_parallel, check_parallel_by_likelihood
from .residuals import Residuals, residual_plots, surrogate_residuals
from .verdicts import Check

CHECKS = (check_parallel, check_spread, check_mean, check_link)
"""Each is ``check(sample, spec) -> Check``."""

__all__ = [
    "CHECKS",
    "Check",
    "Residuals",
    "brant_test",
    "check_link",
    "check_mean",
    "check_parallel",
    "check_parallel_by_likelihood",
    "check_spread",
    "compare_links",
    "residual_plots",
    "surrogate_residuals",
]

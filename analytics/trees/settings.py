"""How a tree is grown."""

from typing import Any, Literal

from pydantic import Field

from ..mixtures.fit import MISFIT_LIMIT
from ..survey import Frozen

PAPER = {"correction": "none", "pruning": "paper"}


class TreeSettings(Frozen):
    predictors: tuple[str, ...] | Literal["attributes", "items", "both"] = "attributes"
    model: Literal["binomial", "cub"] = "binomial"
    criterion: Literal["deviance", "dissimilarity"] = "deviance"
    max_depth: int = Field(default=4, ge=0, le=10)
    min_leaf: int = Field(default=50, ge=1)
    min_split: int = Field(default=2, ge=2)
    alpha: float = Field(default=0.05, gt=0, le=1)
    correction: Literal["full", "none"] = "full"
    """Whether the split test allows for the search and for over-dispersion."""
    pruning: Literal["none", "paper"] = "none"
    misfit_limit: float = Field(default=MISFIT_LIMIT, ge=0, le=1)
    jitters: int = Field(default=1000, ge=1, le=100_000)
    bins: int = Field(default=128, ge=2, le=1000)
    """A number with more different values is cut only at this many quantiles of the rows."""
    seed: int = Field(default=0, ge=0)


def tree_settings(paper: bool = False, **chosen: Any) -> TreeSettings:
    """Settings from a user's words. ``paper`` switches to the paper's exact procedure."""
    return TreeSettings.checked(**(PAPER if paper else {}) | chosen)

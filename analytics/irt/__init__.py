"""Item response models: one trait behind a grid of ratings."""

from .comparison import ScoreComparison, compare_scores
from .fitting import fit_irt, fit_scale, suggested_scales
from .items import MODEL_NAMES, Model
from .scale import Scale

__all__ = [
    "MODEL_NAMES",
    "Model",
    "Scale",
    "ScoreComparison",
    "compare_scores",
    "fit_irt",
    "fit_scale",
    "suggested_scales",
]

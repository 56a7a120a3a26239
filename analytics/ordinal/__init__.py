"""Cumulative and CUP models of a rating, their diagnostics, and what follows from them."""

from ..design import ModelSpec, Rows
from .defaults import drivers_model, drivers_spec, riders_model, riders_spec
from .estimation import estimate
from .fit import OrdinalFit
from .fitting import fit_model, fit_ordinal
from .links import LINKS

__all__ = [
    "LINKS",
    "ModelSpec",
    "OrdinalFit",
    "Rows",
    "drivers_model",
    "drivers_spec",
    "estimate",
    "fit_model",
    "fit_ordinal",
    "riders_model",
    "riders_spec",
]

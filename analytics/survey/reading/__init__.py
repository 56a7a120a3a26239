"""Reads a survey file as it comes: its cells, then its table, then its codebook."""

from .limits import Limits
from .reader import read_survey

__all__ = ["Limits", "read_survey"]

"""The statistics of RideLens, for pages, the command line and notebooks alike."""

from .results import SurveyError
from .survey import Survey, read_survey

__all__ = ["Survey", "SurveyError", "read_survey"]

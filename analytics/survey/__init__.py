"""Surveys: reading, the codebook, weights and descriptive measures. The base of the analytics."""

from .codebook import Codebook, Frozen, Level, Question, WeightKind
from .filters import Condition
from .frames import Data, as_sample
from .reading import Limits, add_wave, read_survey
from .sample import Sample, Selection, analysis
from .survey import Survey
from .variables import Variable
from .weights import Weights

__all__ = [
    "Codebook",
    "Condition",
    "Data",
    "Frozen",
    "Level",
    "Limits",
    "Question",
    "Sample",
    "Selection",
    "Survey",
    "Variable",
    "WeightKind",
    "Weights",
    "add_wave",
    "analysis",
    "as_sample",
    "read_survey",
]

"""The statistics of RideLens, for pages, the command line and notebooks alike."""

from .briefing import breakdown, headline, importance_gaps, mix_of_riders
from .irt import fit_irt
from .mixtures import fit_mixture
from .ordinal import ModelSpec, OrdinalFit, drivers_spec, fit_model, fit_ordinal, riders_spec
from .ordinal.critical import critical_groups
from .ordinal.priorities import change_by_item, priorities
from .results import SurveyError
from .survey import Condition, Sample, Selection, Survey, read_survey
from .trees import grow_tree

__all__ = [
    "Condition",
    "ModelSpec",
    "OrdinalFit",
    "Sample",
    "Selection",
    "Survey",
    "SurveyError",
    "breakdown",
    "change_by_item",
    "critical_groups",
    "drivers_spec",
    "fit_irt",
    "fit_mixture",
    "fit_model",
    "fit_ordinal",
    "grow_tree",
    "headline",
    "importance_gaps",
    "mix_of_riders",
    "priorities",
    "read_survey",
    "riders_spec",
]

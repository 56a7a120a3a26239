"""Bayesian networks: structure, numbers, questions, validation and exchange."""

from .answers import rating_states, state_codes
from .fitting import NetworkFit, fit_network, network_draws
from .inference import ImpossibleEvidenceError, Model, Posterior
from .library import Networks
from .network import RATING_STATES, Network, Node
from .structure import first_network, item_areas
from .tables import shift_kernel, with_share

__all__ = [
    "RATING_STATES",
    "ImpossibleEvidenceError",
    "Model",
    "Network",
    "NetworkFit",
    "Networks",
    "Node",
    "Posterior",
    "first_network",
    "fit_network",
    "item_areas",
    "network_draws",
    "rating_states",
    "shift_kernel",
    "state_codes",
    "with_share",
]

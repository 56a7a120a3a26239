"""Rating mixtures: the binomial and CUB family, the uniformity test and model selection."""

from .laws import discretised_beta

__all__ = ["discretised_beta"]

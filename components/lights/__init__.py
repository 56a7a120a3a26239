"""Traffic lights as sentences, tables, a chart and the board itself."""

from .questions import scenarios_sentence, scenarios_table
from .wording import ASSUMPTION, lights_sentence, lights_table, rules_sentence

__all__ = [
    "ASSUMPTION",
    "lights_sentence",
    "lights_table",
    "rules_sentence",
    "scenarios_sentence",
    "scenarios_table",
]

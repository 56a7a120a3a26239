"""A survey: the answers as uploaded, and the codebook that reads them."""

from dataclasses import dataclass, field

import pandas as pd

from ..results import DoubtError
from .codebook import Codebook, Doubt
from .variables import Variable, decode


@dataclass(frozen=True, eq=False)
class Survey:
    answers: pd.DataFrame = field(repr=False)
    codebook: Codebook = field(repr=False)
    _decoded: dict[str, Variable] = field(default_factory=dict, init=False, repr=False)

    def __len__(self) -> int:
        return len(self.answers)

    @property
    def to_confirm(self) -> tuple[Doubt, ...]:
        return self.codebook.doubts

    def confirm(self) -> "Survey":
        """Accept the best guess for every doubt."""
        codebook = self.codebook
        while codebook.doubts:
            codebook = codebook.settle(codebook.doubts[0])
        return Survey(self.answers, codebook)

    def variable(self, name: str) -> Variable:
        """A column for analysis. One with an open doubt is refused."""
        for doubt in self.codebook.doubts:
            if name in doubt.columns:
                label = self.codebook[name].label
                named = f"“{label}”" if label == name else f"“{label}” ({name})"
                raise DoubtError(f"{named} is not confirmed yet. {doubt.message}")
        return self.unconfirmed(name)

    def unconfirmed(self, name: str) -> Variable:
        """A column as the codebook reads it now, doubts or not: for review, never for results."""
        if name not in self._decoded:
            self._decoded[name] = self._decode(name)
        return self._decoded[name]

    def _decode(self, name: str) -> Variable:
        question = self.codebook[name]
        if question.raking:
            from .raking import rake  # raking reads other columns of a survey

            return Variable(question, rake(self, question.raking))
        return decode(self.answers[name], question)

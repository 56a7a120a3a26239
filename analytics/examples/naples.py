"""Riders simulated from model (4) of a published study of public transport in Naples.

The study is "Modelling consumer perceptions of service quality for urban public transport systems
using statistical models for ordinal data". Its answers are not public. The coefficients here are
the published ones; how incomes and modes are spread is our assumption.
"""

import numpy as np
import pandas as pd

from ..ordinal.published import Published
from ..survey import Codebook, Level, Question, Survey
from . import Example

SCALE = ("Very unsatisfied", "Unsatisfied", "Neither", "Satisfied", "Very satisfied")
INCOME_SHARES = (0.05, 0.07, 0.12, 0.20, 0.17, 0.14, 0.11, 0.07, 0.04, 0.03)
HAVE_ALTERNATIVE, ON_LOCAL_TRAIN = 0.45, 0.27

MODEL_4 = Published(
    source="Model (4) of “Modelling consumer perceptions of service quality for urban public "
    "transport systems using statistical models for ordinal data”",
    outcome="overall",
    thresholds=(0.034, 1.335, 2.966, 4.335),
    coefficients={
        "income": (0.261, 0.054),
        "alternative[Has an alternative]": (1.020, 0.216),
        "transport[Local train]": (-1.535, 0.269),
    },
)


def simulate_naples(riders: int = 311, seed: int = 5) -> Survey:
    random = np.random.default_rng(seed)
    income = random.choice(np.arange(1, 11), riders, p=INCOME_SHARES)
    alternative, local = (random.random(riders) < p for p in (HAVE_ALTERNATIVE, ON_LOCAL_TRAIN))
    slopes = [estimate for estimate, _ in MODEL_4.coefficients.values()]
    latent = np.column_stack([income, alternative, local]) @ slopes + random.logistic(size=riders)
    answers = {
        "overall": (SCALE, np.searchsorted(MODEL_4.thresholds, latent)),
        "alternative": (("No alternative", "Has an alternative"), alternative),
        "transport": (("Other transport", "Local train"), local),
    }
    levels = {
        name: tuple(Level(label=label, answers=(label,)) for label in labels)
        for name, (labels, _) in answers.items()
    }
    questions = (
        Question(
            name="overall",
            label="Overall satisfaction",
            kind="ordinal",
            role="outcome",
            levels=levels["overall"],
        ),
        Question(name="income", label="Income", kind="number", role="attribute"),
        *(
            Question(name=name, label=label, kind="nominal", role="attribute", levels=levels[name])
            for name, label in (("alternative", "Choice"), ("transport", "Usual transport"))
        ),
    )
    columns = {
        name: pd.Categorical.from_codes(codes.astype(int), pd.Index(labels))
        for name, (labels, codes) in answers.items()
    }
    table = pd.DataFrame(columns).assign(income=income)
    return Survey(table, Codebook(questions=questions, outcome="overall"))


EXAMPLE = Example(
    title="Naples commuters (simulated)",
    description="311 riders simulated from a published model of Naples: income, having an "
    "alternative, and a poor local train. The published estimates stand beside the fitted ones.",
    survey=simulate_naples,
    documents=lambda: {"published": MODEL_4},
    opens="/model",
)

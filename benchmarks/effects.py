"""Average marginal effects with standard errors, against the time of the fit they follow."""

from dataclasses import replace

import numpy as np
import pandas as pd

from analytics.ordinal import fit_ordinal

from .harness import Row, best_of


def simulated(rows, numbers, factors, skipped=0.0, seed=11):
    random = np.random.default_rng(seed)
    table, latent = {}, random.logistic(size=rows)
    for index in range(numbers):
        values = random.standard_normal(rows)
        latent += random.uniform(-0.5, 0.5) * values
        table[f"x{index}"] = np.where(random.random(rows) < skipped, np.nan, values)
    for index, levels in enumerate(factors):
        codes = random.integers(levels, size=rows)
        latent += random.uniform(-0.5, 0.5, levels)[codes]
        table[f"f{index}"] = pd.Categorical.from_codes(codes, list("abcdefgh")[:levels])
    return pd.DataFrame(table | {"y": np.searchsorted([-2, -0.7, 0.7, 2], latent) + 1})


def measure():
    cases = {
        "311 x 4": (311, 2, [2, 2]),
        "100,000 x 20 numbers": (100_000, 20, []),
        "100,000 x 20 numbers, 10% skipped": (100_000, 20, [], 0.1),
        "100,000 x 10 numbers and 3 factors": (100_000, 10, [3, 4, 6]),
        "100,000 x 20 yes/no factors": (100_000, 0, [2] * 20),
        "1,000,000 x 20 numbers": (1_000_000, 20, []),
    }
    for name, shape in cases.items():
        yield compared(name, simulated(*shape))


def compared(name, data):
    def fit():
        return fit_ordinal(data, "y", list(data.columns[:-1]))

    fitted, fitting = fit(), best_of(fit)
    # A copy has nothing cached, like a fit just loaded from the store.
    seconds = best_of(lambda: replace(fitted).marginal_effects())
    note = f"{seconds / fitting:.1f} times the fit"
    return Row(f"Average effects, {name}", seconds, within=2 * fitting, note=note)

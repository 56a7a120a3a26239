"""Simulated riders whose true model is known."""

import numpy as np
import pandas as pd

from analytics.ordinal import LINKS

THRESHOLDS = np.array([-2.0, -0.7, 0.5, 1.9])
EFFECTS = {"income": 0.6, "wait": -0.5, "car[Yes]": 0.7, "mode[Metro]": 0.4, "mode[Rail]": -0.6}
PREDICTORS = ["income", "wait", "car", "mode"]


def riders(seed, size=1000, *, link="logit", curve=0, spread=0, tilt=0, guessing=0, strength=1):
    """`curve` bends income, `spread` widens car owners, and `tilt` varies the effect of waiting."""
    random = np.random.default_rng(seed)
    income, wait = random.normal(size=size), random.uniform(-1.7, 1.7, size)
    car, mode = random.random(size) < 0.5, random.integers(3, size=size)
    columns = np.column_stack([income, wait, car, mode == 1, mode == 2])
    shift = strength * columns @ list(EFFECTS.values()) + curve * (income**2 - 1)
    latent = shift + np.exp(spread * car) * LINKS[link].quantile(random.random(size))
    cuts = THRESHOLDS + tilt * np.outer(wait, [1, -1, -1, 1])
    rating = 1 + (latent[:, None] > cuts).sum(axis=1)
    guessed = random.random(size) < guessing
    return pd.DataFrame(
        {
            "rating": np.where(guessed, random.integers(1, 6, size), rating),
            "income": income,
            "wait": wait,
            "car": pd.Categorical.from_codes(car.astype(int), ["No", "Yes"]),
            "mode": pd.Categorical.from_codes(mode, ["Bus", "Metro", "Rail"]),
            "weight": random.lognormal(0, 0.5, size),
        }
    )


def skipped_items(seed, effects, size=1500, link="logit"):
    """Correlated items, 5% to 70% of each skipped at random given the first, which is complete."""
    random = np.random.default_rng(seed)
    count = len(effects)
    items = 0.7 * random.normal(size=(size, 1)) + 0.7 * random.normal(size=(size, count))
    latent = items @ effects + LINKS[link].quantile(random.random(size))
    rating = 1 + (latent[:, None] > THRESHOLDS * max(1, sum(effects) / 2)).sum(axis=1)
    chance = np.outer(1 + 0.3 * np.tanh(items[:, 0]), np.linspace(0.05, 0.7, count - 1))
    items[:, 1:][random.random(chance.shape) < chance] = np.nan
    frame = pd.DataFrame(items).add_prefix("item")
    return frame.assign(rating=rating, weight=random.lognormal(0, 0.5, size))

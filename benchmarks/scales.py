"""Item response models with standard errors, beside R's mirt."""

import pandas as pd

from analytics.examples.city import ITEMS, simulate_city
from analytics.irt import fit_irt
from tests.support import SHARED

from .harness import Row, best_of, r_seconds


def beside_mirt(name, data, model, target):
    call = f'mirt(d, 1, itemtype = "{model}", SE = TRUE, verbose = FALSE)'
    peers = r_seconds(data, ["mirt"], {"mirt": call}, repeats=3)
    seconds = best_of(lambda: fit_irt(data, list(data), model))
    return Row(f"{model} model, {name}", seconds, peers, times_faster=target)


def measure():
    if (path := SHARED / "data" / "bfi_neuroticism.csv").exists():
        data = pd.read_csv(path).filter(regex="^N")
        for model in ("graded", "gpcm"):
            yield beside_mirt("bfi_neuroticism.csv", data, model, 3)
    survey = simulate_city(3000, seed=21)
    data = pd.DataFrame({name: survey.variable(name).scores for name in ITEMS})
    yield beside_mirt("3,000 x 20 simulated", data, "graded", 2)
    large = simulate_city(100_000, seed=22)
    seconds = best_of(lambda: fit_irt(large, list(ITEMS), weights="weight"), repeats=2)
    yield Row("graded model, 100,000 x 20 simulated, weighted", seconds, within=3)

"""Rating trees beside R's partykit::glmtree, and the parts that should not depend on size."""

import numpy as np
import pandas as pd

from analytics.mixtures import fit_mixture
from analytics.trees import grow_tree

from .harness import Row, best_of, peak_megabytes, r_seconds

PREDICTORS = [f"x{index}" for index in range(10)]
GLMTREE = (
    f"glmtree(I((y - 1) / 6) ~ 1 | {' + '.join(PREDICTORS)}, data = d, family = binomial, "
    "weights = rep(6, nrow(d)), caseweights = FALSE, maxdepth = 5, minsize = 50)"
)
"""Shares of six trials, as glmtree refuses a two-column response. Its root has depth 1."""


def riders(rows, seed=0):
    """Seven-point CUB ratings that depend on ten five-level predictors."""
    random = np.random.default_rng(seed)
    answers = random.integers(1, 6, (rows, len(PREDICTORS)))
    feeling = 1 / (1 + np.exp(-0.6 - (answers - 3) @ np.linspace(0.35, 0, len(PREDICTORS))))
    considered = random.random(rows) < 0.85
    rating = np.where(considered, random.binomial(6, feeling), random.integers(0, 7, rows))
    return pd.DataFrame(answers, columns=PREDICTORS).assign(y=rating + 1)


def measure():
    for rows, target in ((4_000, 5), (100_000, 30), (1_000_000, None)):
        yield from _trees(riders(rows), target)
    for model in ("cub", "cube", "cub_shelter"):
        seconds = best_of(lambda model=model: fit_mixture([34, 47, 60, 148, 459, 753, 678], model))
        yield Row(f"fit_mixture, {model}", seconds)


def _trees(frame, target):
    size, tree = f"{len(frame):,} rows", grow_tree(frame, "y")
    peers = r_seconds(frame, ["partykit"], {"glmtree": GLMTREE}) if target else {}
    growing = best_of(lambda: grow_tree(frame, "y").leaves)
    note = f"{len(tree.nodes)} nodes, {peak_megabytes(lambda: grow_tree(frame, 'y')):.0f} MB"
    yield Row(f"grow_tree, binomial, {size}", growing, peers, times_faster=target, note=note)

    fresh = iter([grow_tree(frame, "y") for _ in range(3)])
    selecting = best_of(lambda: next(fresh).diagnostics(), repeats=3)
    yield Row(f"Local selection in {len(tree.nodes)} nodes, {size}", selecting, within=1)
    seconds = best_of(lambda: grow_tree(frame, "y", model="cub"), repeats=3)
    note = "the limit is 1 s beyond the binomial tree, whose counting it shares"
    yield Row(f"grow_tree, CUB, {size}", seconds, within=growing + 1, note=note)
    if len(frame) < 10_000:
        yield Row(f"Forest of 100 trees, {size}", best_of(lambda: grow_tree(frame, "y").forest()))

"""Reading and inferring a CSV file, beside a plain pandas.read_csv."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from analytics import read_survey

from .harness import Row, best_of, command

WORDS = np.array(["Awful", "Poor", "Fair", "Good", "Excellent", "N/A"])


def simulated(rows, worded):
    """Forty columns: an id, a quarter, a mode, an age, a weight and 35 ratings with opt-outs."""
    random = np.random.default_rng(7)
    mood = random.normal(size=rows)
    columns = {
        "id": np.arange(rows),
        "quarter": random.choice(["2025 Q1", "2025 Q2", "2025 Q3", "2025 Q4"], rows),
        "mode": random.choice(["Bus", "Tram", "Metro"], rows),
        "age": random.integers(16, 90, rows),
        "weight": random.lognormal(0, 0.4, rows).round(6),
    }
    for name in [*(f"q5_{item}" for item in range(1, 35)), "overall"]:
        codes = np.digitize(mood + random.normal(size=rows), [-2, -1, 0, 1.2])
        codes[random.random(rows) < 0.05] = 5
        columns[name] = pa.DictionaryArray.from_arrays(codes, WORDS) if worded else codes + 1
    return pa.table(columns)


def measure():
    with tempfile.TemporaryDirectory() as folder:
        for rows, worded in ((1_000_000, False), (1_000_000, True)):
            path = Path(folder) / "simulated.csv"
            csv.write_csv(simulated(rows, worded), path, csv.WriteOptions(quoting_style="none"))
            peak = command("inspect", path)[1]
            yield Row(
                f"{rows:,} x 40 CSV of {'words' if worded else 'codes'}",
                best_of(lambda path=path: read_survey(path), 3),
                {"pandas.read_csv": best_of(lambda path=path: pd.read_csv(path), 3)},
                times_faster=0.5,
                note=f"`ridelens inspect` peaks at {peak:,.0f} MB (target: under 2,000)",
            )

"""How answers are written: what makes two the same, their order, and the numbers in them."""

import itertools
import re
import unicodedata
from collections.abc import Container, Iterable
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..results import Floats


def answer_key(answer: str) -> str:
    """An answer without the case, spacing and Unicode form in which copies of it differ."""
    return " ".join(unicodedata.normalize("NFKC", answer).casefold().split())


def natural_order(answer: str) -> list[tuple[float, str]]:
    """A sort key under which "10" follows "9"."""
    parts = re.findall(r"(^-?\d+(?:\.\d+)?|\d+)|(\D+)", answer)
    return [(float(digits), "") if digits else (float("inf"), text) for digits, text in parts]


def listing(words: Iterable[str], most: int = 4) -> str:
    found = list(dict.fromkeys(words))
    if not found:
        return ""
    *first, last = (
        found if len(found) <= most else [*found[: most - 1], f"{len(found) - most + 1} more"]
    )
    return f"{', '.join(first)} and {last}" if first else last


def unused_name(name: str, taken: Container[str]) -> str:
    numbered = (f"{name} ({copy})" for copy in itertools.count(2))
    return next(n for n in itertools.chain([name], numbered) if n not in taken)


def numbers_in(answers: pd.Series, decimal: str = ".") -> Floats:
    """Each answer as a number, or NaN. Thousands marks, currency and per cent signs are skipped."""
    text = pa.array(answers, pa.large_string())
    if decimal == ".":
        with suppress(pa.ArrowInvalid):
            return np.asarray(text.cast(pa.float64()).to_numpy(zero_copy_only=False))
    mark, group = (r"\.", ",") if decimal == "." else (",", r"\.")
    text = pc.utf8_normalize(text, "NFKC")
    text = pc.replace_substring_regex(text, r"^[\s\pZ'$€£+]+|[\s\pZ$€£%]+$", "")
    text = pc.replace_substring(text, "−", "-")
    whole = rf"(\d+|[1-9]\d{{0,2}}([{group}'’\pZ]\d{{3}})+)"
    valid = pc.match_substring_regex(text, rf"^-?({whole}({mark}\d*)?|{mark}\d+)([eE][-+]?\d+)?$")
    digits = pc.replace_substring_regex(pc.if_else(valid, text, None), rf"[{group}'’\pZ]", "")
    numbers = pc.replace_substring(digits, ",", ".").cast(pa.float64())
    return np.asarray(numbers.to_numpy(zero_copy_only=False))

"""Sums a product of tables by pairwise products, and differentiates it by running them backwards.

A variable is one character and a table's scope is a string, so a product is an einsum subscript.
Every variable must be in at least two tables.
"""

import heapq
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from string import ascii_letters

import numpy as np

from ..results import Floats

LARGEST_TABLE = 10**7
RESPONDENT = "#"
"""This variable is summed last, and is the last axis of any table that has it."""


class TooDenseError(Exception):
    """Its arguments are the variable that cannot be summed out, and the cells that would take."""


@dataclass(frozen=True)
class Plan:
    products: list[tuple[int, int, str, str, str]]
    """The two tables, then the subscripts of their product and of its derivative by each."""
    largest: int
    """Cells in the largest product, for one respondent."""

    def run(self, tables: Sequence[Floats]) -> tuple[float, list[Floats]]:
        """The sum of the product of the tables, and its derivative by each of their cells."""
        values, einsum = list(tables), np.einsum
        for left, right, product, _, _ in self.products:
            values.append(einsum(product, values[left], values[right]))
        total = float(values[-1])
        values[-1] = np.ones(())
        # Each table enters one product, so its derivative can take its place.
        for left, right, _, by_left, by_right in reversed(self.products):
            above = values.pop()
            values[left], values[right] = (
                einsum(by_left, above, values[right]),
                einsum(by_right, above, values[left]),
            )
        return total, values


def variable(number: int) -> str:
    return chr(0x10000 + number)


@lru_cache(maxsize=256)
def plan(scopes: tuple[str, ...], sizes: tuple[int, ...]) -> Plan:
    """Order the products, always summing out the variable whose table is smallest."""
    size = {variable(number): states for number, states in enumerate(sizes)} | {RESPONDENT: 1}
    holders: dict[str, set[int]] = {name: set() for name in size}
    for table, scope in enumerate(scopes):
        for name in scope:
            holders[name].add(table)
    known, products, unused = list(scopes), [], set(range(len(scopes)))

    def cells(name: str) -> int:
        return math.prod(map(size.__getitem__, set("".join(map(known.__getitem__, holders[name])))))

    def multiply(tables: set[int]) -> str:
        left, *others = sorted(tables, key=lambda table: (len(known[table]), table))
        for right in others:
            a, b, new, kept = known[left], known[right], len(known), ""
            names = "".join(dict.fromkeys(a + b))
            for name in names:
                holding = holders[name]
                holding -= {left, right}
                if holding:
                    holding.add(new)
                    kept += name
            if RESPONDENT in kept:
                kept = kept.replace(RESPONDENT, "") + RESPONDENT
            letters = str.maketrans(names, ascii_letters[: len(names)])
            subscripts = f"{a},{b}->{kept} {kept},{b}->{a} {kept},{a}->{b}".translate(letters)
            products.append((left, right, *subscripts.split()))
            known.append(kept)
            unused.symmetric_difference_update((left, right, new))
            left = new
        return known[left]

    cost = {name: cells(name) for name in size if name != RESPONDENT and holders[name]}
    queue, largest = sorted((count, name) for name, count in cost.items()), 1
    while queue:
        count, name = heapq.heappop(queue)
        if count != cost[name] or not holders[name]:
            continue
        if count > LARGEST_TABLE:
            raise TooDenseError(name, count)
        largest = max(largest, count)
        for other in multiply(holders[name]).replace(RESPONDENT, ""):
            cost[other] = cells(other)
            heapq.heappush(queue, (cost[other], other))
    multiply(unused)
    return Plan(products, largest)  # type: ignore[arg-type]

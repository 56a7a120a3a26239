"""Where to draw each node, so that the page, the report and an exported file look alike."""

from collections.abc import Mapping, Sequence
from graphlib import TopologicalSorter


def places(
    parents: Mapping[str, Sequence[str]], heights: Mapping[str, float]
) -> dict[str, tuple[int, float]]:
    """Each node's column and middle. Arcs run rightwards; a node sits level with its parents."""
    order = list(TopologicalSorter(parents).static_order())
    depth = dict.fromkeys(order, 0)
    for id in reversed(order):
        for parent in parents[id]:
            depth[parent] = max(depth[parent], depth[id] + 1)
    rows: dict[str, float] = {}
    free = dict.fromkeys(depth.values(), 0.0)
    next_root = 0.0
    pending = [id for id in reversed(list(parents)) if not depth[id]]
    while pending:
        id = pending.pop()
        if id in rows:
            continue
        if waiting := [parent for parent in parents[id] if parent not in rows]:
            pending += [id, *reversed(waiting)]
            continue
        half = heights[id] / 2
        around = [rows[parent] for parent in parents[id]] or [next_root + half]
        rows[id] = max((min(around) + max(around)) / 2, free[depth[id]] + half)
        free[depth[id]] = rows[id] + half
        if not parents[id]:
            next_root = rows[id] + half
    deepest = max(depth.values())
    return {id: (deepest - depth[id], rows[id]) for id in parents}

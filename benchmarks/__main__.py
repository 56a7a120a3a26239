"""Runs the named benchmarks, or all of them, and prints Markdown tables."""

import importlib
import pkgutil
import sys

from threadpoolctl import threadpool_limits

import benchmarks


def duration(seconds):
    if seconds is None:
        return "not run"
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def cells(row):
    timed = [seconds for seconds in row.peers.values() if seconds]
    ratio = min(timed) / row.seconds if timed else None
    target = ""
    if row.times_faster:
        verdict = "no peer" if not ratio else "met" if ratio >= row.times_faster else "**missed**"
        target = f"{row.times_faster:g}×: {verdict}"
    elif row.within:
        target = f"{duration(row.within)}: {'met' if row.seconds <= row.within else '**missed**'}"
    peers = ", ".join(f"{name} {duration(seconds)}" for name, seconds in row.peers.items())
    return [
        row.case,
        duration(row.seconds),
        peers,
        f"{ratio:.1f}×" if ratio else "",
        target,
        row.note,
    ]


def main():
    found = [module.name for module in pkgutil.iter_modules(benchmarks.__path__)]
    for name in sys.argv[1:] or [name for name in found if name != "__main__"]:
        module = importlib.import_module(f"benchmarks.{name}")
        if not hasattr(module, "measure"):
            continue
        print(f"\n## {module.__doc__.splitlines()[0].rstrip('.')}\n")
        print("| Case | RideLens | Peers | Ratio | Target | Notes |\n|---|--:|---|--:|---|---|")
        with threadpool_limits(1):
            for row in module.measure():
                print(f"| {' | '.join(cells(row))} |", flush=True)


if __name__ == "__main__":
    main()

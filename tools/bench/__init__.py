"""The benchmark: `make bench`, or `python -m tools.bench PART...`. Each baseline runs beside us, in the same run."""

import statistics
import time
from collections.abc import Callable, Sequence


def medians(*jobs: Callable[[], object], repeats: int = 7) -> list[float]:
    """Seconds for each job. They take turns, after one turn to warm up."""
    times: list[list[float]] = [[] for _ in jobs]
    for _ in range(repeats + 1):
        for job, own in zip(jobs, times, strict=True):
            begun = time.perf_counter()
            job()
            own.append(time.perf_counter() - begun)
    return [statistics.median(own[1:]) for own in times]


def report(what: str, result: str) -> None:
    print(f"| {what} | {result} |", flush=True)


def compare(what: str, seconds: Sequence[float], target: float | None = None) -> None:
    ours, theirs = seconds
    verdict = f" (target {target:g}×: {'met' if theirs / ours >= target else 'MISSED'})" if target else ""
    report(what, f"{ours * 1000:,.1f} ms against {theirs * 1000:,.1f} ms: **{theirs / ours:.1f}×**{verdict}")

"""The arithmetic of measuring: shares, intervals, latencies and samples."""

import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from time import perf_counter
from typing import Any, TypeVar

import numpy as np

Result = TypeVar("Result")

_CALIBRATION_BINS = 10
RESAMPLES = 2000


def percent(right: float, total: float) -> float | None:
    return round(float(100 * right / total), 1) if total else None


def interval(right: int, total: int) -> list[float]:
    """Wilson's 95% interval for a share, in percent."""
    from scipy.stats import binomtest

    if not total:
        return []
    bounds = binomtest(right, total).proportion_ci(method="wilson")
    return [round(100 * float(bound), 1) for bound in bounds]


def share(outcomes: Sequence[bool]) -> dict[str, Any]:
    count, total = sum(outcomes), len(outcomes)
    shown = {"percent": percent(count, total), "interval": interval(count, total)}
    return shown | {"count": count, "out_of": total}


def mean_interval(values: Sequence[float]) -> list[float]:
    """A seeded bootstrap's 95% interval for the mean. Times are too skewed for Student's."""
    if len(values) < 2:
        return []
    means = np.random.default_rng(0).choice(values, (RESAMPLES, len(values))).mean(axis=1)
    return [round(float(bound), 1) for bound in np.percentile(means, [2.5, 97.5])]


def timed(call: Callable[..., Result], *arguments: Any) -> tuple[Result, float]:
    """The call's result, and its milliseconds."""
    started = perf_counter()
    result = call(*arguments)
    return result, (perf_counter() - started) * 1000


def latency(times_ms: Sequence[float]) -> dict[str, float]:
    if not times_ms:
        return {}
    return {
        "mean_ms": round(float(np.mean(times_ms)), 1),
        "median_ms": round(float(np.median(times_ms)), 1),
        "p95_ms": round(float(np.percentile(times_ms, 95)), 1),
    }


def calibration_error(confidences: Sequence[float], right: Sequence[bool]) -> float:
    """The gap between confidence and accuracy, averaged over ten bins of equal width."""
    sure = np.array(confidences)
    bins = np.minimum((sure * _CALIBRATION_BINS).astype(int), _CALIBRATION_BINS - 1)
    gaps = np.bincount(bins, weights=sure - np.array(right))
    return round(float(np.abs(gaps).sum() / len(sure)), 3)


def stratified(kinds: Sequence[str], size: int, seed: int) -> list[int]:
    """The positions of a sample that keeps each kind's share. A larger one extends a smaller."""
    draw = random.Random(seed)
    by_kind = defaultdict(list)
    for position, kind in enumerate(kinds):
        by_kind[kind].append(position)
    due: dict[int, float] = {}
    for positions in by_kind.values():
        draw.shuffle(positions)
        offset = draw.random()
        due |= {at: (rank + offset) / len(positions) for rank, at in enumerate(positions)}
    return sorted(due, key=due.__getitem__)[: size or None]  # 0 means all

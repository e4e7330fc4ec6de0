"""Points that are distinct but closer than a radius, whose pairs `fmm3dpy` leaves out and a plan would sum.

Points are finite, with shape `(n, 3)`. Where none are close, a search costs a sort along each axis.
"""

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.float64]


def merged(points: Points, radius: float) -> Points:
    """The points, with each clump less than `radius` across moved onto one of its members."""
    gaps = (np.diff(np.sort(axis)) for axis in points.T)
    if not any(((gap > 0) & (gap < radius)).any() for gap in gaps):
        return points
    runs = np.array([_runs(axis, radius) for axis in points.T])
    order = np.lexsort(runs)
    starts_clump = np.diff(runs[:, order], prepend=-1).any(axis=0)
    starts, clump = np.flatnonzero(starts_clump), np.cumsum(starts_clump) - 1
    ordered = points[order]
    sides = np.maximum.reduceat(ordered, starts) - np.minimum.reduceat(ordered, starts)
    moves = (np.linalg.norm(sides / radius, axis=1) < 1)[clump]
    result = points.copy()
    result[order[moves]] = ordered[starts[clump[moves]]]
    return result


def may_be_close(sources: Points, targets: Points, radius: float) -> NDArray[np.bool_]:
    """For each target, False only if no source is within `radius` of it, other than on it."""
    near_on_all, apart_on_one = np.ones(len(targets), bool), np.zeros(len(targets), bool)
    for along, at in zip(np.sort(sources.T), targets.T, strict=True):
        near = np.searchsorted(along, at + radius, "right") - np.searchsorted(along, at - radius)
        equal = np.searchsorted(along, at, "right") - np.searchsorted(along, at)
        near_on_all &= near > 0
        apart_on_one |= near > equal
    return near_on_all & apart_on_one


def _runs(values: NDArray[np.float64], radius: float) -> NDArray[np.intp]:
    """Numbers the values, so that those with no gap of `radius` between them share a number."""
    order = np.argsort(values)
    runs = np.zeros(len(values), np.intp)
    runs[order[1:]] = np.cumsum(np.diff(values[order]) >= radius)
    return runs

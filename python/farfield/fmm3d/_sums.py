"""What the functions share: which points and pairs a call takes, and at what tolerance."""

import warnings
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from farfield import _arguments
from farfield._field import Field
from farfield._kernels import Kernel
from farfield._plan import Plan
from farfield.fmm3d import _close_points
from farfield.fmm3d._checks import finite_array, points_of

_TIGHTEST, _LOOSEST = 1e-12, 1e-1

# The fast sums of `fmm3dpy` leave out pairs closer than this share of the longest side of the points' box.
_COINCIDENT = 2.0**-51

# One tree serves both sources and targets while their box is at most this many times the sources' own.
# Farther targets would count against the wavelength limit, and their weak field would not show in the error.
_WIDEST_SHARED_BOX = 2

Arrays = list[NDArray[Any]]


@dataclass
class Sums:
    """Sums over the `kept` sources, where all of them lie at `points`."""

    points: NDArray[Any]
    targets: NDArray[Any] | None
    kept: Any
    tolerance: float
    method: str
    all_direct: bool = True

    def field(
        self,
        kernel: Kernel,
        derivatives: int,
        normals: NDArray[Any] | None = None,
        **strengths: NDArray[Any] | None,
    ) -> Field:
        """Each of the `strengths` has an axis of sets, and then one of all the sources."""
        given = {name: array[:, self.kept] for name, array in strengths.items() if array is not None}
        plan = Plan(
            kernel,
            gradient=derivatives >= 1,
            hessian=derivatives >= 2,
            tolerance=self.tolerance,
            method=self.method,
        )
        field = plan.step(
            self.points[self.kept],
            targets=self.targets,
            normals=None if normals is None else normals[self.kept],
            **given,
        )
        self.all_direct &= plan.stats()["method"] == "direct"
        return field


class Sources(ABC):
    """Checked sources as a plan takes them: positions `(n, 3)`, and strengths `(nd, n)` or `(nd, n, 3)`."""

    def __init__(self, sources: ArrayLike, nd: int, dtype: type) -> None:
        self.sets = _arguments.count("nd", nd)
        self.points = points_of("sources", sources)
        self.dtype = dtype
        self.empty = True

    @abstractmethod
    def arrays(self, sums: Sums, level: int) -> Arrays:
        """The outputs up to `level`, each with an axis of sets and then one of targets."""

    def strengths(self, name: str, value: ArrayLike | None, *components: int) -> NDArray[Any] | None:
        if value is None:
            return None
        self.empty = False
        array = finite_array(name, value)
        shape = (*components, len(self.points))
        full = (self.sets, *shape)
        if array.squeeze().shape != tuple(extent for extent in full if extent != 1):
            raise ValueError(
                f"{name} has shape {array.shape}, but with {shape[-1]} sources and nd={self.sets} "
                f"it must be {full if self.sets > 1 else shape}"
            )
        return np.moveaxis(array.astype(self.dtype, copy=False).reshape(full), -1, 1)


def fast_sum(
    sources: Sources, eps: float, targets: ArrayLike | None, pg: int, pgt: int
) -> tuple[Arrays, Arrays]:
    """The outputs at the sources up to level `pg`, and at the targets up to `pgt`."""
    eps = _arguments.number("eps", eps)
    if not eps > 0:
        raise ValueError(f"eps is {eps:g}; it must be positive")
    points, count = sources.points, len(sources.points)
    if targets is None:
        pgt = 0
    elif pgt:
        points = np.concatenate([points, points_of("targets", targets)])
    if sources.empty or not (pg or pgt):
        return [], []

    side = _longest_side(points)
    points = _close_points.merged(points, _COINCIDENT * side)

    def sum_at(rows: slice | None, level: int) -> Arrays:
        tolerance = min(max(eps, _TIGHTEST), _LOOSEST)
        sums = Sums(points[:count], None if rows is None else points[rows], np.s_[:], tolerance, "auto")
        arrays = sources.arrays(sums, level)
        if eps < _TIGHTEST and not sums.all_direct:
            message = f"eps is {eps:g}, but this sum is held only to {_TIGHTEST:g}"
            warnings.warn(message, RuntimeWarning, stacklevel=4)
        return arrays

    if pg and pgt and side <= _WIDEST_SHARED_BOX * _longest_side(points[:count]):
        both = sum_at(np.s_[:], max(pg, pgt))
        return [array[:, :count] for array in both[:pg]], [array[:, count:] for array in both[:pgt]]
    return sum_at(None, pg) if pg else [], sum_at(np.s_[count:], pgt) if pgt else []


def direct_sum(sources: Sources, targets: ArrayLike, level: int, thresh: float) -> Arrays:
    points, thresh = points_of("targets", targets), _arguments.number("thresh", thresh)
    if not thresh >= 0:
        raise ValueError(f"thresh is {thresh:g}; it must be 0 or more")
    if sources.empty or not level:
        return []

    def sum_at(rows: Any, kept: Any) -> Arrays:
        return sources.arrays(Sums(sources.points, points[rows], kept, _TIGHTEST, "direct"), level)

    # To subtract a close pair from the whole sum would lose the digits of all the others.
    close = _close_points.may_be_close(sources.points, points, thresh)
    arrays = []
    for part in sum_at(~close, np.s_[:]):
        arrays.append(np.empty((sources.sets, len(points), *part.shape[2:]), part.dtype))
        arrays[-1][:, ~close] = part
    for row in np.flatnonzero(close):
        kept = np.linalg.norm(sources.points - points[row], axis=1) >= thresh
        for array, part in zip(arrays, sum_at([row], kept), strict=True):
            array[:, [row]] = part
    return arrays


def _longest_side(points: NDArray[np.float64]) -> float:
    return max(float(axis.max()) - float(axis.min()) for axis in points.T) if len(points) else 0

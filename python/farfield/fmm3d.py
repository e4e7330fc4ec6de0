"""The Laplace and Helmholtz functions of `fmm3dpy` 2.1, with its keywords, shapes and results.

Points run along the last axis of every array, and `nd` sets along the first where there are several.

>>> import numpy as np, farfield.fmm3d as fmm3dpy
>>> line = np.array([[0, 1, 10], [0, 0, 0], [0, 0, 0]])
>>> out = fmm3dpy.lfmm3d(eps=1e-6, sources=line, charges=np.ones(3), pg=2)
>>> (4 * np.pi * out.pot).round(4), out.grad.shape
(array([1.1   , 1.1111, 0.2111]), (3, 3))
"""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from farfield import _arguments, _close_points
from farfield._arrays import Array, describe
from farfield._field import Field
from farfield._kernels import Helmholtz, Kernel, Laplace
from farfield._plan import Plan

__all__ = ["Output", "comperr", "h3ddir", "hfmm3d", "l3ddir", "lfmm3d"]

_TIGHTEST, _LOOSEST = 1e-12, 1e-1

# The fast sums of `fmm3dpy` leave out pairs closer than this share of the longest side of the points' box.
_COINCIDENT = 2.0**-51

# One tree serves both sources and targets while their box is at most this many times the sources' own.
# Farther targets would count against the wavelength limit, and their weak field would not show in the error.
_WIDEST_SHARED_BOX = 2

_AT_SOURCES = ("pot", "grad", "hess")
_AT_TARGETS = ("pottarg", "gradtarg", "hesstarg")

# xx, yy, zz, xy, xz, yz.
_HESSIAN_ROWS, _HESSIAN_COLUMNS = (0, 1, 2, 0, 0, 1), (0, 1, 2, 1, 2, 2)


@dataclass(eq=False, repr=False)
class Output:
    """Results in double precision; None where not asked for. With `nd > 1`, the sets are a leading axis.

    Attributes:
        pot, pottarg: The potential at the sources, `(n,)`, and at the targets.
        grad, gradtarg: Its gradient, `(3, n)`.
        hess, hesstarg: Its second derivatives, `(6, n)`: xx, yy, zz, xy, xz, yz.
        ier: Always 0, since a failure raises an exception.
    """

    pot: Any = None
    grad: Any = None
    hess: Any = None
    pottarg: Any = None
    gradtarg: Any = None
    hesstarg: Any = None
    ier: int = 0

    def __repr__(self) -> str:
        return f"Output({describe(**{name: getattr(self, name) for name in _AT_SOURCES + _AT_TARGETS})})"


def lfmm3d(
    *,
    eps: float,
    sources: ArrayLike,
    charges: ArrayLike | None = None,
    dipvec: ArrayLike | None = None,
    targets: ArrayLike | None = None,
    pg: int = 0,
    pgt: int = 0,
    nd: int = 1,
) -> Output:
    """The field of real charges and dipoles under `1 / (4 pi r)`.

    Args:
        eps: The tolerance. Outside 1e-12 to 1e-1, the nearer of the two is taken.
        sources: Shape `(3, n)`.
        charges: Shape `(n,)`, or `(nd, n)`.
        dipvec: Dipoles, with shape `(3, n)`, or `(nd, 3, n)`.
        targets: Shape `(3, t)`.
        pg: At the sources: 0 for nothing, 1 for the potential, 2 for the gradient too, 3 for the Hessian too.
        pgt: Likewise at the targets.
        nd: The number of sets of strengths.
    """
    return _fast_sum(_Sources(Laplace(), sources, charges, dipvec, nd), eps, targets, pg, pgt)


def hfmm3d(
    *,
    eps: float,
    zk: complex,
    sources: ArrayLike,
    charges: ArrayLike | None = None,
    dipvec: ArrayLike | None = None,
    targets: ArrayLike | None = None,
    pg: int = 0,
    pgt: int = 0,
    nd: int = 1,
) -> Output:
    """As `lfmm3d`, for complex strengths under `exp(i zk r) / (4 pi r)`."""
    return _fast_sum(_Sources(_helmholtz(zk), sources, charges, dipvec, nd), eps, targets, pg, pgt)


def l3ddir(
    *,
    sources: ArrayLike,
    targets: ArrayLike,
    charges: ArrayLike | None = None,
    dipvec: ArrayLike | None = None,
    pgt: int = 0,
    nd: int = 1,
    thresh: float = 1e-16,
) -> Output:
    """The sum of `lfmm3d` at the targets, pair by pair, without the pairs closer than `thresh`."""
    out = _direct_sum(_Sources(Laplace(), sources, charges, dipvec, nd), targets, pgt, thresh)
    if out.hesstarg is not None and nd == 1:
        # Here alone `fmm3dpy` keeps the axis of a single set, and its callers index it.
        out.gradtarg = out.gradtarg[None]
    return out


def h3ddir(
    *,
    zk: complex,
    sources: ArrayLike,
    targets: ArrayLike,
    charges: ArrayLike | None = None,
    dipvec: ArrayLike | None = None,
    pgt: int = 0,
    nd: int = 1,
    thresh: float = 1e-16,
) -> Output:
    """The sum of `hfmm3d` at the targets, pair by pair, without the pairs closer than `thresh`."""
    return _direct_sum(_Sources(_helmholtz(zk), sources, charges, dipvec, nd), targets, pgt, thresh)


def comperr(*, ntest: int, out: Output, outex: Output, pg: int = 0, pgt: int = 0, nd: int = 1) -> float:
    """The relative L2 error of `out` against `outex` at the first `ntest` points.

    All the outputs that `pg` and `pgt` name count as one vector. The arrays' own shapes stand in for `nd`.
    """
    ntest = _arguments.count("ntest", ntest)
    names = _AT_SOURCES[: _level("pg", pg)] + _AT_TARGETS[: _level("pgt", pgt)]
    if not names:
        raise ValueError("pg and pgt are both 0, so there is nothing to compare")

    def vector(label: str, output: Output) -> NDArray[Any]:
        for name in names:
            if getattr(output, name) is None:
                raise ValueError(f"{label}.{name} is None, but pg or pgt asks for it")
        return np.concatenate([getattr(output, name)[..., :ntest].ravel() for name in names])

    exact = vector("outex", outex)
    return float(np.linalg.norm(vector("out", out) - exact) / np.linalg.norm(exact))


class _Sources:
    """Checked sources as a plan takes them: `(n, 3)`, `(nd, n)` and `(nd, n, 3)`."""

    def __init__(
        self, kernel: Kernel, sources: ArrayLike, charges: ArrayLike | None, dipvec: ArrayLike | None, nd: int
    ) -> None:
        self.kernel = kernel
        self.sets = _arguments.count("nd", nd)
        self.points = _points("sources", sources)
        self.dtype = np.dtype(complex if isinstance(kernel, Helmholtz) else float)
        self.empty = charges is None and dipvec is None
        count = len(self.points)
        self._charges = None if charges is None else self._strengths("charges", charges, (count,))
        self._dipoles = (
            None if dipvec is None else self._strengths("dipvec", dipvec, (3, count)).swapaxes(1, 2)
        )

    def field(
        self, plan: Plan, points: NDArray[Any], targets: NDArray[Any] | None, kept: Any = np.s_[:]
    ) -> Field:
        """The field of the `kept` sources, where all of them lie at `points`."""
        charges, dipoles = (
            None if array is None else array[:, kept] for array in (self._charges, self._dipoles)
        )
        return plan.step(points[kept], charges, dipoles, targets)

    def _strengths(self, name: str, value: ArrayLike, shape: tuple[int, ...]) -> NDArray[Any]:
        array = _finite(name, value)
        full = (self.sets, *shape)
        if array.squeeze().shape != tuple(extent for extent in full if extent != 1):
            raise ValueError(
                f"{name} has shape {array.shape}, but with {shape[-1]} sources and nd={self.sets} "
                f"it must be {full if self.sets > 1 else shape}"
            )
        return array.astype(self.dtype, copy=False).reshape(full)


def _fast_sum(sources: _Sources, eps: float, targets: ArrayLike | None, pg: int, pgt: int) -> Output:
    eps = _arguments.number("eps", eps)
    if not eps > 0:
        raise ValueError(f"eps is {eps:g}; it must be positive")
    pg, pgt = _level("pg", pg), _level("pgt", pgt)
    points, count = sources.points, len(sources.points)
    if targets is None:
        pgt = 0
    elif pgt:
        points = np.concatenate([points, _points("targets", targets)])
    if sources.empty or not (pg or pgt):
        return Output()

    side = _longest_side(points)
    points = _close_points.merged(points, _COINCIDENT * side)

    def sum_at(rows: slice | None, level: int) -> list[NDArray[Any]]:
        plan = _plan(sources, level, min(max(eps, _TIGHTEST), _LOOSEST), "auto")
        field = sources.field(plan, points[:count], None if rows is None else points[rows])
        if eps < _TIGHTEST and plan.stats()["method"] != "direct":
            message = f"eps is {eps:g}, but this sum is held only to {_TIGHTEST:g}"
            warnings.warn(message, RuntimeWarning, stacklevel=4)
        return _arrays_of(field)

    if pg and pgt and side <= _WIDEST_SHARED_BOX * _longest_side(points[:count]):
        both = sum_at(np.s_[:], max(pg, pgt))
        at_sources, at_targets = [array[:, :count] for array in both], [array[:, count:] for array in both]
    else:
        at_sources = sum_at(None, pg) if pg else []
        at_targets = sum_at(np.s_[count:], pgt) if pgt else []
    return Output(**_named(_AT_SOURCES[:pg], at_sources), **_named(_AT_TARGETS[:pgt], at_targets))


def _direct_sum(sources: _Sources, targets: ArrayLike, pgt: int, thresh: float) -> Output:
    points, pgt, thresh = _points("targets", targets), _level("pgt", pgt), _arguments.number("thresh", thresh)
    if not thresh >= 0:
        raise ValueError(f"thresh is {thresh:g}; it must be 0 or more")
    if sources.empty or not pgt:
        return Output()

    plan = _plan(sources, pgt, _TIGHTEST, "direct")
    shapes = [(), (3,), (6,)][:pgt]
    arrays = [np.empty((sources.sets, len(points), *shape), sources.dtype) for shape in shapes]

    def fill(rows: Any, kept: Any) -> None:
        field = sources.field(plan, sources.points, points[rows], kept)
        for array, part in zip(arrays, _arrays_of(field), strict=True):
            array[:, rows] = part

    # To subtract a close pair from the whole sum would lose the digits of all the others.
    close = _close_points.may_be_close(sources.points, points, thresh)
    fill(~close, np.s_[:])
    for row in np.flatnonzero(close):
        fill([row], np.linalg.norm(sources.points - points[row], axis=1) >= thresh)
    return Output(**_named(_AT_TARGETS[:pgt], arrays))


def _plan(sources: _Sources, level: int, tolerance: float, method: str) -> Plan:
    return Plan(sources.kernel, gradient=level >= 2, hessian=level >= 3, tolerance=tolerance, method=method)


def _arrays_of(field: Field) -> list[NDArray[Any]]:
    hessian = None if field.hessian is None else field.hessian[..., _HESSIAN_ROWS, _HESSIAN_COLUMNS]
    return [array for array in (field.potential, field.gradient, hessian) if array is not None]


def _named(names: tuple[str, ...], arrays: list[NDArray[Any]]) -> dict[str, Any]:
    """Each array in Fortran order with the points last, and no axis for a single set."""
    moved = (np.moveaxis(array, 1, -1) for array in arrays)
    return {
        name: np.asfortranarray(array[0] if len(array) == 1 else array)
        for name, array in zip(names, moved, strict=False)
    }


def _longest_side(points: NDArray[np.float64]) -> float:
    return max(float(axis.max()) - float(axis.min()) for axis in points.T) if len(points) else 0


def _helmholtz(zk: complex) -> Helmholtz:
    return Helmholtz(_arguments.real_or_complex("zk", zk))


def _level(name: str, value: int) -> int:
    if value not in (0, 1, 2, 3):
        raise ValueError(f"{name} is {value!r}; it must be 0, 1, 2 or 3")
    return int(value)


def _points(name: str, value: ArrayLike) -> NDArray[np.float64]:
    array = _finite(name, value)
    if array.ndim not in (1, 2) or len(array) != 3:
        advice = "; transpose it" if array.shape[1:] == (3,) else ""
        raise ValueError(f"{name} has shape {array.shape}, but must be (3, n){advice}")
    if array.dtype.kind == "c":
        raise TypeError(f"{name} is complex, but positions must be real")
    return np.atleast_2d(array.T).astype(float, copy=False)


def _finite(name: str, value: ArrayLike) -> NDArray[Any]:
    """A plan would refuse the same numbers, but under its own names and order of axes."""
    array = Array(name, value).data
    if not isinstance(array, np.ndarray):
        raise TypeError(f"{name} is on a GPU; farfield.evaluate takes such arrays")
    if not (finite := np.isfinite(array)).all():
        index = np.argwhere(~finite)[0].tolist()
        raise ValueError(f"{name}{index} is {'NaN' if np.isnan(array[tuple(index)]) else 'infinite'}")
    return array

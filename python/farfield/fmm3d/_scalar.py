"""The Laplace and Helmholtz functions."""

from numpy.typing import ArrayLike

from farfield import _arguments
from farfield._kernels import Helmholtz, Kernel, Laplace
from farfield.fmm3d._checks import level_of
from farfield.fmm3d._output import AT_SOURCES, AT_TARGETS, Output, named
from farfield.fmm3d._sums import Arrays, Sources, Sums, direct_sum, fast_sum

# xx, yy, zz, xy, xz, yz.
_HESSIAN_ROWS, _HESSIAN_COLUMNS = (0, 1, 2, 0, 0, 1), (0, 1, 2, 1, 2, 2)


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
    return _output(
        *fast_sum(
            _Charges(Laplace(), sources, charges, dipvec, nd),
            eps,
            targets,
            level_of("pg", pg),
            level_of("pgt", pgt),
        )
    )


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
    return _output(
        *fast_sum(
            _Charges(_helmholtz(zk), sources, charges, dipvec, nd),
            eps,
            targets,
            level_of("pg", pg),
            level_of("pgt", pgt),
        )
    )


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
    out = _output(
        [],
        direct_sum(_Charges(Laplace(), sources, charges, dipvec, nd), targets, level_of("pgt", pgt), thresh),
    )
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
    return _output(
        [],
        direct_sum(
            _Charges(_helmholtz(zk), sources, charges, dipvec, nd), targets, level_of("pgt", pgt), thresh
        ),
    )


class _Charges(Sources):
    def __init__(
        self, kernel: Kernel, sources: ArrayLike, charges: ArrayLike | None, dipvec: ArrayLike | None, nd: int
    ) -> None:
        super().__init__(sources, nd, complex if isinstance(kernel, Helmholtz) else float)
        self._kernel = kernel
        self._charges = self.strengths("charges", charges)
        self._dipoles = self.strengths("dipvec", dipvec, 3)

    def arrays(self, sums: Sums, level: int) -> Arrays:
        field = sums.field(self._kernel, level - 1, charges=self._charges, dipoles=self._dipoles)
        if level < 3:
            return [field.potential, field.gradient][:level]
        return [field.potential, field.gradient, field.hessian[..., _HESSIAN_ROWS, _HESSIAN_COLUMNS]]


def _output(at_sources: Arrays, at_targets: Arrays) -> Output:
    return Output(
        **named(AT_SOURCES, at_sources, always_sets=False), **named(AT_TARGETS, at_targets, always_sets=False)
    )


def _helmholtz(zk: complex) -> Helmholtz:
    return Helmholtz(_arguments.real_or_complex("zk", zk))

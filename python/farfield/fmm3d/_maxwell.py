"""The Maxwell functions."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from farfield import _arguments
from farfield._kernels import Helmholtz
from farfield.fmm3d._output import Output, named
from farfield.fmm3d._sums import Arrays, Sources, Sums, direct_sum, fast_sum


def emfmm3d(
    *,
    eps: float,
    zk: complex,
    sources: ArrayLike,
    h_current: ArrayLike | None = None,
    e_current: ArrayLike | None = None,
    e_charge: ArrayLike | None = None,
    targets: ArrayLike | None = None,
    ifE: int = 0,
    ifcurlE: int = 0,
    ifdivE: int = 0,
    nd: int = 1,
) -> Output:
    """`E = curl S[h_current] + S[e_current] + grad S[e_charge]`, where `S` is the sum of `hfmm3d`.

    The results are at the targets, and always have an axis of sets.

    Args:
        eps: The tolerance, as for `lfmm3d`.
        zk: The wavenumber.
        sources: Shape `(3, n)`.
        h_current: Shape `(3, n)`, or `(nd, 3, n)`.
        e_current: Likewise.
        e_charge: Shape `(n,)`, or `(nd, n)`.
        targets: Shape `(3, t)`.
        ifE: 1 for `E`.
        ifcurlE: 1 for `curlE`.
        ifdivE: 1 for `divE`.
        nd: The number of sets of strengths.
    """
    given = _Currents(zk, sources, nd, (h_current, e_current, e_charge), (ifE, ifcurlE, ifdivE))
    if targets is None:
        return Output()
    return Output(**named(given.wanted, fast_sum(given, eps, targets, 0, len(given.wanted))[1]))


def em3ddir(
    *,
    eps: float,
    zk: complex,
    sources: ArrayLike,
    h_current: ArrayLike | None = None,
    e_current: ArrayLike | None = None,
    e_charge: ArrayLike | None = None,
    targets: ArrayLike | None = None,
    ifE: int = 0,
    ifcurlE: int = 0,
    ifdivE: int = 0,
    nd: int = 1,
    thresh: float = 1e-16,
) -> Output:
    """The sum of `emfmm3d`, pair by pair, without the pairs closer than `thresh`. It ignores `eps`."""
    given = _Currents(zk, sources, nd, (h_current, e_current, e_charge), (ifE, ifcurlE, ifdivE))
    if targets is None:
        return Output()
    return Output(**named(given.wanted, direct_sum(given, targets, len(given.wanted), thresh)))


class _Currents(Sources):
    """Each output is a sum of its own, without the terms that would only cancel in it."""

    def __init__(
        self,
        zk: complex,
        sources: ArrayLike,
        nd: int,
        given: tuple[ArrayLike | None, ...],
        flags: tuple[int, ...],
    ) -> None:
        super().__init__(sources, nd, complex)
        self._kernel = Helmholtz(_arguments.real_or_complex("zk", zk))
        self._magnetic = self.strengths("h_current", given[0], 3)
        self._electric = self.strengths("e_current", given[1], 3)
        self._charges = self.strengths("e_charge", given[2])
        names = zip(("E", "curlE", "divE"), flags, strict=True)
        self.wanted = tuple(name for name, flag in names if _arguments.flag(f"if{name}", flag))

    def arrays(self, sums: Sums, level: int) -> Arrays:
        outputs = {"E": self._field, "curlE": self._curl, "divE": self._divergence}
        return [outputs[name](sums) for name in self.wanted]

    def _field(self, sums: Sums) -> NDArray[Any]:
        return self._components(sums, 0, self._charges)

    def _curl(self, sums: Sums) -> NDArray[Any]:
        gradient = self._components(sums, 1, None)
        return np.asarray(gradient[..., (2, 0, 1), (1, 2, 0)] - gradient[..., (1, 2, 0), (2, 0, 1)])

    def _divergence(self, sums: Sums) -> NDArray[Any]:
        charges = np.zeros((self.sets, len(self.points))) if self._charges is None else self._charges
        dipoles = None if self._electric is None else -self._electric
        return np.asarray(
            sums.field(self._kernel, 0, charges=-(self._kernel.k**2) * charges, dipoles=dipoles).potential
        )

    def _components(self, sums: Sums, derivatives: int, gradient_of: NDArray[Any] | None) -> NDArray[Any]:
        """The currents' field plus the gradient of these charges' potential; or the gradient of all that."""
        shape = (3 * self.sets, len(self.points))
        charges = np.zeros(shape) if self._electric is None else self._electric.swapaxes(1, 2).reshape(shape)
        axes = np.eye(3)[:, None]
        terms = [] if self._magnetic is None else [np.cross(axes, self._magnetic[:, None])]
        if gradient_of is not None:
            terms.append(-axes * gradient_of[:, None, :, None])
        dipoles = np.sum(terms, axis=0).reshape(*shape, 3) if terms else None
        field = sums.field(self._kernel, derivatives, charges=charges, dipoles=dipoles)
        result = np.asarray(field.gradient if derivatives else field.potential)
        return result.reshape(self.sets, 3, *result.shape[1:]).swapaxes(1, 2)

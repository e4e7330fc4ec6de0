"""The Stokes functions."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from farfield._kernels import Laplace, Stokes
from farfield.fmm3d._checks import level_of
from farfield.fmm3d._output import Output, named
from farfield.fmm3d._sums import Arrays, Sources, Sums, direct_sum, fast_sum

_NO_POINTS = np.empty((3, 0))

_Given = tuple[ArrayLike | None, ArrayLike | None]


def stfmm3d(
    *,
    eps: float,
    sources: ArrayLike,
    stoklet: ArrayLike | None = None,
    strslet: ArrayLike | None = None,
    strsvec: ArrayLike | None = None,
    rotlet: ArrayLike | None = None,
    rotvec: ArrayLike | None = None,
    doublet: ArrayLike | None = None,
    doubvec: ArrayLike | None = None,
    targets: ArrayLike | None = None,
    ifppreg: int = 0,
    ifppregtarg: int = 0,
    nd: int = 1,
) -> Output:
    """The flow of point singularities in a fluid of unit viscosity.

    Every strength and orientation has shape `(3, n)`, or `(nd, 3, n)`. The results always have an axis of
    sets, and in a gradient the derivative's axis comes before the component.

    Args:
        eps: The tolerance, as for `lfmm3d`.
        sources: Shape `(3, n)`.
        stoklet: Forces.
        strslet: Stresslets `s`, which add `3 d (d . s) (d . n) / (4 pi r^5)` at `d` from the source.
        strsvec: Their orientations `n`.
        rotlet: Rotlets, which add `(s (d . n) - n (d . s)) / (4 pi r^3)`.
        rotvec: Their orientations.
        doublet: Doublets, which add a stresslet, a rotlet, and `-d (s . n) / (4 pi r^3)`.
        doubvec: Their orientations.
        targets: Shape `(3, t)`.
        ifppreg: At the sources: 1 for the velocity, 2 for the pressure too, 3 for the gradient too.
        ifppregtarg: Likewise at the targets.
        nd: The number of sets of strengths.
    """
    given = _Singularities(sources, nd, stoklet, (strslet, strsvec), (rotlet, rotvec), (doublet, doubvec))
    levels = level_of("ifppreg", ifppreg), level_of("ifppregtarg", ifppregtarg)
    targets = _NO_POINTS if targets is None else targets
    return _output(*fast_sum(given, eps, targets, *levels))


def st3ddir(
    *,
    eps: float,
    sources: ArrayLike,
    stoklet: ArrayLike | None = None,
    strslet: ArrayLike | None = None,
    strsvec: ArrayLike | None = None,
    rotlet: ArrayLike | None = None,
    rotvec: ArrayLike | None = None,
    doublet: ArrayLike | None = None,
    doubvec: ArrayLike | None = None,
    targets: ArrayLike | None = None,
    ifppreg: int = 0,
    ifppregtarg: int = 0,
    nd: int = 1,
    thresh: float = 1e-16,
) -> Output:
    """The sum of `stfmm3d`, pair by pair, without the pairs closer than `thresh`. It ignores `eps`."""
    given = _Singularities(sources, nd, stoklet, (strslet, strsvec), (rotlet, rotvec), (doublet, doubvec))
    levels = level_of("ifppreg", ifppreg), level_of("ifppregtarg", ifppregtarg)
    targets = _NO_POINTS if targets is None else targets
    return _output(
        direct_sum(given, sources, levels[0], thresh), direct_sum(given, targets, levels[1], thresh)
    )


class _Singularities(Sources):
    def __init__(
        self,
        sources: ArrayLike,
        nd: int,
        stoklet: ArrayLike | None,
        strslet: _Given,
        rotlet: _Given,
        doublet: _Given,
    ) -> None:
        super().__init__(sources, nd, float)
        self._forces = self.strengths("stoklet", stoklet, 3)
        doublets = self._oriented("doublet", "doubvec", doublet)
        self._stresslets = self._oriented("strslet", "strsvec", strslet) + doublets
        # What has no pressure is a Laplace field for each component. These are its dipoles.
        self._harmonic = []
        for strength, normal in self._oriented("rotlet", "rotvec", rotlet) + doublets:
            outer = np.einsum("sni,snj->sinj", strength, normal)
            self._harmonic.append(outer - outer.swapaxes(1, 3))
        for strength, normal in doublets:
            self._harmonic.append(-np.einsum("snk,snk,ij->sinj", strength, normal, np.eye(3)))

    def arrays(self, sums: Sums, level: int) -> Arrays:
        count, derivatives = (
            len(sums.points[sums.kept] if sums.targets is None else sums.targets),
            int(level == 3),
        )
        totals = [np.zeros((self.sets, count, *shape)) for shape in [(3,), (), (3, 3)][:level]]

        def add(sets: slice, **strengths: NDArray[Any] | None) -> None:
            field = sums.field(Stokes(), derivatives, **strengths)
            for total, part in zip(totals, (field.potential, field.pressure, field.gradient), strict=False):
                total[sets] += part

        if self._forces is not None and not self._stresslets:
            add(np.s_[:], charges=self._forces)
        # A plan's sets share their normals, and these do not.
        for index, (strength, normal) in enumerate(self._stresslets):
            for number in range(self.sets):
                own = np.s_[number : number + 1]
                forces = self._forces[own] if self._forces is not None and index == 0 else None
                add(own, charges=forces, stresslets=strength[own], normals=normal[number])
        if self._harmonic:
            dipoles = np.sum(self._harmonic, axis=0).reshape(3 * self.sets, len(self.points), 3)
            field = sums.field(Laplace(), derivatives, dipoles=dipoles)
            totals[0] += field.potential.reshape(self.sets, 3, count).swapaxes(1, 2)
            if derivatives:
                totals[2] += field.gradient.reshape(self.sets, 3, count, 3).swapaxes(1, 2)
        return [*totals[:2], *(gradient.swapaxes(2, 3) for gradient in totals[2:])]

    def _oriented(
        self, name: str, orientation: str, given: _Given
    ) -> list[tuple[NDArray[Any], NDArray[Any]]]:
        strength, normal = self.strengths(name, given[0], 3), self.strengths(orientation, given[1], 3)
        if strength is not None and normal is not None:
            return [(strength, normal)]
        if strength is not None or normal is not None:
            raise ValueError(f"{name} and {orientation} go together, but only one is given")
        return []


def _output(at_sources: Arrays, at_targets: Arrays) -> Output:
    return Output(
        **named(("pot", "pre", "grad"), at_sources), **named(("pottarg", "pretarg", "gradtarg"), at_targets)
    )

"""A solved boundary value problem."""

import os
from functools import cached_property
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike, NDArray

from farfield import _arguments, _core
from farfield._arrays import describe, host_positions
from farfield._files import checked_path
from farfield._mesh import Mesh


class Solution:
    """The total field on the surface and in the domain, as `solve` returns it.

    Its arrays are `complex128` if the kernel or a condition is complex, and otherwise `float64`.

    Attributes:
        mesh: The mesh that was solved on.
        iterations: Of GMRES.
        residual: The preconditioned residual, over the size of the solution.
    """

    def __init__(self, core: _core.Solution, mesh: Mesh) -> None:
        self._core = core
        self.mesh = mesh
        self.iterations = core.iterations()
        self.residual = core.residual()

    @cached_property
    def value(self) -> NDArray[Any]:
        """At the centroids, with shape `(n,)`. Read-only."""
        return self._kept(self._core.value())

    @cached_property
    def flux(self) -> NDArray[Any]:
        """`du/dn` there. On an open sheet, it is the flux out of both faces. Read-only."""
        return self._kept(self._core.flux())

    @cached_property
    def gradient(self) -> NDArray[Any]:
        """There, `(n, 3)`, from the flux and the values on neighbouring triangles. Read-only."""
        return self._kept(self._core.surface_gradient().reshape(-1, 3))

    def at(self, points: ArrayLike, gradient: bool = False) -> NDArray[Any]:
        """The total field at `(t, 3)` points, `(t,)`, or its gradient, `(t, 3)`; NaN outside the domain."""
        field = self._core.at(host_positions("points", points), _arguments.flag("gradient", gradient))
        return self._typed(field.reshape(-1, 3) if gradient else field)

    def far_field(self, directions: ArrayLike) -> NDArray[Any]:
        """`f` in `scattered = f exp(i k r) / r`, for `(t, 3)` directions of any length."""
        return self._typed(self._core.far_field(host_positions("directions", directions)))

    def stats(self) -> dict[str, Any]:
        """As an operator's, for all the solutions that were found together."""
        return self._core.stats()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a .vtu file for ParaView, with `value`, `flux` and `gradient` on each triangle."""
        self._core.save(checked_path(path))

    def __repr__(self) -> str:
        value = describe(value=self.value)
        return f"Solution({value}, iterations={self.iterations}, residual={self.residual:.2g})"

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Solution cannot be pickled or copied; send its arrays instead")

    def _typed(self, numbers: NDArray[np.complex128]) -> NDArray[Any]:
        return numbers if self._core.is_complex() else numbers.real.copy()

    def _kept(self, numbers: NDArray[np.complex128]) -> NDArray[Any]:
        array = self._typed(numbers)
        array.flags.writeable = False
        return array

"""A solved boundary value problem."""

import os
from functools import cached_property
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike, NDArray

from farfield import _arguments, _core
from farfield._arrays import describe, host_positions, on_host
from farfield._files import checked_path
from farfield._kernels import Kernel, Maxwell
from farfield._mesh import Mesh, checked_name, coordinates
from farfield.bem._options import component_shape


class Solution:
    """The total field on the surface and in the domain, as `solve` returns it.

    Its arrays are `complex128` if the kernel or a condition is complex, and otherwise `float64`. A vector
    kernel adds an axis of 3 components, before any of a derivative. `Maxwell`'s magnetic fields and currents
    are multiplied by the medium's impedance, so that they have the electric field's unit.

    Attributes:
        kernel: The kernel that was solved for.
        mesh: The mesh that was solved on.
        iterations: Of GMRES.
        residual: The preconditioned residual, over the size of the solution.
    """

    def __init__(self, core: _core.Solution, kernel: Kernel, mesh: Mesh) -> None:
        self._core = core
        self._components = component_shape(kernel)
        self.kernel = kernel
        self.mesh = mesh
        self.iterations = core.iterations()
        self.residual = core.residual()

    @cached_property
    def value(self) -> NDArray[Any]:
        """At the centroids, `(n,)`: a potential, displacement, velocity or electric field. Read-only."""
        return self._kept(self._core.value())

    @cached_property
    def flux(self) -> NDArray[Any]:
        """`du/dn` there, the traction, or the current. An open sheet has that of both faces. Read-only."""
        return self._kept(self._core.flux())

    @cached_property
    def vertex_value(self) -> NDArray[Any] | None:
        """The value at the vertices, where Galerkin's scheme has found it there. Read-only."""
        numbers = self._core.vertex_value()
        return self._kept(numbers) if len(numbers) else None

    @cached_property
    def gradient(self) -> NDArray[Any]:
        """At the centroids, `(n, 3)`, from the flux and the values on the surface. Read-only."""
        return self._kept(self._core.on_surface(_core.Quantity.gradient), 3)

    @cached_property
    def stress(self) -> NDArray[Any]:
        """Likewise, `(n, 3, 3)`, for `Stokes` and `Kelvin`. Read-only."""
        return self._kept(self._core.on_surface(_core.Quantity.stress), 3)

    @property
    def current(self) -> NDArray[Any]:
        """`Maxwell`'s `flux`: the surface current at the centroids."""
        if not isinstance(self.kernel, Maxwell):
            raise ValueError("only the kernel Maxwell has a current")
        return self.flux

    def at(self, points: ArrayLike, gradient: bool = False) -> NDArray[Any]:
        """The total field at `(t, 3)` points, `(t,)`, or its gradient, `(t, 3)`; NaN outside the domain."""
        if _arguments.flag("gradient", gradient):
            return self._at(points, _core.Quantity.gradient, 3)
        return self._at(points, _core.Quantity.potential)

    def stress_at(self, points: ArrayLike) -> NDArray[Any]:
        """Likewise the stress, `(t, 3, 3)`. The pressure is minus a third of its trace."""
        return self._at(points, _core.Quantity.stress, 3)

    def magnetic_at(self, points: ArrayLike) -> NDArray[Any]:
        """Likewise `Maxwell`'s magnetic field, `(t, 3)`."""
        return self._at(points, _core.Quantity.magnetic)

    def force(self, group: str = "*") -> NDArray[Any]:
        """The traction's integral over a group or the mesh: what a flow or a support does to the body."""
        return self._typed(np.array(self._core.force(checked_name(group)))).ravel()

    def torque(self, group: str = "*", about: ArrayLike = (0, 0, 0)) -> NDArray[Any]:
        """Likewise its moment about a point."""
        moment = self._core.torque(checked_name(group), coordinates("about", about))
        return self._typed(np.array(moment)).ravel()

    def far_field(self, directions: ArrayLike) -> NDArray[Any]:
        """`f` in `scattered = f exp(i k r) / r`, for `(t, 3)` directions of any length."""
        return self._typed(self._core.far_field(host_positions("directions", directions)))

    def cross_section(self, directions: ArrayLike) -> NDArray[np.float64]:
        """The bistatic cross-section, `4 pi |f|^2`."""
        return self._core.cross_section(host_positions("directions", directions))

    def stats(self) -> dict[str, Any]:
        """As an operator's, for all the solutions that were found together."""
        return self._core.stats()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a .vtu file for ParaView, with the fields on each triangle."""
        self._core.save(checked_path(path))

    def __repr__(self) -> str:
        value = describe(value=self.value)
        return f"Solution({value}, iterations={self.iterations}, residual={self.residual:.2g})"

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Solution cannot be pickled or copied; send its arrays instead")

    def _at(self, points: ArrayLike, quantity: _core.Quantity, *axes: int) -> NDArray[Any]:
        return self._typed(self._core.at(host_positions("points", points), quantity), *axes)

    def _typed(self, numbers: NDArray[np.complex128], *axes: int) -> NDArray[Any]:
        shaped = numbers.reshape(-1, *self._components, *axes)
        return shaped if self._core.is_complex() else shaped.real.copy()

    def _kept(self, numbers: NDArray[np.complex128], *axes: int) -> NDArray[Any]:
        array = self._typed(numbers, *axes)
        array.flags.writeable = False
        return array


def von_mises(stress: ArrayLike) -> NDArray[np.float64]:
    """The equivalent stress, for an array whose last two axes are a stress's."""
    array = np.ascontiguousarray(on_host("stress", stress), complex)
    if array.shape[-2:] != (3, 3):
        raise ValueError(f"stress has shape {array.shape}, but must end in (3, 3)")
    return _core.von_mises(array.ravel()).real.reshape(array.shape[:-2])

"""Layer potentials of a density on a mesh, as operators on its surface."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from farfield import _core
from farfield._kernels import Kernel, native_kernel
from farfield._mesh import Mesh, core_of
from farfield.bem._operator import Operator
from farfield.bem._options import in_spaces, options


def single_layer(
    kernel: Kernel,
    mesh: Mesh,
    *,
    scheme: str = "auto",
    trial: str = "auto",
    test: str = "auto",
    tolerance: float = 1e-4,
    quadrature: int | None = None,
    device: str = "auto",
    threads: int | None = None,
) -> Operator:
    """The integral of `G` times a density: at each centroid, or integrated against each test function.

    With `Stokes` and `Kelvin`, a vector has three adjacent numbers for each triangle or vertex.

    Args:
        kernel: Any but `Gravity`.
        scheme: "collocation", or "galerkin" for the weak form. "auto" is collocation, but for `Maxwell`.
        trial: The space of densities: "p0", a constant on each triangle, or for Galerkin's scheme "p1", a
            value at each vertex. `Maxwell` has "rwg"; see `current_edges`. "auto" is the first that fits.
        test: Likewise.
        tolerance: From 1e-1 to 1e-8: `|A x - A_exact x| <= tolerance |A| |x|`.
        quadrature: 1, 3 or 7 Gauss points on each triangle. None takes the cheapest for the tolerance.
        device: "cpu", "cuda", "cuda:1", or "auto".
        threads: CPU threads. None takes OpenMP's default.
    """
    chosen = options(tolerance, scheme, quadrature, device, threads)
    return _on_surface(_core.single_layer, kernel, mesh, trial, test, chosen)


def double_layer(
    kernel: Kernel,
    mesh: Mesh,
    *,
    scheme: str = "auto",
    trial: str = "auto",
    test: str = "auto",
    tolerance: float = 1e-4,
    quadrature: int | None = None,
    device: str = "auto",
    threads: int | None = None,
) -> Operator:
    """The integral of `dG/dn_y`, without the half identity. The arguments are those of `single_layer`.

    `Stokes` and `Kelvin` have the traction kernel, and `Maxwell` the curl of its single layer.
    """
    chosen = options(tolerance, scheme, quadrature, device, threads)
    return _on_surface(_core.double_layer, kernel, mesh, trial, test, chosen)


def adjoint_double_layer(
    kernel: Kernel,
    mesh: Mesh,
    *,
    scheme: str = "auto",
    trial: str = "auto",
    test: str = "auto",
    tolerance: float = 1e-4,
    quadrature: int | None = None,
    device: str = "auto",
    threads: int | None = None,
) -> Operator:
    """The integral of `dG/dn_x`, without the half identity. The arguments are those of `single_layer`."""
    chosen = options(tolerance, scheme, quadrature, device, threads)
    return _on_surface(_core.adjoint_double_layer, kernel, mesh, trial, test, chosen)


def hypersingular(
    kernel: Kernel,
    mesh: Mesh,
    *,
    scheme: str = "auto",
    trial: str = "auto",
    test: str = "auto",
    tolerance: float = 1e-4,
    quadrature: int | None = None,
    device: str = "auto",
    threads: int | None = None,
) -> Operator:
    """Minus the normal derivative of the double layer. The arguments are those of `single_layer`.

    In Galerkin's scheme it takes "p1" and a scalar kernel.
    """
    chosen = options(tolerance, scheme, quadrature, device, threads)
    return _on_surface(_core.hypersingular, kernel, mesh, trial, test, chosen)


def mass_matrix(
    mesh: Mesh, *, trial: str = "auto", test: str = "auto", device: str = "auto", threads: int | None = None
) -> Operator:
    """The integrals of the test functions times the trial functions: Galerkin's identity.

    The spaces are "p0" and "p1", or else "rwg", whose test space may also be "n x rwg".
    """
    chosen = in_spaces(options(1e-4, "galerkin", None, device, threads), trial, test)
    return Operator(_core.mass_matrix(core_of("mesh", mesh), chosen), "mass_matrix")


def current_edges(mesh: Mesh) -> NDArray[np.int32]:
    """For each "rwg" function, its edge's two vertices, and the triangles that its current leaves and enters.

    The current has unit density across the edge. An edge has one function fewer than it has triangles.
    """
    return _core.current_edges(core_of("mesh", mesh)).reshape(-1, 4)


def _on_surface(
    make: Callable[..., _core.Operator],
    kernel: Kernel,
    mesh: Mesh,
    trial: str,
    test: str,
    chosen: _core.BemOptions,
) -> Operator:
    made = make(native_kernel("kernel", kernel), core_of("mesh", mesh), in_spaces(chosen, trial, test))
    return Operator(made, f"{make.__name__}({kernel})")

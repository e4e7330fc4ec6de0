"""Layer potentials of a density on the triangles: as operators on the surface, and at points anywhere."""

import re
from collections.abc import Callable
from typing import Any

from numpy.typing import ArrayLike

from farfield import _arguments, _arrays, _core
from farfield._arrays import AnyArray
from farfield._kernels import Kernel, native_kernel
from farfield._mesh import Mesh, core_of
from farfield.bem._operator import Operator
from farfield.bem._options import check_space, options


def single_layer(
    kernel: Kernel,
    mesh: Mesh,
    *,
    scheme: str = "collocation",
    trial: str = "p0",
    test: str = "p0",
    tolerance: float = 1e-4,
    quadrature: int | None = None,
    device: str = "auto",
    threads: int | None = None,
) -> Operator:
    """The integral of `G` over each triangle, at each centroid.

    Args:
        kernel: `Laplace()`, `Helmholtz(k)` or `Yukawa(kappa)`.
        scheme: "collocation", which gives values at the centroids.
        trial: The space of densities: "p0", a constant on each triangle.
        test: Likewise "p0".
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
    scheme: str = "collocation",
    trial: str = "p0",
    test: str = "p0",
    tolerance: float = 1e-4,
    quadrature: int | None = None,
    device: str = "auto",
    threads: int | None = None,
) -> Operator:
    """The integral of `dG/dn_y`, without the half identity. The arguments are those of `single_layer`."""
    chosen = options(tolerance, scheme, quadrature, device, threads)
    return _on_surface(_core.double_layer, kernel, mesh, trial, test, chosen)


def adjoint_double_layer(
    kernel: Kernel,
    mesh: Mesh,
    *,
    scheme: str = "collocation",
    trial: str = "p0",
    test: str = "p0",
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
    scheme: str = "collocation",
    trial: str = "p0",
    test: str = "p0",
    tolerance: float = 1e-4,
    quadrature: int | None = None,
    device: str = "auto",
    threads: int | None = None,
) -> Operator:
    """Minus the normal derivative of the double layer. The arguments are those of `single_layer`."""
    chosen = options(tolerance, scheme, quadrature, device, threads)
    return _on_surface(_core.hypersingular, kernel, mesh, trial, test, chosen)


def single_layer_potential(
    kernel: Kernel,
    mesh: Mesh,
    density: AnyArray,
    points: ArrayLike,
    *,
    trial: str = "p0",
    gradient: bool = False,
    tolerance: float = 1e-4,
    quadrature: int | None = None,
    device: str = "auto",
    threads: int | None = None,
) -> Any:
    """The single layer of `density` at points anywhere. On the surface itself, it is the principal value.

    Args:
        density: Real or complex, with shape `(n,)`, or `(sets, n)`. If it is on a GPU, so is the result.
        points: Shape `(t, 3)`, on the host.
        gradient: Give the gradient instead.

    Returns:
        Shape `(t,)`, or `(t, 3)` for the gradient, after any axis of sets.
    """
    given = _density(density, mesh, trial)
    chosen = options(tolerance, "collocation", quadrature, _arrays.device_for(given.home, device), threads)
    return _at_points(_core.single_layer_potential, kernel, mesh, given, points, gradient, chosen)


def double_layer_potential(
    kernel: Kernel,
    mesh: Mesh,
    density: AnyArray,
    points: ArrayLike,
    *,
    trial: str = "p0",
    gradient: bool = False,
    tolerance: float = 1e-4,
    quadrature: int | None = None,
    device: str = "auto",
    threads: int | None = None,
) -> Any:
    """The double layer of `density` at points anywhere, as in `single_layer_potential`."""
    given = _density(density, mesh, trial)
    chosen = options(tolerance, "collocation", quadrature, _arrays.device_for(given.home, device), threads)
    return _at_points(_core.double_layer_potential, kernel, mesh, given, points, gradient, chosen)


def _on_surface(
    make: Callable[..., _core.Operator],
    kernel: Kernel,
    mesh: Mesh,
    trial: str,
    test: str,
    chosen: _core.BemOptions,
) -> Operator:
    check_space("trial", trial)
    check_space("test", test)
    made = make(native_kernel("kernel", kernel), core_of("mesh", mesh), chosen)
    return Operator(made, f"{make.__name__}({kernel})")


def _density(density: AnyArray, mesh: Mesh, trial: str) -> _arrays.Array:
    check_space("trial", trial)
    return _arrays.in_sets("density", density, (core_of("mesh", mesh).size(),), "triangles")


def _at_points(
    make: Callable[..., _core.Operator],
    kernel: Kernel,
    mesh: Mesh,
    density: _arrays.Array,
    points: ArrayLike,
    gradient: bool,
    chosen: _core.BemOptions,
) -> Any:
    targets = _arrays.host_positions("points", points)
    gradient = _arguments.flag("gradient", gradient)
    made = make(native_kernel("kernel", kernel), core_of("mesh", mesh), targets, gradient, chosen)
    shape = density.shape[:-1] + (targets.shape if gradient else targets.shape[:1])
    field = _arrays.empty(shape, False, density.complex or made.is_complex(), density.home)
    try:
        made.apply(False, density.data, field)
    except ValueError as error:  # The library calls an operator's vector `x`.
        error.args = (re.sub(r"^x\b", "density", str(error)),)
        raise
    return _arrays.hand_back(field, density.home)

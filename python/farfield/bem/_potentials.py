"""Layer potentials of a density on a mesh: at points anywhere, and far away."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from farfield import _arguments, _arrays, _core
from farfield._arrays import AnyArray
from farfield._kernels import Kernel, Maxwell, native_kernel
from farfield._mesh import Mesh, core_of
from farfield.bem._layers import current_edges
from farfield.bem._options import component_shape, in_spaces, options


def single_layer_potential(
    kernel: Kernel,
    mesh: Mesh,
    density: AnyArray,
    points: ArrayLike,
    *,
    trial: str = "auto",
    gradient: bool = False,
    tolerance: float = 1e-4,
    quadrature: int | None = None,
    device: str = "auto",
    threads: int | None = None,
) -> Any:
    """The single layer of `density` at points anywhere. On the surface itself, it is the principal value.

    Args:
        density: Real or complex, with a number for each function of the `trial` space, or three for
            `Stokes` and `Kelvin`. A leading axis holds sets. If it is on a GPU, so is the result.
        points: Shape `(t, 3)`, on the host.
        gradient: Give the gradient instead.

    Returns:
        Shape `(t,)` after any axis of sets, and before one for a vector kernel's components and one for the
        gradient's.
    """
    return _at_points(
        _core.single_layer_potential,
        kernel,
        mesh,
        density,
        points,
        trial,
        gradient,
        (tolerance, quadrature, device, threads),
    )


def double_layer_potential(
    kernel: Kernel,
    mesh: Mesh,
    density: AnyArray,
    points: ArrayLike,
    *,
    trial: str = "auto",
    gradient: bool = False,
    tolerance: float = 1e-4,
    quadrature: int | None = None,
    device: str = "auto",
    threads: int | None = None,
) -> Any:
    """The double layer of `density` at points anywhere, as in `single_layer_potential`."""
    return _at_points(
        _core.double_layer_potential,
        kernel,
        mesh,
        density,
        points,
        trial,
        gradient,
        (tolerance, quadrature, device, threads),
    )


def single_layer_far_field(
    kernel: Kernel,
    mesh: Mesh,
    density: ArrayLike,
    directions: ArrayLike,
    *,
    trial: str = "auto",
    tolerance: float = 1e-4,
    threads: int | None = None,
) -> NDArray[np.complex128]:
    """`f` in `layer = f exp(i k r) / r`, for one density and `(t, 3)` directions of any length."""
    chosen = in_spaces(options(tolerance, "auto", None, "cpu", threads), trial)
    return _far_away(_core.single_layer_far_field, kernel, mesh, density, directions, chosen)


def double_layer_far_field(
    kernel: Kernel,
    mesh: Mesh,
    density: ArrayLike,
    directions: ArrayLike,
    *,
    trial: str = "auto",
    tolerance: float = 1e-4,
    threads: int | None = None,
) -> NDArray[np.complex128]:
    """The same as `single_layer_far_field`, for the double layer."""
    chosen = in_spaces(options(tolerance, "auto", None, "cpu", threads), trial)
    return _far_away(_core.double_layer_far_field, kernel, mesh, density, directions, chosen)


def _function_shape(kernel: Kernel, mesh: Mesh, trial: str) -> tuple[tuple[int, ...], str]:
    """The shape of one density, and what its rows stand for."""
    triangles = core_of("mesh", mesh).size()
    if isinstance(kernel, Maxwell):
        return (len(current_edges(mesh)),), "currents across edges"
    if _arguments.text("trial", trial) not in ("auto", "p0", "p1"):
        raise ValueError(f'trial is "{trial}", but this kernel takes "p0" or "p1"')
    if trial == "p1":
        return (len(mesh.vertices), *component_shape(kernel)), "vertices"
    return (triangles, *component_shape(kernel)), "triangles"


def _density(kernel: Kernel, mesh: Mesh, density: AnyArray, trial: str) -> _arrays.Array:
    return _arrays.in_sets("density", density, *_function_shape(kernel, mesh, trial))


def _at_points(
    make: Callable[..., _core.Operator],
    kernel: Kernel,
    mesh: Mesh,
    given: AnyArray,
    points: ArrayLike,
    trial: str,
    gradient: bool,
    settings: tuple[float, int | None, str, int | None],
) -> Any:
    density = _density(kernel, mesh, given, trial)
    tolerance, quadrature, device, threads = settings
    chosen = in_spaces(
        options(tolerance, "auto", quadrature, _arrays.device_for(density.home, device), threads), trial
    )
    targets = _arrays.host_positions("points", points)
    quantity = _core.Quantity.gradient if _arguments.flag("gradient", gradient) else _core.Quantity.potential
    made = make(native_kernel("kernel", kernel), core_of("mesh", mesh), targets, quantity, chosen)
    sets = density.shape[: -len(_function_shape(kernel, mesh, chosen.trial)[0])]
    shape = (*sets, len(targets), *component_shape(kernel), *((3,) if gradient else ()))
    field = _arrays.empty(shape, False, density.complex or made.is_complex(), density.home)
    try:
        made.apply(False, density.data, field)
    except ValueError as error:  # The library calls an operator's vector `x`.
        error.args = (re.sub(r"^x\b", "density", str(error)),)
        raise
    return _arrays.hand_back(field, density.home)


def _far_away(
    radiate: Callable[..., NDArray[np.complex128]],
    kernel: Kernel,
    mesh: Mesh,
    density: ArrayLike,
    directions: ArrayLike,
    chosen: _core.BemOptions,
) -> NDArray[np.complex128]:
    numbers = np.ascontiguousarray(_arrays.on_host("density", density), complex).ravel()
    rays = _arrays.host_positions("directions", directions)
    field = radiate(native_kernel("kernel", kernel), core_of("mesh", mesh), numbers, rays, chosen)
    return field.reshape(len(rays), *component_shape(kernel))

"""Boundary value problems, for one kernel and incident field or for lists of them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias, TypedDict, TypeVar, overload

from farfield import _arguments, _core
from farfield._kernels import Kernel, native_kernel
from farfield._mesh import Mesh, coordinates, core_of
from farfield.bem._conditions import Incident, PlaneWave, Robin, native_conditions, native_incident
from farfield.bem._options import Progress, component_shape, options, reporter
from farfield.bem._solution import Solution

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray
    from typing_extensions import Unpack

_Conditions: TypeAlias = Robin | Mapping[str, Robin]
_Native = TypeVar("_Native")


class _Keywords(TypedDict, total=False):
    side: str
    scheme: str
    body_force: ArrayLike | None
    tolerance: float
    quadrature: int | None
    max_iterations: int
    burton_miller: bool
    progress: Callable[[Progress], object] | None
    device: str
    threads: int | None


@overload
def solve(
    kernel: Kernel,
    mesh: Mesh,
    conditions: _Conditions,
    *,
    incident: Incident | None = None,
    **rest: Unpack[_Keywords],
) -> Solution: ...
@overload
def solve(
    kernel: Kernel,
    mesh: Mesh,
    conditions: _Conditions,
    *,
    incident: Sequence[Incident],
    **rest: Unpack[_Keywords],
) -> list[Solution]: ...
@overload
def solve(
    kernel: Sequence[Kernel],
    mesh: Mesh,
    conditions: _Conditions,
    *,
    incident: Incident | None = None,
    **rest: Unpack[_Keywords],
) -> list[Solution]: ...
@overload
def solve(
    kernel: Sequence[Kernel],
    mesh: Mesh,
    conditions: _Conditions,
    *,
    incident: Sequence[Incident],
    **rest: Unpack[_Keywords],
) -> list[list[Solution]]: ...
def solve(
    kernel: Kernel | Sequence[Kernel],
    mesh: Mesh,
    conditions: _Conditions,
    *,
    side: str = "exterior",
    incident: Incident | Sequence[Incident] | None = None,
    scheme: str = "auto",
    body_force: ArrayLike | None = None,
    tolerance: float = 1e-4,
    quadrature: int | None = None,
    max_iterations: int = 1000,
    burton_miller: bool = True,
    progress: Callable[[Progress], object] | None = None,
    device: str = "auto",
    threads: int | None = None,
) -> Any:
    """Finds the field outside or inside a mesh that meets the conditions on it.

    Args:
        kernel: Any but `Gravity`. A list is a sweep, and gives a list. A kernel
            that does not suit the problem is refused before the first is solved.
        conditions: `Dirichlet`, `Neumann`, `Robin`, `Pressure` or `Conductor`, by the name of a group, with
            "*" for the other triangles. One alone holds on the whole mesh.
        side: "exterior" or "interior".
        incident: A `PlaneWave`, `PointSource` or `UniformField`. A list shares the set-up, and gives a list:
            in a sweep, one for each kernel.
        scheme: "collocation" or "galerkin". "auto" is the first for a scalar kernel, and else the second.
        body_force: Inside a solid or a fluid, the force on a unit of volume, such as its weight.
        tolerance: The relative error against the exact solution on this mesh, from 1e-1 to 1e-8.
        quadrature: 1, 3 or 7 Gauss points on each triangle. None takes the cheapest for the tolerance.
        burton_miller: Without it, waves outside a body go wrong where its inside resonates.
        progress: Is called with a `Progress` at each stage and iteration. What it raises ends the solve.
        device: "cpu", "cuda", "cuda:1", or "auto".
        threads: CPU threads. None takes OpenMP's default.

    Raises:
        TypeError: An argument has the wrong type.
        ValueError: The mesh, the conditions, the kernel and the incident field do not suit each other.
        MemoryError: The solve does not fit on the device.
        RuntimeError: It has not converged within `max_iterations`.

    >>> import farfield as ff
    >>> ball, wave = ff.shapes.sphere(elements=320), ff.bem.PlaneWave([0, 0, 1])
    >>> sweep = ff.bem.solve([ff.Helmholtz(1), ff.Helmholtz(2)], ball, ff.bem.Neumann(0), incident=wave)
    >>> [round(float(abs(solution.far_field([[0, 0, -1]])[0])), 1) for solution in sweep]
    [0.5, 0.4]
    """
    kernels = _each("kernel", kernel, native_kernel)
    if _arguments.text("side", side) not in ("exterior", "interior"):
        raise ValueError(f'unknown side "{side}"; use "exterior" or "interior"')
    chosen = options(tolerance, scheme, quadrature, device, threads, max_iterations, burton_miller)
    if body_force is not None:
        chosen.body_force = coordinates("body_force", body_force)
    given: list[Any] = list(kernel) if isinstance(kernel, Sequence) else [kernel]
    problem = (
        core_of("mesh", mesh),
        native_conditions(conditions, any(map(component_shape, given))),
        side == "interior",
        [] if incident is None else _each("incident", incident, native_incident),
        chosen,
    )
    report = reporter(progress)

    def solved(index: int) -> Any:
        solutions = [
            Solution(core, given[index], mesh) for core in _core.solve(kernels[index], *problem, report)
        ]
        return solutions if _is_list(incident) else solutions[0]

    if not _is_list(kernel):
        return solved(0)
    for native in kernels:
        _core.check_solve(native, *problem)
    return [solved(index) for index in range(len(kernels))]


def monostatic(
    kernel: Kernel,
    mesh: Mesh,
    waves: Sequence[PlaneWave],
    *,
    tolerance: float = 1e-4,
    max_iterations: int = 1000,
    progress: Callable[[Progress], object] | None = None,
    device: str = "auto",
    threads: int | None = None,
) -> NDArray[np.float64]:
    """A perfect conductor's radar cross-section for each wave: back the way it came, in its own polarization.

    Many waves are made up of a few solutions. The kernel is `Maxwell(k)`, and the rest is as for `solve`.
    """

    def native_wave(name: str, wave: object) -> _core.PlaneWave:
        if not isinstance(wave, PlaneWave):
            raise _arguments.wrong_type(name, "a PlaneWave", wave)
        return wave._native()

    chosen = options(tolerance, "auto", None, device, threads, max_iterations)
    natives = _each("waves", waves, native_wave)
    return _core.monostatic(
        native_kernel("kernel", kernel), core_of("mesh", mesh), natives, chosen, reporter(progress)
    )


def _is_list(value: object) -> bool:
    return isinstance(value, Sequence) and not isinstance(value, str)


def _each(name: str, given: Any, native: Callable[[str, object], _Native]) -> list[_Native]:
    if not _is_list(given):
        return [native(name, given)]
    if not given:
        raise ValueError(f"{name} is an empty list")
    return [native(f"{name}[{index}]", one) for index, one in enumerate(given)]

"""Capacitance matrices, with dielectrics."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from farfield import _arguments, _core
from farfield._mesh import Mesh, checked_name, coordinates, core_of
from farfield.bem._options import Progress, options, reporter


@dataclass(frozen=True, eq=False)
class Capacitance:
    """What `capacitance` returns, in SI units for a mesh in metres.

    Attributes:
        names: Of the conductors, in the matrix's order.
        matrix: Row `i`, column `j` is the charge on conductor `i` with `j` at one volt and the rest at none.
        charge_density: Shape `(conductors, triangles)`: the free charge with each conductor at one volt.
        potential: Likewise the potential, which on an interface is a result.
        iterations: The most for one conductor.
    """

    names: list[str]
    matrix: NDArray[np.float64]
    charge_density: NDArray[np.float64] = field(repr=False)
    potential: NDArray[np.float64] = field(repr=False)
    iterations: int
    residual: float
    _stats: dict[str, Any] = field(repr=False)

    def stats(self) -> dict[str, Any]:
        """As a solution's."""
        return dict(self._stats)


def capacitance(
    mesh: Mesh,
    conductors: Iterable[str] | None = None,
    dielectrics: Mapping[str, ArrayLike] | None = None,
    *,
    scheme: str = "auto",
    tolerance: float = 1e-4,
    quadrature: int | None = None,
    max_iterations: int = 1000,
    progress: Callable[[Progress], object] | None = None,
    device: str = "auto",
    threads: int | None = None,
) -> Capacitance:
    """The capacitance matrix, in farads for a mesh in metres. The keywords are those of `solve`.

    Args:
        conductors: Names of groups. Without them, each group that is no dielectric is a conductor, or each
            connected part where there are no groups.
        dielectrics: For a group, the relative permittivities `(inside, outside)`. Inside is what a closed
            piece encloses, or behind an open sheet's normal.

    >>> import farfield as ff
    >>> ball = ff.bem.capacitance(ff.shapes.sphere(radius=0.1, elements=500).named("ball"))
    >>> ball.names, (1e12 * ball.matrix).round()
    (['ball'], array([[11.]]))
    """
    core = core_of("mesh", mesh)
    if not isinstance(dielectrics, Mapping | None):
        raise _arguments.wrong_type("dielectrics", "a dict of (inside, outside) by group", dielectrics)
    media = {
        checked_name(group): coordinates(f"dielectrics[{group!r}]", both, 2)
        for group, both in (dielectrics or {}).items()
    }
    chosen = options(tolerance, scheme, quadrature, device, threads, max_iterations)
    names, *arrays, iterations, residual, stats = _core.capacitance(
        core, _names(conductors), media, chosen, reporter(progress)
    )
    matrix, density, potential = (array.reshape(len(names), -1) for array in arrays)
    return Capacitance(names, matrix, density, potential, iterations, residual, stats)


def _names(conductors: object) -> list[str]:
    if conductors is None:
        return []
    if isinstance(conductors, str) or not isinstance(conductors, Iterable):
        raise _arguments.wrong_type("conductors", "a list of groups' names", conductors)
    if names := [checked_name(name) for name in conductors]:
        return names
    raise ValueError("conductors is an empty list; without it, each group is a conductor")

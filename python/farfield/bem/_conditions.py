"""What drives a boundary value problem: conditions on the surface, and incident fields."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from farfield import _arguments, _core
from farfield._arrays import on_host
from farfield._mesh import checked_name, coordinates

Values: TypeAlias = ArrayLike | Callable[[NDArray[np.float64]], ArrayLike]


@dataclass(frozen=True, eq=False)
class Robin:
    """`a u + b q = g`, on the total field `u` and its flux `q = du/dn`.

    Each term is a real or complex constant, an array over the group's triangles in ascending order, or a
    function of an `(n, 3)` array of their centroids.
    """

    a: Values
    b: Values
    g: Values


class Dirichlet(Robin):
    """The total field is `u`, which is like a term of `Robin`."""

    def __init__(self, u: Values) -> None:
        super().__init__(1.0, 0.0, u)

    def __repr__(self) -> str:
        return f"Dirichlet({self.g!r})"


class Neumann(Robin):
    """The total field's derivative along the normal is `q`, which is like a term of `Robin`."""

    def __init__(self, q: Values) -> None:
        super().__init__(0.0, 1.0, q)

    def __repr__(self) -> str:
        return f"Neumann({self.g!r})"


@dataclass(frozen=True, eq=False)
class PlaneWave:
    """`exp(i k d . x)`, with `d` the direction made a unit vector. A scalar wave has no polarization."""

    direction: ArrayLike
    polarization: ArrayLike | None = None

    def _native(self) -> _core.PlaneWave:
        if self.polarization is not None:
            raise ValueError("polarization is given, but the kernel's waves are scalar")
        return _core.PlaneWave(coordinates("direction", self.direction))


@dataclass(frozen=True, eq=False)
class PointSource:
    """The kernel's `G`, from this position in the domain."""

    position: ArrayLike

    def _native(self) -> _core.PointSource:
        return _core.PointSource(coordinates("position", self.position))


@dataclass(frozen=True, eq=False)
class UniformField:
    """`g . x`, for Laplace's equation. In a potential flow, `g` is the velocity far away."""

    g: ArrayLike

    def _native(self) -> _core.UniformField:
        return _core.UniformField(coordinates("g", self.g))


Incident: TypeAlias = PlaneWave | PointSource | UniformField


def native_incident(name: str, incident: object) -> _core.PlaneWave | _core.PointSource | _core.UniformField:
    if not isinstance(incident, Incident):
        raise _arguments.wrong_type(name, "a PlaneWave, a PointSource or a UniformField", incident)
    return incident._native()


def native_conditions(conditions: object) -> dict[str, tuple[Any, ...]]:
    if isinstance(conditions, Robin):
        conditions = {"*": conditions}
    if not isinstance(conditions, Mapping):
        raise _arguments.wrong_type("conditions", "a condition, or a dict of them by group", conditions)
    native = {}
    for group, condition in conditions.items():
        name = f"conditions[{group!r}]"
        if not isinstance(condition, Robin):
            raise _arguments.wrong_type(name, "Dirichlet(u), Neumann(q) or Robin(a, b, g)", condition)
        terms = (condition.a, condition.b, condition.g)
        native[checked_name(group)] = tuple(_term(name, term) for term in terms)
    return native


def _term(name: str, term: Values) -> Any:
    """A `complex`, an array of them, or a function from flattened points to such an array."""
    if not callable(term):
        return _numbers(name, term)

    def sampled(flattened: NDArray[np.float64]) -> Any:
        points = flattened.reshape(-1, 3)
        numbers = _numbers(f"the result of the function in {name}", term(points))
        return np.full(len(points), numbers) if isinstance(numbers, complex) else numbers

    return sampled


def _numbers(name: str, value: ArrayLike) -> complex | NDArray[np.complex128]:
    array = on_host(name, value)
    if array.ndim > 1:
        raise ValueError(f"{name} has shape {array.shape}, but must be one number, or one for each triangle")
    return np.ascontiguousarray(array, complex) if array.ndim else complex(array.item())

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
    function of an `(n, 3)` array of their centroids. Galerkin's scheme also takes a Dirichlet condition's
    function at the vertices.

    For `Stokes` and `Kelvin` it holds for each component of the velocity or displacement `u` and the traction
    `q = stress . n`. A term then has a last axis of 3, unless it is 0; `a` and `b` may do without.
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


class Pressure(Robin):
    """The traction is `-p n`, for `Stokes` and `Kelvin`. `p` is like a scalar term of `Robin`."""

    def __init__(self, p: Values) -> None:
        super().__init__(0.0, 1.0, p)

    def __repr__(self) -> str:
        return f"Pressure({self.g!r})"


class Conductor(Dirichlet):
    """A perfect conductor, for `Maxwell`: the total electric field has no tangential part."""

    def __init__(self) -> None:
        super().__init__(0.0)

    def __repr__(self) -> str:
        return "Conductor()"


@dataclass(frozen=True, eq=False)
class PlaneWave:
    """`exp(i k d . x)`, with `d` the direction made a unit vector.

    For `Maxwell` the electric field is that times the polarization, likewise made a unit vector. It may be
    complex, and is at right angles to the direction.
    """

    direction: ArrayLike
    polarization: ArrayLike | None = None

    @classmethod
    def from_radar(cls, theta: float, phi: float, polarization: str) -> "PlaneWave":
        """From `theta` radians off +z and `phi` from +x towards +y, "vertical" or "horizontal"."""
        if _arguments.text("polarization", polarization) not in ("vertical", "horizontal"):
            raise ValueError(f'unknown polarization "{polarization}"; use "vertical" or "horizontal"')
        angles = _arguments.number("theta", theta), _arguments.number("phi", phi)
        direction, field = _core.radar_wave(*angles, polarization == "vertical")
        return cls(direction, np.real(field).tolist())

    def _native(self) -> _core.PlaneWave:
        return _core.PlaneWave(
            coordinates("direction", self.direction), _vector("polarization", self.polarization)
        )


@dataclass(frozen=True, eq=False)
class PointSource:
    """The kernel's `G`, from this position in the domain. A vector kernel is applied to the `strength`."""

    position: ArrayLike
    strength: ArrayLike | None = None

    def _native(self) -> _core.PointSource:
        return _core.PointSource(coordinates("position", self.position), _vector("strength", self.strength))


@dataclass(frozen=True, eq=False)
class UniformField:
    """`g . x`, for Laplace's equation. In a potential flow or for `Stokes`, `g` is the distant velocity."""

    g: ArrayLike

    def _native(self) -> _core.UniformField:
        return _core.UniformField(coordinates("g", self.g))


Incident: TypeAlias = PlaneWave | PointSource | UniformField


def native_incident(name: str, incident: object) -> _core.PlaneWave | _core.PointSource | _core.UniformField:
    if not isinstance(incident, Incident):
        raise _arguments.wrong_type(name, "a PlaneWave, a PointSource or a UniformField", incident)
    return incident._native()


def native_conditions(conditions: object, vectors: bool) -> dict[str, tuple[Any, ...]]:
    if isinstance(conditions, Robin):
        conditions = {"*": conditions}
    if not isinstance(conditions, Mapping):
        raise _arguments.wrong_type("conditions", "a condition, or a dict of them by group", conditions)
    native = {}
    for group, condition in conditions.items():
        name = f"conditions[{group!r}]"
        if not isinstance(condition, Robin):
            raise _arguments.wrong_type(
                name, "Dirichlet(u), Neumann(q) or Robin(a, b, g), or their like", condition
            )
        pressure = isinstance(condition, Pressure)
        terms = (
            _term(name, term, vectors and not pressure) for term in (condition.a, condition.b, condition.g)
        )
        native[checked_name(group)] = (*terms, pressure)
    return native


def _vector(name: str, value: ArrayLike | None) -> list[complex]:
    array = np.zeros(3) if value is None else on_host(name, value)
    if array.shape != (3,):
        raise ValueError(f"{name} has shape {array.shape}, but must be three numbers")
    return [complex(number) for number in array]


def _term(name: str, term: Values, vectors: bool) -> Any:
    """A `complex`, an array of them, or a function from flattened points to such an array."""
    if not callable(term):
        return _numbers(name, term, vectors)

    def sampled(flattened: NDArray[np.float64]) -> Any:
        points = flattened.reshape(-1, 3)
        numbers = _numbers(f"the result of the function in {name}", term(points), vectors)
        return np.full(len(points), numbers) if isinstance(numbers, complex) else numbers

    return sampled


def _numbers(name: str, value: ArrayLike, vectors: bool) -> complex | NDArray[np.complex128]:
    array = on_host(name, value)
    if array.ndim > 1 and not (vectors and array.shape[1:] == (3,)):
        expected = "(3,), or (n, 3) for n triangles" if vectors else "one number, or one for each triangle"
        raise ValueError(f"{name} has shape {array.shape}, but must be {expected}")
    return np.ascontiguousarray(array, complex).ravel() if array.ndim else complex(array.item())

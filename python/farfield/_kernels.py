"""The Green's functions that a plan can sum.

`r` is the distance from the source to the target, and a pair at `r = 0` adds nothing where the kernel is
singular.
"""

from dataclasses import dataclass
from typing import TypeAlias

from farfield import _arguments, _core


@dataclass(frozen=True)
class Laplace:
    """`1 / (4 pi r)`."""

    def _native(self) -> _core.Laplace:
        return _core.Laplace()


@dataclass(frozen=True)
class Helmholtz:
    """`exp(i k r) / (4 pi r)`, for the time factor `exp(-i w t)`. Its field is complex.

    Attributes:
        k: The wavenumber: real of either sign, or complex with an imaginary part that is not negative.
    """

    k: complex

    def __post_init__(self) -> None:
        object.__setattr__(self, "k", _arguments.real_or_complex("k", self.k))
        _core.check_kernel(self._native())

    def _native(self) -> _core.Helmholtz:
        return _core.Helmholtz(self.k)


@dataclass(frozen=True)
class Yukawa:
    """`exp(-kappa r) / (4 pi r)`.

    Attributes:
        kappa: One over the screening length; not negative.
    """

    kappa: float

    def __post_init__(self) -> None:
        kappa = _arguments.real_or_complex("kappa", self.kappa)
        if isinstance(kappa, complex):
            raise _arguments.wrong_type("kappa", "a real number", self.kappa)
        object.__setattr__(self, "kappa", kappa)
        _core.check_kernel(self._native())

    def _native(self) -> _core.Yukawa:
        return _core.Yukawa(self.kappa)


@dataclass(frozen=True)
class Gravity:
    """The potential of masses, `-G / sqrt(r^2 + softening^2)`. Acceleration is minus its gradient.

    Where the sources are the targets, each body's own term is left out.

    Attributes:
        softening: A length; not negative.
        shape: "plummer", or "spline" for the cubic spline, which is `-G / r` beyond twice the softening.
        G: The gravitational constant in the caller's units.
    """

    softening: float = 0.0
    shape: str = "plummer"
    G: float = 1.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "softening", _arguments.number("softening", self.softening))
        object.__setattr__(self, "G", _arguments.number("G", self.G))
        _arguments.text("shape", self.shape)
        _core.check_kernel(self._native())

    def _native(self) -> _core.Gravity:
        return _core.Gravity(self.softening, self.shape, self.G)


@dataclass(frozen=True)
class Stokes:
    """The velocity of a slow viscous flow, from forces: `(I / r + d d^T / r^3) / (8 pi viscosity)`."""

    viscosity: float = 1.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "viscosity", _arguments.number("viscosity", self.viscosity))
        _core.check_kernel(self._native())

    def _native(self) -> _core.Stokes:
        return _core.Stokes(self.viscosity)


@dataclass(frozen=True)
class Kelvin:
    """An elastic solid's displacement, from forces: `((3 - 4 nu) I / r + d d^T / r^3) / (16 pi mu (1 - nu))`.

    Attributes:
        shear_modulus: `mu`, which is Young's modulus over `2 (1 + nu)`.
        poisson_ratio: `nu`, above -1 and at most 0.5.
    """

    shear_modulus: float
    poisson_ratio: float

    def __post_init__(self) -> None:
        object.__setattr__(self, "shear_modulus", _arguments.number("shear_modulus", self.shear_modulus))
        object.__setattr__(self, "poisson_ratio", _arguments.number("poisson_ratio", self.poisson_ratio))
        _core.check_kernel(self._native())

    def _native(self) -> _core.Kelvin:
        return _core.Kelvin(self.shear_modulus, self.poisson_ratio)


@dataclass(frozen=True)
class Maxwell:
    """`(I + grad grad / k^2) exp(i k r) / (4 pi r)`, for the time factor `exp(-i w t)`.

    Attributes:
        k: The wavenumber, as for `Helmholtz` but not 0.
    """

    k: complex

    def __post_init__(self) -> None:
        object.__setattr__(self, "k", _arguments.real_or_complex("k", self.k))
        _core.check_kernel(self._native())

    def _native(self) -> _core.Maxwell:
        return _core.Maxwell(self.k)


Kernel: TypeAlias = Laplace | Helmholtz | Yukawa | Gravity | Stokes | Kelvin | Maxwell
VectorKernel: TypeAlias = Stokes | Kelvin | Maxwell


def native_kernel(name: str, kernel: object) -> "_core._Kernel":
    if not isinstance(kernel, Kernel):
        raise _arguments.wrong_type(name, "a kernel such as Laplace()", kernel)
    return kernel._native()

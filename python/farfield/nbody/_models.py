"""Initial conditions, of equal masses, with the centre of mass at rest at the origin."""

from farfield import _core
from farfield._arguments import count as whole_number
from farfield._arguments import number
from farfield._files import Particles, particles_from


def plummer(count: int, *, mass: float = 1, radius: float = 1, G: float = 1, seed: int = 1) -> Particles:
    """A Plummer sphere in equilibrium, of this scale radius, without the outer thousandth of its mass."""
    return particles_from(_core.plummer(_cluster(count, mass, radius, G, seed)))


def cold_collapse(
    count: int, *, virial_ratio: float = 0, mass: float = 1, radius: float = 1, G: float = 1, seed: int = 1
) -> Particles:
    """An even ball, whose random motion has `virial_ratio` of the kinetic energy that would hold it up."""
    return particles_from(
        _core.cold_collapse(_cluster(count, mass, radius, G, seed), number("virial_ratio", virial_ratio))
    )


def collision(
    count: int,
    *,
    separation: float = 20,
    pericentre: float = 2,
    mass_ratio: float = 1,
    mass: float = 1,
    radius: float = 1,
    G: float = 1,
    seed: int = 1,
) -> Particles:
    """Two Plummer spheres of one density on a parabola in the x-y plane. They share `count` and `mass`.

    Args:
        separation: At the start, in radii of the first cluster.
        pericentre: How near two points of their masses would pass, likewise.
        mass_ratio: The second's over the first's, whose bodies come first.
    """
    encounter = (
        number("separation", separation),
        number("pericentre", pericentre),
        number("mass_ratio", mass_ratio),
    )
    return particles_from(_core.collision(_cluster(count, mass, radius, G, seed), *encounter))


def _cluster(count: int, mass: float, radius: float, constant: float, seed: int) -> _core.Cluster:
    sizes = number("mass", mass), number("radius", radius), number("G", constant)
    return _core.Cluster(whole_number("count", count), *sizes, whole_number("seed", seed, 0))

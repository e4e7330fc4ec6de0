"""Meshes of simple bodies, each with about `elements` triangles.

A `grading` of 1 spaces the triangles evenly. With `g` above 1, the `i`-th line from an edge lies at a
distance that grows as `i**g`; 2 or 3 suits a conductor's edges.

>>> sphere(radius=2, elements=500)
Mesh(500 triangles, 252 vertices, closed)
"""

from numpy.typing import ArrayLike

from farfield import _core
from farfield._arguments import count, number
from farfield._mesh import Mesh, coordinates

__all__ = ["box", "dome", "plate", "sphere"]


def sphere(radius: float = 1, elements: int = 2000, centre: ArrayLike = (0, 0, 0)) -> Mesh:
    """A divided icosahedron with its vertices on the sphere: `20 n**2` triangles, the nearest such count."""
    return Mesh._around(
        _core.sphere(number("radius", radius), _count(elements), coordinates("centre", centre))
    )


def box(
    size: ArrayLike = 1,
    elements: int = 2000,
    centre: ArrayLike = (0, 0, 0),
    grading: float = 1,
    faces: bool = False,
) -> Mesh:
    """`size` is one length or three.

    With `faces` it has the groups left and right (along x), front and back (y), and bottom and top.
    """
    sides = coordinates("size", size, or_one=True)
    return Mesh._around(
        _core.box(
            sides, _count(elements), coordinates("centre", centre), number("grading", grading), bool(faces)
        )
    )


def plate(
    size: ArrayLike = 1, elements: int = 2000, centre: ArrayLike = (0, 0, 0), grading: float = 1
) -> Mesh:
    """An open rectangle whose normal is +z. `size` is one length, or those along x and y."""
    sides = coordinates("size", size, 2, or_one=True)
    return Mesh._around(
        _core.plate(sides, _count(elements), coordinates("centre", centre), number("grading", grading))
    )


def dome(
    radius: float = 1, thickness: float | None = None, elements: int = 2000, centre: ArrayLike = (0, 0, 0)
) -> Mesh:
    """A hemispherical shell with the groups outer, base and inner. By default a tenth of its radius thick."""
    radius = number("radius", radius)
    wall = radius / 10 if thickness is None else number("thickness", thickness)
    return Mesh._around(_core.dome(radius, wall, _count(elements), coordinates("centre", centre)))


def _count(elements: object) -> int:
    return count(
        "elements", int(elements) if isinstance(elements, float) and elements.is_integer() else elements
    )

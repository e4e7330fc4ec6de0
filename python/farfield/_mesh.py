"""Surfaces of flat triangles, checked and repaired when they are made."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from farfield import _arguments, _core
from farfield._arrays import host_positions, on_host

_LARGEST_INDEX = np.iinfo(np.int32).max


class Piece(NamedTuple):
    """A closed surface, or open sheets that hang together by their edges.

    Attributes:
        cavity: It is closed, and inside an odd number of closed pieces.
        enclosing: The innermost closed piece around it, or -1.
        assembly: The first of the pieces that it is joined to through shared vertices, or itself.
        orientable: False for a Moebius strip.
        volume: What it encloses, whatever lies inside; 0 if it is open.
    """

    closed: bool
    cavity: bool
    enclosing: int
    assembly: int
    orientable: bool
    triangles: int
    area: float
    volume: float
    lower: tuple[float, float, float]
    upper: tuple[float, float, float]


class Mesh:
    """An immutable surface whose normals point out of the body. Its arrays are read-only views.

    Equal vertices are merged, and unused ones dropped, as are triangles that repeat or have no area. The rest
    keep their order. `report()` says what changed.

    Args:
        vertices: Shape `(v, 3)`.
        triangles: Shape `(n, 3)`: indices of vertices, from 0.
        groups: For each name, the indices of triangles, or a boolean for each triangle.

    >>> corners = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]
    >>> Mesh(corners, [[0, 1, 2], [0, 1, 3], [0, 2, 3], [1, 2, 3]], groups={"base": [0]})
    Mesh(4 triangles, 4 vertices, closed, groups=['base'])
    """

    def __init__(
        self, vertices: ArrayLike, triangles: ArrayLike, groups: Mapping[str, ArrayLike] | None = None
    ) -> None:
        points = host_positions("vertices", vertices)
        corners = _indices("triangles", triangles)
        if corners.size and corners.shape[1:] != (3,):
            raise ValueError(f"triangles has shape {corners.shape}, but must be (n, 3)")
        self._core = _core.Mesh(points, corners.reshape(-1, 3), _groups(groups, corners.size // 3))

    @classmethod
    def _around(cls, core: _core.Mesh) -> "Mesh":
        mesh = cls.__new__(cls)
        mesh._core = core
        return mesh

    @property
    def vertices(self) -> NDArray[np.float64]:
        return self._core.vertices()

    @property
    def triangles(self) -> NDArray[np.int32]:
        """Anticlockwise, as seen from where the normal points."""
        return self._core.triangles()

    @property
    def centroids(self) -> NDArray[np.float64]:
        return self._core.centroids()

    @property
    def normals(self) -> NDArray[np.float64]:
        return self._core.normals()

    @property
    def areas(self) -> NDArray[np.float64]:
        return self._core.areas()

    @property
    def origins(self) -> NDArray[np.int32]:
        """For each triangle, its index among those given, before the repair."""
        return self._core.origins()

    @property
    def piece_of(self) -> NDArray[np.int32]:
        """For each triangle, its index into `pieces`."""
        return self._core.piece_of()

    @cached_property
    def pieces(self) -> tuple[Piece, ...]:
        return tuple(Piece(*values) for values in self._core.pieces())

    @property
    def groups(self) -> dict[str, NDArray[np.int32]]:
        """The ascending indices of each group's triangles. `grouped` gives a mesh with other groups."""
        return dict(self._groups)

    @cached_property
    def _groups(self) -> list[tuple[str, NDArray[np.int32]]]:
        return self._core.groups()

    def report(self) -> dict[str, Any]:
        """Whether it is closed, its components, size and quality, and under "repairs" what was changed."""
        return self._core.report() | {"opening": self._core.opening() or None}

    def moved(self, offset: ArrayLike) -> "Mesh":
        return self._around(self._core.moved(coordinates("offset", offset)))

    def scaled(self, factor: ArrayLike) -> "Mesh":
        """About the origin, by one positive factor or by one for each axis."""
        return self._around(self._core.stretched(coordinates("factor", factor, or_one=True)))

    def rotated(self, axis: ArrayLike, radians: float) -> "Mesh":
        """About an axis through the origin, by the right-hand rule."""
        return self._around(
            self._core.rotated(coordinates("axis", axis), _arguments.number("radians", radians))
        )

    def grouped(self, groups: Mapping[str, ArrayLike]) -> "Mesh":
        """With these groups in place of its own."""
        return self._around(self._core.grouped(_groups(groups, len(self))))

    def named(self, name: str) -> "Mesh":
        """With one group of all its triangles, in place of its groups."""
        return self.grouped({checked_name(name): np.arange(len(self))})

    def __len__(self) -> int:
        return self._core.size()

    def __reduce__(self) -> tuple[Any, ...]:
        return Mesh, (self.vertices, self.triangles, self.groups)

    def __repr__(self) -> str:
        state = "open" if self._core.opening() else "closed"
        groups = f", groups={list(self.groups)}" if self.groups else ""
        return f"Mesh({len(self)} triangles, {len(self.vertices)} vertices, {state}{groups})"


def join(meshes: Iterable[Mesh]) -> Mesh:
    """The meshes as one, in their order, repaired anew. Groups of one name are united."""
    if not isinstance(meshes, Iterable):
        raise _arguments.wrong_type("meshes", "a list of meshes", meshes)
    return Mesh._around(_core.join([core_of(f"meshes[{i}]", mesh) for i, mesh in enumerate(meshes)]))


def core_of(name: str, mesh: object) -> _core.Mesh:
    if not isinstance(mesh, Mesh):
        raise _arguments.wrong_type(name, "a Mesh", mesh)
    return mesh._core


def checked_name(name: object) -> str:
    if not isinstance(name, str):
        raise _arguments.wrong_type("a name", "a string", name)
    return name.encode(errors="backslashreplace").decode()


def coordinates(name: str, value: ArrayLike, count: int = 3, *, or_one: bool = False) -> list[float]:
    array = on_host(name, value)
    if array.dtype.kind == "c":
        raise TypeError(f"{name} is complex, but must be real")
    if array.shape != (count,) and not (or_one and array.shape == ()):
        raise ValueError(f"{name} has shape {array.shape}, but must be {'1 or ' * or_one}{count} numbers")
    return [float(x) for x in np.broadcast_to(array, count)]


def _indices(name: str, value: ArrayLike) -> NDArray[np.int32]:
    """Whole numbers of any type, since `numpy.loadtxt` gives floats."""
    array = on_host(name, value)
    if array.dtype.kind == "c":
        raise TypeError(f"{name} is complex, but must hold indices")
    valid = (array >= 0) & (array <= _LARGEST_INDEX)
    if array.dtype.kind == "f":
        valid &= array == np.floor(array)
    if not valid.all():
        where = np.argwhere(~valid)[0].tolist()
        raise ValueError(f"{name}{where} is {array[tuple(where)]}, which is not an index")
    return np.asarray(array, np.int32, order="C")


def _groups(groups: Mapping[str, ArrayLike] | None, triangles: int) -> list[tuple[str, NDArray[np.int32]]]:
    if not isinstance(groups, Mapping | None):
        raise _arguments.wrong_type("groups", "a dict of triangles' indices", groups)
    named = []
    for name, value in (groups or {}).items():
        label = f"groups[{name!r}]"
        members = np.asarray(sorted(value) if isinstance(value, set) else value)
        if members.dtype == bool:
            if members.shape != (triangles,):
                raise ValueError(f"{label} is a mask of shape {members.shape}, but must be ({triangles},)")
            members = np.flatnonzero(members)
        named.append((checked_name(name), _indices(label, members).reshape(-1)))
    return named

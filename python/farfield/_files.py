"""Particles and meshes from a file, and results to one."""

import os
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from farfield import _arguments, _core
from farfield._arrays import describe, host_positions, on_host
from farfield._field import Field
from farfield._mesh import Mesh, checked_name, core_of


@dataclass(eq=False, repr=False)
class Particles:
    """Finite numbers in the file's order and units, in double precision; None where the file has none.

    Attributes:
        positions: Shape `(n, 3)`.
        charges: Or masses; shape `(n,)`.
        velocities: Shape `(n, 3)`.
        softening: Shape `(n,)`.
        single: The file held single-precision numbers, which these equal exactly.
        format: "table", "npy", "pqr" or "tipsy".
        columns: How the columns were understood, such as "id (ignored), x, y, z, mass".
        potential: Shape `(n,)`. It is written, but never read.
        time: A Tipsy file's, and otherwise 0.
        families: Tipsy's counts of gas, dark and star particles, in that order. All 0 stands for all dark.
    """

    positions: NDArray[np.float64]
    charges: NDArray[np.float64] | None = None
    velocities: NDArray[np.float64] | None = None
    softening: NDArray[np.float64] | None = None
    single: bool = False
    format: str = ""
    columns: str = ""
    potential: NDArray[np.float64] | None = None
    time: float = 0.0
    families: tuple[int, ...] = (0, 0, 0)

    def __len__(self) -> int:
        return len(self.positions)

    def __repr__(self) -> str:
        arrays = describe(
            positions=self.positions,
            charges=self.charges,
            velocities=self.velocities,
            softening=self.softening,
        )
        return f"Particles({arrays}, format={self.format!r})"


def read_particles(path: str | os.PathLike[str], *, threads: int | None = None) -> Particles:
    """Reads a CSV or whitespace table, or an NPY, PQR or Tipsy file.

    A file that is missing, damaged or ambiguous raises `ValueError`, naming the file and the line.

    >>> np.savetxt("ions.csv", [[0, 0, 0, 1], [0.282, 0, 0, -1]], delimiter=",", header="x,y,z,q")
    >>> read_particles("ions.csv")
    Particles(positions=float64[2, 3], charges=float64[2], format='table')
    """
    return particles_from(_core.read_particles(checked_path(path), _arguments.thread_count(threads)))


def particles_from(parts: "_core._Particles") -> Particles:
    positions, charges, velocities, softening, single, format, columns, potential, time, families = parts
    return Particles(
        positions.reshape(-1, 3),
        charges if len(charges) == len(positions) // 3 else None,
        velocities.reshape(-1, 3) if len(velocities) else None,
        softening if len(softening) else None,
        single,
        format,
        columns.decode(errors="backslashreplace"),
        potential if len(potential) else None,
        time,
        tuple(families),
    )


def write_particles(path: str | os.PathLike[str], particles: Particles) -> None:
    """Writes `.tipsy`, `.npy` or `.vtu`. The file appears whole or not at all.

    >>> write_particles("pair.npy", Particles(np.array([[0, 0, 0], [1, 0, 0]]), charges=np.array([1, 2])))
    >>> np.load("pair.npy")["mass"]
    array([1., 2.])
    """
    if not isinstance(particles, Particles):
        raise _arguments.wrong_type("particles", "Particles", particles)
    arrays = [host_positions("particles.positions", particles.positions)]
    rows = len(arrays[0])
    for name, shape in (
        ("charges", (rows,)),
        ("velocities", (rows, 3)),
        ("softening", (rows,)),
        ("potential", (rows,)),
    ):
        value = getattr(particles, name)
        array = np.empty(0) if value is None else on_host(f"particles.{name}", value)
        if value is not None and (array.shape != shape or array.dtype.kind == "c"):
            raise ValueError(
                f"particles.{name} is {array.dtype}{list(array.shape)}, but must be real with shape {shape}"
            )
        arrays.append(np.ascontiguousarray(array, float))
    families = [_arguments.count("particles.families", count, 0) for count in particles.families]
    if len(families) != 3:
        raise ValueError("particles.families must have three counts: gas, dark and star")
    _core.write_particles(
        checked_path(path), arrays, _arguments.number("particles.time", particles.time), families
    )


def write_results(path: str | os.PathLike[str], field: Field, *, threads: int | None = None) -> None:
    """Writes one set's field on the host as `.csv` or `.npy`: a row for each target, `potential,gx,gy,gz`.

    The file appears whole or not at all.

    >>> import farfield as ff
    >>> write_results("field.csv", ff.evaluate(ff.Laplace(), [[0, 0, 0], [1, 0, 0]], [1, -1]))
    """
    if not isinstance(field, Field):
        raise _arguments.wrong_type("field", "a Field", field)
    given = {"potential": on_host("field.potential", field.potential)}
    shape = given["potential"].shape
    if len(shape) != 1:
        raise ValueError(f"field.potential has shape {shape}, but a file holds one set, (t,)")
    for name, expected in (("gradient", (*shape, 3)), ("hessian", (*shape, 3, 3))):
        if (value := getattr(field, name)) is not None:
            given[name] = on_host(f"field.{name}", value)
            if given[name].shape != expected:
                raise ValueError(f"field.{name} has shape {given[name].shape}, but must be {expected}")
    dtype = np.result_type(*(array if array.dtype.kind in "fc" else float for array in given.values()))
    arrays = tuple(
        np.ascontiguousarray(given[name], dtype) if name in given else None
        for name in ("potential", "gradient", "hessian")
    )
    _core.write_results(checked_path(path), arrays, _arguments.thread_count(threads))


def read_mesh(path: str | os.PathLike[str], scale: float = 1) -> Mesh:
    """Reads Gmsh, STL, OBJ, PLY, OFF, legacy VTK or MSMS, and multiplies the coordinates by `scale`.

    A file that is missing or damaged raises `ValueError`, naming the file and the line.
    """
    return Mesh._around(_core.read_mesh(checked_path(path), _arguments.number("scale", scale)))


def write_vtu(path: str | os.PathLike[str], mesh: Mesh, data: Mapping[str, ArrayLike] | None = None) -> None:
    """Writes a mesh, its groups, and arrays with a row for each triangle, for ParaView.

    A complex array becomes three, whose names end in `_re`, `_im` and `_abs`. The file appears whole or not
    at all.
    """
    core = core_of("mesh", mesh)
    if not isinstance(data, Mapping | None):
        raise _arguments.wrong_type("data", "a dict of arrays", data)
    arrays = {}
    for name, value in (data or {}).items():
        array = on_host(f"data[{name!r}]", value)
        if array.shape[:1] != (len(mesh),):
            raise ValueError(f"data[{name!r}] has shape {array.shape}, but there are {len(mesh)} triangles")
        arrays[checked_name(name)] = np.ascontiguousarray(array, None if array.dtype.kind in "fc" else float)
    _core.write_vtu(checked_path(path), core, arrays)


def checked_path(path: str | os.PathLike[str]) -> bytes:
    if not isinstance(path, (str, bytes, os.PathLike)):
        raise _arguments.wrong_type("path", "a file name", path)
    name = os.fsencode(path)
    if b"\0" in name:
        raise ValueError("path holds a null character")
    return name

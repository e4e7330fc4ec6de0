"""Sums of long-range interactions by the fast multipole method, on a GPU or the CPU.

>>> import farfield as ff
>>> field = ff.evaluate(ff.Laplace(), [[0, 0, 0], [1, 0, 0], [10, 0, 0]], [1, 1, 1], gradient=True)
>>> field
Field(potential=float64[3], gradient=float64[3, 3])
"""

from farfield import _core, bem, fmm3d, nbody, shapes
from farfield._devices import Device, describe_devices, devices, instruction_sets, why_no_gpu
from farfield._field import Field
from farfield._files import Particles, read_mesh, read_particles, write_particles, write_results, write_vtu
from farfield._kernels import Gravity, Helmholtz, Kelvin, Kernel, Laplace, Maxwell, Stokes, Yukawa
from farfield._mesh import Mesh, Piece, join
from farfield._plan import Plan, evaluate

__version__ = _core.version()

__all__ = [
    "Device",
    "Field",
    "Gravity",
    "Helmholtz",
    "Kelvin",
    "Kernel",
    "Laplace",
    "Maxwell",
    "Mesh",
    "Particles",
    "Piece",
    "Plan",
    "Stokes",
    "Yukawa",
    "bem",
    "describe_devices",
    "devices",
    "evaluate",
    "fmm3d",
    "instruction_sets",
    "join",
    "nbody",
    "read_mesh",
    "read_particles",
    "shapes",
    "why_no_gpu",
    "write_particles",
    "write_results",
    "write_vtu",
]

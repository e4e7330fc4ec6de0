"""Boundary elements: layer potentials as matrices, boundary value problems, and capacitance matrices.

>>> import farfield as ff
>>> solution = ff.bem.solve(ff.Laplace(), ff.shapes.sphere(elements=500), ff.bem.Dirichlet(1.0))
>>> solution.at([[2, 0, 0], [0, 0, 0]]).round(2)
array([0.5, nan])
"""

from farfield.bem._capacitance import Capacitance, capacitance
from farfield.bem._conditions import (
    Dirichlet,
    Incident,
    Neumann,
    PlaneWave,
    PointSource,
    Robin,
    UniformField,
)
from farfield.bem._layers import (
    adjoint_double_layer,
    double_layer,
    double_layer_potential,
    hypersingular,
    single_layer,
    single_layer_potential,
)
from farfield.bem._operator import Operator
from farfield.bem._options import Progress
from farfield.bem._solution import Solution
from farfield.bem._solve import solve

__all__ = [
    "Capacitance",
    "Dirichlet",
    "Incident",
    "Neumann",
    "Operator",
    "PlaneWave",
    "PointSource",
    "Progress",
    "Robin",
    "Solution",
    "UniformField",
    "adjoint_double_layer",
    "capacitance",
    "double_layer",
    "double_layer_potential",
    "hypersingular",
    "single_layer",
    "single_layer_potential",
    "solve",
]

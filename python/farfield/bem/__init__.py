"""Boundary elements: layer potentials as matrices, boundary value problems, and capacitance matrices.

>>> import farfield as ff
>>> solution = ff.bem.solve(ff.Laplace(), ff.shapes.sphere(elements=500), ff.bem.Dirichlet(1.0))
>>> solution.at([[2, 0, 0], [0, 0, 0]]).round(2)
array([0.5, nan])
"""

from farfield.bem._capacitance import Capacitance, capacitance
from farfield.bem._conditions import (
    Conductor,
    Dirichlet,
    Incident,
    Neumann,
    PlaneWave,
    PointSource,
    Pressure,
    Robin,
    UniformField,
)
from farfield.bem._layers import (
    adjoint_double_layer,
    current_edges,
    double_layer,
    hypersingular,
    mass_matrix,
    single_layer,
)
from farfield.bem._operator import Operator
from farfield.bem._options import Progress
from farfield.bem._potentials import (
    double_layer_far_field,
    double_layer_potential,
    single_layer_far_field,
    single_layer_potential,
)
from farfield.bem._solution import Solution, von_mises
from farfield.bem._solve import monostatic, solve

__all__ = [
    "Capacitance",
    "Conductor",
    "Dirichlet",
    "Incident",
    "Neumann",
    "Operator",
    "PlaneWave",
    "PointSource",
    "Pressure",
    "Progress",
    "Robin",
    "Solution",
    "UniformField",
    "adjoint_double_layer",
    "capacitance",
    "current_edges",
    "double_layer",
    "double_layer_far_field",
    "double_layer_potential",
    "hypersingular",
    "mass_matrix",
    "monostatic",
    "single_layer",
    "single_layer_far_field",
    "single_layer_potential",
    "solve",
    "von_mises",
]

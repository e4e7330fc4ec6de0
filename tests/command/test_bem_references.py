"""Boundary elements against other programs' answers and exact solutions, on their meshes."""

import sys
from pathlib import Path

import farfield as ff
import numpy as np
import pytest
import scipy.io

sys.path.append(str(Path(__file__).resolve().parents[2] / "bench"))
from bem import crossing_bus


def error(found, right):
    return np.linalg.norm(found - right) / np.linalg.norm(right)


def arrays_in(path):
    with np.load(path) as arrays:
        return dict(arrays)


def test_the_crossing_bus_has_fastcaps_row():
    matrix = ff.bem.capacitance(crossing_bus(), tolerance=1e-3).matrix * 1e12
    published = [404.6, -137.0, -12.04, -7.910, -48.42, -40.09, -40.09, -48.42]
    assert matrix[0] == pytest.approx(published, rel=0.02)
    assert error(matrix.T, matrix) < 1e-3


@pytest.mark.parametrize("body", ["rigid", "soft"])
def test_the_spheres_of_numcalc_have_their_exact_pressure(reference_data, body):
    folder = reference_data / "numcalc_sphere_analytic"
    nodes, elements = (np.loadtxt(folder / name, skiprows=1) for name in ("Nodes.txt", "Elements.txt"))
    mesh = ff.Mesh(nodes[:, 1:], elements[:, 1:4].astype(int))
    condition = ff.bem.Neumann(0) if body == "rigid" else ff.bem.Dirichlet(0)
    incident = [ff.bem.PlaneWave([0, -1, 0]), ff.bem.PointSource([0.2, 0, 0])]
    solutions = ff.bem.solve(
        ff.Helmholtz(2 * np.pi * 4000 / 343), mesh, condition, incident=incident, tolerance=1e-3
    )
    for solution, name in zip(solutions, ["plane", "point"], strict=True):
        exact = scipy.io.loadmat(folder / f"ref_{body}_{name}.mat")
        right, field = exact["p_total"].ravel(), solution.at(exact["XYZ"])
        if name == "point":
            field = field.conj() * 29754.652j
        usable = np.isfinite(right) & (np.linalg.norm(exact["XYZ"] - [0.2, 0, 0], axis=1) > 1e-3)
        assert error(field[usable], right[usable]) < 0.01


def test_the_mixed_cube_of_bempp_has_its_galerkin_solution(reference_data):
    mesh = ff.read_mesh(reference_data / "bempp_cube_mixed/cube_grid.msh")
    right = arrays_in(reference_data / "bempp_cube_mixed/mixed_dirichlet_neumann_sol.npz")
    conditions = {"1": ff.bem.Dirichlet(1), "3": ff.bem.Dirichlet(1), "*": ff.bem.Neumann(1)}
    solution = ff.bem.solve(ff.Laplace(), mesh, conditions, side="interior")
    assert error(solution.value, right["dirichlet_vals"][0]) < 0.01
    # The flux is singular along the edges, and its Neumann data are not quite 1.
    assert error(solution.flux, right["neumann_vals"][0]) < 0.11


def test_a_single_layer_potential_is_bempps(reference_data):
    right = arrays_in(reference_data / "bempp_sphere/laplace_single_layer_potential_p0.npz")
    mesh = ff.read_mesh(reference_data / "bempp_sphere/sphere.msh")
    assert (
        error(
            ff.bem.single_layer_potential(ff.Laplace(), mesh, right["vec"], right["points"].T),
            right["result"][0],
        )
        < 1e-3
    )


def test_sound_round_a_scanned_head_is_reciprocal(reference_data):
    head = ff.read_mesh(reference_data / "head_scan/example_head_max_f_16_kHz.ply", scale=1e-3)
    places = [[0, 0.15, 0], [0.2, -0.25, 0.1]]
    sources = [ff.bem.PointSource(place) for place in places]
    first, second = ff.bem.solve(
        ff.Helmholtz(2 * np.pi * 2000 / 343), head, ff.bem.Neumann(0), incident=sources, tolerance=1e-2
    )
    assert first.at(places)[1] == pytest.approx(second.at(places)[0], rel=0.005)

"""Galerkin's operators and the vector problems against other programs' answers, on their meshes."""

import sys
from pathlib import Path

import farfield as ff
import numpy as np
import pytest
import scipy.io
from conftest import relative_error
from farfield import bem

sys.path.append(str(Path(__file__).resolve().parents[2] / "bench"))
from vector_bem import POLARIZATIONS, RADAR, aircraft, aircraft_table

KERNELS = {
    "laplace": ff.Laplace(),
    "helmholtz": ff.Helmholtz(2.5),
    "helmholtz_complex": ff.Helmholtz(2.5 + 1j),
    "modified_helmholtz": ff.Yukawa(2.5),
}
LAYERS = {
    "single_layer": bem.single_layer,
    "double_layer": bem.double_layer,
    "adj_double_layer": bem.adjoint_double_layer,
    "hypersingular": bem.hypersingular,
}
# Bempp's own quadrature is good to about this.
BEMPP = 1e-3


@pytest.fixture(scope="module")
def folder(reference_data):
    return reference_data / "bempp_sphere"


@pytest.fixture(scope="module")
def ball(folder):
    return ff.read_mesh(folder / "sphere.msh")


def stored(path):
    with np.load(path) as arrays:
        return arrays["vec"], arrays["points"].T, arrays["result"].T.squeeze()


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("layer", LAYERS)
def test_the_scalar_matrices_are_bempps(folder, ball, kernel, layer):
    files = list(folder.glob(f"{kernel}_{layer}_boundary*.npy"))
    assert files
    for file in files:
        space = "p0" if "p0" in file.name else "p1"
        matrix = LAYERS[layer](KERNELS[kernel], ball, scheme="galerkin", trial=space, test=space)
        x = np.cos(np.arange(matrix.shape[1]))
        assert relative_error(matrix.to_dense(), np.load(file)) < BEMPP
        assert relative_error(matrix @ x, np.load(file) @ x) < BEMPP


@pytest.mark.parametrize(("trial", "test"), [("p0", "p1"), ("p1", "p0"), ("p1", "p1")])
def test_the_mass_matrices_are_bempps(folder, ball, trial, test):
    found = bem.mass_matrix(ball, trial=trial, test=test).to_dense()
    assert relative_error(found, np.load(folder / f"sparse_identity_{test}_{trial}.npy")) < 1e-12


def test_the_scalar_potentials_and_far_fields_are_bempps(folder, ball):
    files = [file for file in folder.glob("*.npz") if "maxwell" not in file.name]
    assert len(files) == 11
    for file in files:
        kernel, layer, *rest = file.stem.split("_")
        field = getattr(bem, f"{layer}_layer_{'far_field' if 'far' in rest else 'potential'}")
        density, points, right = stored(file)
        chosen = KERNELS[kernel + ("_complex" if "complex" in rest else "")]
        assert relative_error(field(chosen, ball, density, points, trial=rest[-1]), right) < BEMPP, file.name


def in_bempps_order(mesh):
    """It numbers the edges as its triangles meet them. Each current leaves the earlier triangle."""
    ours = {(low, high): index for index, (low, high, _, _) in enumerate(bem.current_edges(mesh))}
    sides = np.sort(mesh.triangles[:, [[0, 1], [2, 0], [1, 2]]]).reshape(-1, 2)
    return list(dict.fromkeys(ours[tuple(side)] for side in sides))


@pytest.mark.parametrize(("suffix", "k"), [("", 2.5), ("_complex", 2.5 + 1j)])
def test_maxwells_matrices_and_fields_are_bempps(folder, ball, suffix, k):
    order, kernel = in_bempps_order(ball), ff.Maxwell(k)
    for name, layer, factor in (("electric", "single", 1j * k), ("magnetic", "double", 1)):
        matrix = getattr(bem, f"{layer}_layer")(kernel, ball).to_dense()[np.ix_(order, order)]
        assert (
            relative_error(-factor * matrix, np.load(folder / f"maxwell_{name}_field{suffix}_boundary.npy"))
            < BEMPP
        )
        for kind, file in (("potential", "field_potential"), ("far_field", "far_field")):
            theirs, points, right = stored(folder / f"maxwell_{name}_{file}{suffix}.npz")
            field = getattr(bem, f"{layer}_layer_{kind}")(kernel, ball, theirs[np.argsort(order)], points)
            assert relative_error(factor * field, right) < BEMPP, (name, kind)
    rotated = bem.mass_matrix(ball, trial="rwg", test="n x rwg").to_dense()[np.ix_(order, order)]
    assert relative_error(rotated, np.load(folder / "sparse_identity_snc_rwg.npy")) < 1e-12


def test_the_mixed_cube_is_bempps(reference_data):
    mesh = ff.read_mesh(reference_data / "bempp_cube_mixed/cube_grid.msh")
    with np.load(reference_data / "bempp_cube_mixed/mixed_dirichlet_neumann_sol.npz") as arrays:
        value, flux = arrays["dirichlet_vals"][0], arrays["neumann_vals"][0]
    # It projects the Neumann data on a smaller space, which leaves 0.43 to 1.41. So we take those too.
    conditions = {name: bem.Neumann(flux[triangles]) for name, triangles in mesh.groups.items()}
    conditions |= {"1": bem.Dirichlet(1), "3": bem.Dirichlet(1)}
    solution = bem.solve(ff.Laplace(), mesh, conditions, side="interior", scheme="galerkin")
    assert relative_error(solution.value, value) < 1e-4
    # Its iteration stops at a residual of 1e-5, which the single layer's inverse magnifies.
    assert relative_error(solution.flux, flux) < 5e-3


@pytest.mark.parametrize(
    ("name", "corners", "slip"),
    [
        ("simple", [[0, 0, 0], [1, 0, 0], [0, 1, 0]], [0, 1, 0]),
        ("complex", [[0, 0.1, 0.1], [1, -0.2, -0.2], [1, 1, 0.3]], [0.94376413, 1.11009892, 1.94344788]),
    ],
)
def test_a_slipping_triangle_has_the_dislocations_displacements(reference_data, name, corners, slip):
    arrays = scipy.io.loadmat(reference_data / f"elastic_dislocation/result_{name}.mat")
    right = np.column_stack([arrays[key].ravel() for key in ("UEf", "UNf", "UVf")])
    z, x, y = np.meshgrid(*[np.linspace(-3, 3, 11)] * 3, indexing="ij")
    points = np.column_stack([x.ravel(), y.ravel(), z.ravel()])
    found = bem.double_layer_potential(
        ff.Kelvin(1, 0.25), ff.Mesh(corners, [[0, 1, 2]]), [slip], points, tolerance=1e-7
    )
    # On the triangle itself the displacement jumps, or is infinite.
    apart = (
        (name == "complex") | (z.ravel() != 0) | (points[:, :2].min(axis=1) < 0) | (points.sum(axis=1) > 1)
    )
    assert min(relative_error(sign * found[apart], right[apart]) for sign in (1, -1)) < 1e-6


def test_the_aircraft_has_its_reference_cross_sections(reference_data):
    folder = reference_data / "aircraft_rcs"
    tables = [
        aircraft_table(folder, "ref", name)[:, index]
        for name, index in zip(POLARIZATIONS, (40, 180), strict=True)
    ]
    waves = [
        bem.PlaneWave.from_radar(np.pi / 2, np.radians(table[0]), name)
        for table, name in zip(tables, POLARIZATIONS, strict=True)
    ]
    found = 10 * np.log10(bem.monostatic(RADAR, aircraft(folder), waves, tolerance=3e-2))
    assert found == pytest.approx([table[1] for table in tables], abs=0.5)

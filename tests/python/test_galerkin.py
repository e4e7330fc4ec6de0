"""Galerkin's scheme: identities that hold exactly, the theory's rates, and hard meshes."""

import farfield as ff
import numpy as np
import pytest
from farfield import bem

LAPLACE = ff.Laplace()
SOURCE = np.array([0.2, 0.1, -0.15])
TETRAHEDRON = ff.Mesh(
    [[0, 0, 0], [1, 0.1, 0], [0.2, 1, 0], [0.3, 0.2, 0.4]], [[0, 1, 2], [0, 1, 3], [1, 2, 3], [0, 2, 3]]
)


def error(found, right):
    return np.linalg.norm(found - right) / np.linalg.norm(right)


def weak(layer, kernel, mesh, test="p1", trial="p1", **options):
    return layer(kernel, mesh, scheme="galerkin", test=test, trial=trial, **options)


def radiated(k, points, normals=None):
    """The field of a source within the unit sphere, or its flux."""
    r = np.linalg.norm(points - SOURCE, axis=1)
    value = np.exp(1j * k * r) / r if k else 1 / r
    return (
        value
        if normals is None
        else value * ((1j * k if k else 0) - 1 / r) * ((points - SOURCE) * normals).sum(1) / r
    )


def quartered(mesh):
    """With each triangle cut in four, and the matrix that carries a linear function over."""
    halves = [
        [[0, 0], [0, 1], [0, 2]],
        [[1, 1], [1, 2], [0, 1]],
        [[2, 2], [0, 2], [1, 2]],
        [[0, 1], [1, 2], [0, 2]],
    ]
    ends, triangles = np.unique(
        np.sort(mesh.triangles[:, halves]).reshape(-1, 2), axis=0, return_inverse=True
    )
    carry = np.eye(len(mesh.vertices))[ends].mean(axis=1)
    return ff.Mesh(carry @ mesh.vertices, triangles.reshape(-1, 3)), carry


@pytest.mark.parametrize(
    ("kernel", "layer"),
    [
        *((ff.Helmholtz(3 + 1j), layer) for layer in (bem.single_layer, bem.double_layer, bem.hypersingular)),
        (ff.Yukawa(12), bem.adjoint_double_layer),
        *(
            (ff.Kelvin(2, 0.3), layer)
            for layer in (bem.single_layer, bem.double_layer, bem.adjoint_double_layer)
        ),
    ],
)
def test_cutting_the_triangles_changes_no_integral(kernel, layer):
    fine, carry = quartered(TETRAHEDRON)
    carry = np.kron(carry, np.eye(3)) if isinstance(kernel, ff.Kelvin) else carry
    whole, parts = (weak(layer, kernel, mesh, tolerance=1e-7).to_dense() for mesh in (TETRAHEDRON, fine))
    assert error(carry.T @ parts @ carry, whole) < 1e-7


@pytest.mark.parametrize("k", [0, 2])
def test_calderons_identities_hold_ever_better(k):
    misses = []
    for elements in (80, 320):
        mesh = ff.shapes.sphere(elements=elements).scaled([1, 0.8, 0.6])
        mass = bem.mass_matrix(mesh, trial="p1", test="p1").to_dense()
        V, K, T, W = (
            np.linalg.solve(mass, weak(layer, ff.Helmholtz(k), mesh).to_dense())
            for layer in (bem.single_layer, bem.double_layer, bem.adjoint_double_layer, bem.hypersingular)
        )
        u = np.sin(mesh.vertices @ [1, 0.5, 2])
        pairs = [(V @ W + K @ K, np.eye(len(u)) / 4), (K @ V, V @ T)]
        misses.append([error(left @ u, right @ u) for left, right in pairs])
    assert max(misses[1]) < 5e-3
    assert (np.array(misses[0]) > 2.5 * np.array(misses[1])).all()


@pytest.mark.parametrize("k", [0, 3.1416])
def test_errors_fall_as_the_square_of_the_triangles(k):
    kernel, points, errors = ff.Helmholtz(k) if k else LAPLACE, np.array([[2, 0, 0], [0, 1.2, 0.3]]), []
    for elements in (320, 1280):
        mesh = ff.shapes.sphere(elements=elements)
        flux = radiated(k, mesh.centroids, mesh.normals)
        held, loaded = (
            bem.solve(kernel, mesh, condition, scheme="galerkin")
            for condition in (bem.Dirichlet(lambda x: radiated(k, x)), bem.Neumann(flux))
        )
        fields = [error(solution.at(points), radiated(k, points)) for solution in (held, loaded)]
        errors.append(
            [error(held.flux, flux), error(loaded.vertex_value, radiated(k, mesh.vertices)), *fields]
        )
        assert loaded.iterations < 12
    assert max(errors[1]) < 0.015
    assert np.log2(np.divide(*errors)) == pytest.approx(2, abs=0.2)


@pytest.mark.parametrize("b", [1e-9, 0.05, 1, 1e9])
def test_a_robin_condition_of_any_stiffness_is_met(b):
    mesh = ff.shapes.sphere(elements=500)
    value, flux = radiated(0, mesh.centroids), radiated(0, mesh.centroids, mesh.normals)
    solution = bem.solve(LAPLACE, mesh, bem.Robin(1, -b, value - b * flux), scheme="galerkin")
    assert error(solution.value, value) < 0.02
    assert error(solution.flux, flux) < 0.04


def test_scattering_agrees_with_collocation_near_and_far():
    mesh, wave, points = ff.shapes.sphere(elements=980), bem.PlaneWave([1, 2, 2]), [[0, 0, 2], [1.5, 0, 0]]
    for condition in (bem.Dirichlet(0), bem.Neumann(0)):
        ours, other = (
            bem.solve(ff.Helmholtz(2), mesh, condition, incident=wave, scheme=scheme, tolerance=1e-3)
            for scheme in ("galerkin", "auto")
        )
        assert error(ours.far_field(points), other.far_field(points)) < 0.02
        assert error(ours.at(points, gradient=True), other.at(points, gradient=True)) < 0.02


def test_an_interior_neumann_problem_has_a_mean_of_zero_and_a_sheet_has_its_charge():
    box = ff.shapes.box([1, 2, 1], 200, centre=[5, 0, 0])
    solution = bem.solve(LAPLACE, box, bem.Neumann(box.normals[:, 0]), side="interior", scheme="galerkin")
    assert error(solution.value, box.centroids[:, 0] - 5) < 1e-4
    assert solution.at([box.vertices[0], [5.2, 0, 0]]) == pytest.approx(
        [box.vertices[0, 0] - 5, 0.2], abs=1e-4
    )
    plate = ff.shapes.plate(elements=500, grading=2)
    flux = bem.solve(LAPLACE, plate, bem.Dirichlet(1), scheme="galerkin").flux
    assert -flux @ plate.areas / (4 * np.pi) == pytest.approx(0.3667874, rel=2e-3)


@pytest.mark.parametrize(
    "mesh",
    [
        ff.shapes.box([1, 1, 1e-3], 400).rotated([1, 1, 0], 0.3),
        ff.shapes.box(elements=400, grading=3),
        ff.shapes.sphere(elements=180).scaled([1, 1, 0.01]).moved([1e3, 0, 0]),
    ],
    ids=["gap", "slivers", "wedge"],
)
def test_hard_meshes_meet_the_tolerance(mesh):
    u = mesh.vertices @ [0.3, 0.5, 1] - mesh.vertices[0] @ [0.3, 0.5, 1]
    q = mesh.normals @ [0.3, 0.5, 1]
    half = bem.mass_matrix(mesh, trial="p1") @ u / 2
    V, K = weak(bem.single_layer, LAPLACE, mesh, "p0", "p0"), weak(bem.double_layer, LAPLACE, mesh, "p0")
    assert error(V @ q - K @ u, half) < 2e-4


@pytest.mark.parametrize(
    ("kernel", "width", "tolerance"), [(LAPLACE, 1e-4, 3e-8), (ff.Kelvin(1, 0.3), 1e-3, 1e-4)]
)
def test_a_thin_slabs_double_layer_of_a_constant_is_minus_a_half(kernel, width, tolerance):
    mesh = ff.shapes.box([1, 1, width], 12)
    K = weak(bem.double_layer, kernel, mesh, "p0", tolerance=tolerance)
    assert error(K @ np.ones(K.shape[1]), -np.repeat(mesh.areas, K.shape[0] // len(mesh)) / 2) < tolerance


@pytest.mark.parametrize("layer", [bem.double_layer, bem.hypersingular])
def test_a_fluids_collocation_meets_the_tolerance_for_every_density(layer):
    mesh = ff.shapes.sphere(elements=80)
    exact = layer(ff.Stokes(), mesh, tolerance=1e-7).to_dense()
    assert np.linalg.norm(layer(ff.Stokes(), mesh) @ np.eye(240) - exact, 2) < 1e-4 * np.linalg.norm(exact, 2)


@pytest.mark.parametrize(("kernel", "height"), [(LAPLACE, 1e-2), (LAPLACE, 1e-6), (ff.Yukawa(50), 0)])
@pytest.mark.parametrize("tolerance", [1e-1, 1e-3, 1e-6])
def test_a_linear_density_that_is_constant_has_the_closed_forms(kernel, height, tolerance):
    plate, point = ff.shapes.plate(elements=8), [[0.3, -0.15, height]]
    for layer in (bem.single_layer_potential, bem.double_layer_potential):
        for gradient in (False, True):
            found = layer(
                kernel, plate, np.ones(9), point, trial="p1", gradient=gradient, tolerance=tolerance
            )
            right = layer(kernel, plate, np.ones(8), point, gradient=gradient, tolerance=1e-8)
            assert np.linalg.norm(found - right) <= tolerance * max(np.linalg.norm(right), 0.01)


def test_the_answer_does_not_depend_on_the_unit_of_length():
    solutions = [
        bem.solve(
            ff.Helmholtz(2 / unit), ff.shapes.sphere(unit, 180), bem.Neumann(1 / unit), scheme="galerkin"
        )
        for unit in (1e-9, 1e3)
    ]
    assert error(solutions[0].value, solutions[1].value) < 2e-4
    assert solutions[0].iterations == solutions[1].iterations


@pytest.mark.parametrize(
    ("words", "call"),
    [
        ('takes "p1"', lambda: weak(bem.hypersingular, LAPLACE, TETRAHEDRON, "p0")),
        ('trial is "p2"', lambda: weak(bem.single_layer, LAPLACE, TETRAHEDRON, trial="p2")),
        ('takes "rwg"', lambda: weak(bem.single_layer, ff.Maxwell(1), TETRAHEDRON)),
        ('"galerkin"', lambda: bem.single_layer(ff.Maxwell(1), TETRAHEDRON, scheme="collocation")),
        ("no other", lambda: bem.hypersingular(ff.Maxwell(1), TETRAHEDRON)),
        ('"collocation"', lambda: weak(bem.hypersingular, ff.Stokes(), TETRAHEDRON)),
        ("too many wavelengths", lambda: weak(bem.single_layer, ff.Helmholtz(200), TETRAHEDRON)),
        (
            "4 vertices",
            lambda: bem.single_layer_potential(LAPLACE, TETRAHEDRON, [1, 2], [[0, 0, 2]], trial="p1"),
        ),
        (
            "no far field",
            lambda: bem.single_layer_far_field(ff.Stokes(), TETRAHEDRON, np.ones((4, 3)), [[0, 0, 1]]),
        ),
        ("no current", lambda: bem.single_layer(ff.Maxwell(1), ff.Mesh(np.eye(3), [[0, 1, 2]]))),
    ],
)
def test_bad_input_is_refused_by_name(words, call):
    with pytest.raises(ValueError, match=words):
        call()

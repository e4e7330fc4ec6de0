"""Solids, slow flows and conductors, against closed forms."""

import sys
from pathlib import Path

import farfield as ff
import meshio
import numpy as np
import pytest
from farfield import bem

sys.path.append(str(Path(__file__).resolve().parents[2] / "bench"))
from vector_bem import mie_decibels

STEEL = ff.Kelvin(80e9, 0.3)
BALL = ff.shapes.sphere(elements=180)
BLOCK = ff.shapes.box([1, 1, 2], 200, centre=[0, 0, 1], faces=True)
WAVE = bem.PlaneWave([0, 0, 1], [1, 0, 0])


def error(found, right):
    return np.linalg.norm(found - right) / np.linalg.norm(right)


def inside(kernel, mesh, conditions, **options):
    return bem.solve(kernel, mesh, conditions, side="interior", **options)


def roller(axis):
    held = np.eye(3)[axis]
    return bem.Robin(held, 1 - held, 0)


@pytest.mark.parametrize("nu", [-0.5, 0.3, 0.5])
def test_a_block_on_rollers_passes_the_patch_test(nu):
    conditions = {"bottom": roller(2), "top": bem.Neumann([0, 0, 1e6]), "*": bem.Neumann(0)}
    solution = inside(ff.Kelvin(80e9, nu), BLOCK, conditions)
    strain = 1e6 / (160e9 * (1 + nu)) * np.array([-nu, -nu, 1])
    points = np.array([[0.1, 0.2, 0.7], [0.499, 0, 1], [0.5, 0.5, 2]])
    assert error(solution.vertex_value, BLOCK.vertices * strain) < 1e-4
    assert error(solution.at(points), points * strain) < 1e-4
    for stress in (solution.stress, solution.stress_at(points)):
        assert abs(stress - np.diag([0, 0, 1e6])).max() < 1e3
    assert abs(solution.at(points, gradient=True) - np.diag(strain)).max() < 1e-3 * strain[2]
    assert bem.von_mises(solution.stress) == pytest.approx(1e6, rel=1e-3)
    assert solution.force("bottom") == pytest.approx([0, 0, -1e6], abs=200)
    assert solution.torque("top", about=[1, 0, 0]) == pytest.approx([0, 1e6, 0], abs=1)
    assert np.isnan(solution.at([[0, 0, 3]])).all()


@pytest.mark.parametrize("kernel", [ff.Kelvin(2, 0.3), ff.Kelvin(2, 0.499), ff.Stokes(2)])
def test_a_pressurised_cavity_swells_as_lame_found(kernel):
    mesh = ff.shapes.sphere(elements=720)
    solution = bem.solve(kernel, mesh, bem.Pressure(8), tolerance=1e-3)
    assert error(solution.vertex_value, mesh.vertices) < 5e-3
    assert error(solution.stress_at([[2, 0, 0]])[0], np.diag([-1, 0.5, 0.5])) < 0.02


def test_a_thick_sphere_under_pressure_converges_to_lames_solution():
    errors = []
    for elements in (180, 720):
        mesh = ff.join(
            [ff.shapes.sphere(1, elements).named("in"), ff.shapes.sphere(2, elements).named("out")]
        )
        solution = inside(
            ff.Kelvin(1, 0.25), mesh, {"in": bem.Pressure(7), "out": bem.Pressure(0)}, tolerance=1e-3
        )
        r = np.linalg.norm(mesh.vertices, axis=1, keepdims=True)
        errors.append(error(solution.vertex_value, mesh.vertices * (0.2 + 2 / r**3)))
    assert errors[1] < 5e-3
    assert errors[0] > 3.3 * errors[1]
    assert error(solution.stress_at([[0, 0, 1.5]])[0], np.eye(3) + np.diag([4, 4, -8]) / 1.5**3) < 0.02


def test_a_column_hangs_under_its_own_weight():
    def stretched(points):
        x, y, z = points.T
        return (
            np.column_stack([-0.3 * x * z, -0.3 * y * z, (z * z - 4 + 0.3 * (x * x + y * y)) / 2])
            * 77e3
            / 208e9
        )

    errors = []
    for elements in (160, 640):
        mesh = ff.shapes.box([1, 1, 2], elements, centre=[0, 0, 1], faces=True)
        solution = inside(
            STEEL,
            mesh,
            {"top": bem.Dirichlet(stretched), "*": bem.Neumann(0)},
            body_force=[0, 0, -77e3],
            tolerance=1e-3,
        )
        errors.append(error(solution.vertex_value, stretched(mesh.vertices)))
    assert errors[1] < 5e-3
    assert errors[0] > 3 * errors[1]
    assert solution.force("top") == pytest.approx([0, 0, 154e3], abs=500)
    assert error(solution.stress_at([[0.1, 0.2, 1]])[0], np.diag([0, 0, 77e3])) < 0.01


def test_the_airs_pressure_and_a_rigid_motion_change_nothing_else():
    def duct(air):
        conditions = {"bottom": bem.Pressure(air + 1), "top": bem.Pressure(air), "*": bem.Dirichlet(0)}
        return inside(ff.Stokes(), BLOCK, conditions, tolerance=1e-3).at([[0, 0, 1]])

    def pulled(shift):
        conditions = {
            "bottom": bem.Dirichlet([shift, 0, 0]),
            "top": bem.Neumann([0, 0, 1e6]),
            "*": bem.Neumann(0),
        }
        return inside(STEEL, BLOCK, conditions, tolerance=1e-3).flux

    def carried(speed):
        return bem.solve(
            ff.Stokes(),
            BALL,
            bem.Dirichlet([speed + 1e-3, 0, 0]),
            incident=bem.UniformField([speed, 0, 0]),
            tolerance=1e-3,
        ).flux

    for result, large in ((duct, 1e5), (pulled, 1), (carried, 1)):
        assert error(result(large), result(0)) < 3e-3
    water = inside(
        ff.Stokes(1e-3), BLOCK, {"top": bem.Pressure(0), "*": bem.Dirichlet(0)}, body_force=[0, 0, -1e4]
    )
    assert abs(water.at([[0.1, 0, 1.5]])).max() < 1e-6


@pytest.mark.parametrize("kernel", [STEEL, ff.Kelvin(80e9, 0.1)])
def test_a_turned_and_squeezed_block_has_its_even_field_to_rounding(kernel):
    slope = np.array([[-1, 3, -5], [-3, -1, 2], [5, -2, -1]]) * 1e-3
    solution = inside(kernel, BLOCK, bem.Dirichlet(lambda x: 1 + x @ slope.T), tolerance=1e-5)
    point = np.array([[0.2, -0.1, 0.7]])
    pressure = 2e-3 * kernel.shear_modulus * (1 + kernel.poisson_ratio) / (1 - 2 * kernel.poisson_ratio)
    assert error(solution.at(point) - 1, point @ slope.T) < 1e-8
    assert error(solution.at(point, gradient=True)[0], slope) < 1e-8
    assert error(solution.stress_at(point)[0], -pressure * np.eye(3)) < 1e-8


@pytest.mark.parametrize("kernel", [ff.Stokes(), STEEL])
def test_a_rigid_motion_is_the_limit_of_those_that_strain(kernel):
    rigid, strained = (
        bem.solve(
            kernel, BLOCK, bem.Dirichlet(lambda x, e=strain: 1 + np.cross([1, -2, 3], x) + e * x * [1, -1, 0])
        )
        for strain in (0, 1e-8)
    )
    assert error(rigid.flux, strained.flux) < 1e-3
    assert error(rigid.stress_at([[1, 1, 1]]), strained.stress_at([[1, 1, 1]])) < 1e-3


@pytest.mark.parametrize("support", [bem.Dirichlet(0), bem.Robin(1e9, 1, 0)])
def test_a_slender_cantilevers_support_carries_its_load(support):
    beam = ff.shapes.box([1, 1, 10], 336, centre=[0, 0, 5], faces=True)
    conditions = {"bottom": support, "top": bem.Neumann([1e6, 0, 0]), "*": bem.Neumann(0)}
    solution = inside(
        STEEL, beam, conditions, incident=bem.PointSource([0, 0, 5], [0, 1e6, 0]), tolerance=1e-2
    )
    assert solution.force("bottom") == pytest.approx([-1e6, -1e6, 0], abs=1e4)
    assert solution.torque("bottom") == pytest.approx([5e6, -1e7, 0], abs=1e5)


def test_a_mesh_that_cannot_bend_is_an_error():
    conditions = {"bottom": bem.Dirichlet(0), "top": bem.Neumann([1e6, 0, 0]), "*": bem.Neumann(0)}
    with pytest.raises(RuntimeError, match="too coarse for the bending"):
        inside(STEEL, ff.shapes.box([1, 1, 20], 164, faces=True), conditions, tolerance=1e-2)


def test_an_inlet_delivers_its_flow():
    def outflow(solution, group):
        return (solution.value * BLOCK.normals).sum(axis=1)[BLOCK.groups[group]] @ BLOCK.areas[
            BLOCK.groups[group]
        ]

    for outlet in (bem.Pressure(0), bem.Dirichlet([-0.5, 0, 0])):
        solution = inside(
            ff.Stokes(),
            BLOCK,
            {"bottom": bem.Dirichlet([0, 0, 1]), "left": outlet, "*": bem.Dirichlet(0)},
            tolerance=1e-2,
        )
        assert outflow(solution, "bottom") == pytest.approx(-1, abs=0.01)
        assert outflow(solution, "left") == pytest.approx(1, abs=0.05)


def test_a_sphere_has_stokess_drag_and_torque():
    mesh = ff.shapes.sphere(2e-3, 2880)
    spinning = bem.Dirichlet(lambda x: np.cross([0, 0, 5], x))
    flow = bem.solve(ff.Stokes(1.4), mesh, spinning, incident=bem.UniformField([0.1, 0, 0]), tolerance=1e-3)
    assert error(flow.force(), np.array([6 * np.pi * 1.4 * 2e-3 * 0.1, 0, 0])) < 5e-3
    assert error(flow.torque(), np.array([0, 0, -8 * np.pi * 1.4 * 8e-9 * 5])) < 5e-3
    assert error(flow.flux, np.array([105, 0, 0]) - 21 * np.cross([0, 0, 1], mesh.normals)) < 0.01
    assert error(flow.at([[4e-3, 0, 0]])[0], np.array([0.1 * 5 / 16, 5 * 2e-3 / 4, 0])) < 0.01


def test_a_fluid_in_a_turning_vessel_turns_with_it_and_a_point_force_is_reciprocal():
    spinning = inside(
        ff.Stokes(), BLOCK, bem.Dirichlet(lambda x: np.cross([1, 0, 0], x)), body_force=[0, 0, -10]
    )
    assert spinning.at([[0, 0.2, 1.5]])[0] == pytest.approx([0, -1.5, 0.2], abs=0.02)
    assert spinning.stress_at([[0, 0.2, 1.5]])[0] == pytest.approx(5 * np.eye(3), abs=0.05)
    points, forces = np.array([[0, 0, 2], [1.5, 1, 0]]), np.array([[1, 0, 2], [0, 1, 1]])
    for kernel, condition in ((STEEL, bem.Dirichlet(0)), (ff.Maxwell(1), bem.Conductor())):
        first, second = bem.solve(
            kernel, BALL, condition, incident=list(map(bem.PointSource, points, forces))
        )
        assert first.at(points[1:])[0] @ forces[1] / (second.at(points[:1])[0] @ forces[0]) == pytest.approx(
            1, abs=0.01
        )


# The sphere's inside first resonates at 2.7437, and this mesh's 0.17% above that.
@pytest.mark.parametrize(("k", "elements"), [(1, 1280), (2.7484, 1620), (5, 5120)])
def test_a_conducting_sphere_has_mies_cross_sections(k, elements):
    solution = bem.solve(
        ff.Maxwell(k), ff.shapes.sphere(elements=elements), bem.Conductor(), incident=WAVE, tolerance=3e-3
    )
    assert mie_decibels(solution, k) < 0.2


def test_only_the_combined_equation_is_sound_where_the_inside_resonates():
    def spread(**options):
        kernels = [ff.Maxwell(k) for k in (2.79, 2.799, 2.8, 2.801)]
        sweep = bem.solve(kernels, BALL, bem.Conductor(), incident=WAVE, **options)
        return max(error(one.current, sweep[0].current) for one in sweep)

    assert spread() < 0.02
    assert spread(burton_miller=False) > 0.2


@pytest.mark.parametrize("mesh", [BALL, ff.shapes.plate(elements=200)])
def test_a_small_conductors_echo_falls_as_the_fourth_power_of_the_frequency(mesh):
    wave = bem.PlaneWave([0, 1, 1], [1, 0, 0])
    high, low = (bem.monostatic(ff.Maxwell(k), mesh, [wave])[0] / k**4 for k in (1e-2, 2e-3))
    assert high == pytest.approx(low, rel=3e-4)


def test_slow_currents_round_a_ring_and_under_a_dipole_have_their_static_limits():
    around, across = np.meshgrid(np.arange(21) % 20 * np.pi / 10, np.arange(9) % 8 * np.pi / 4)
    radius = 1 + 0.3 * np.cos(across)
    grid = np.stack([radius * np.cos(around), radius * np.sin(around), 0.3 * np.sin(across)], -1)
    corners = np.stack([grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]], 2)[
        :, :, [0, 1, 2, 0, 2, 3]
    ]
    ring = ff.Mesh(corners.reshape(-1, 3), np.arange(960).reshape(-1, 3))
    wave, dipole = bem.PlaneWave([1, 0, 0], [0, 1, 0]), bem.PointSource([0.1, 0.2, 0.4], [1, 0, 0])
    fields, currents = [], []
    for k in (3e-2, 1e-3):
        options = {"conditions": bem.Conductor(), "tolerance": 1e-3}
        fields.append(bem.solve(ff.Maxwell(k), ring, incident=wave, **options).magnetic_at([[0, 0, 0]])[0, 2])
        currents.append(
            k * bem.solve(ff.Maxwell(k), ff.shapes.plate(elements=200), incident=dipole, **options).current
        )
    assert fields == pytest.approx([0.124, 0.124], abs=2e-3)
    assert error(*currents) < 3e-3


def test_a_small_conductor_has_the_static_fields():
    solution = bem.solve(ff.Maxwell(1e-3), ff.shapes.sphere(elements=720), bem.Conductor(), incident=WAVE)
    assert solution.at([[2, 0, 0]])[0] == pytest.approx([1.25, 0, 0], abs=0.01)
    assert solution.magnetic_at([[2, 0, 0]])[0] == pytest.approx([0, 1.0625, 0], abs=0.01)
    normals = solution.mesh.normals
    assert error(solution.value, 3 * normals[:, :1] * normals) < 0.03
    assert error(solution.current, 1.5 * np.cross(normals, [0, 1, 0])) < 0.03


def test_sheets_conserve_energy_with_and_without_junctions():
    plate = ff.shapes.plate(elements=128)
    cosines, weights = np.polynomial.legendre.leggauss(12)
    z, phi = np.meshgrid(cosines, np.arange(24) * np.pi / 12)
    around = np.stack([np.sqrt(1 - z * z) * np.cos(phi), np.sqrt(1 - z * z) * np.sin(phi), z], -1).reshape(
        -1, 3
    )
    fin = ff.Mesh(plate.vertices[:, [0, 2, 1]], plate.triangles)
    for mesh in (plate, ff.join([plate, fin])):
        solution = bem.solve(
            ff.Maxwell(4), mesh, bem.Conductor(), incident=bem.PlaneWave([0, 1, 1], [1, 0, 0])
        )
        scattered = (solution.cross_section(around).reshape(24, 12) @ weights).mean() / 2
        assert scattered == pytest.approx(np.pi * solution.far_field([[0, 1, 1]])[0, 0].imag, rel=1e-3)
        assert scattered > 1


def test_a_sweep_from_few_solutions_agrees_with_single_solves():
    kernel, mesh = ff.Maxwell(1.5), ff.shapes.box([1, 0.5, 0.3], 150)
    waves = [
        bem.PlaneWave.from_radar(1.2, phi, name)
        for name in ("vertical", "horizontal")
        for phi in np.linspace(0, 6, 40)
    ]
    swept = bem.monostatic(kernel, mesh, waves, tolerance=1e-3)
    for index in (7, 61):
        wave = waves[index]
        field = bem.solve(kernel, mesh, bem.Conductor(), incident=wave).far_field(
            [np.negative(wave.direction)]
        )[0]
        assert swept[index] == pytest.approx(4 * np.pi * abs(field @ wave.polarization) ** 2, rel=3e-3)


def test_a_saved_solid_has_its_stresses(tmp_path):
    solution = bem.solve(STEEL, BALL, bem.Pressure(1e6), tolerance=1e-2)
    solution.save(tmp_path / "cavity.vtu")
    arrays = meshio.read(tmp_path / "cavity.vtu").cell_data
    assert (arrays["stress"][0] == solution.stress.reshape(-1, 9)).all()
    assert arrays["von_mises"][0].mean() == pytest.approx(1.5e6, rel=0.03)


@pytest.mark.parametrize(
    ("words", "call"),
    [
        ("do not balance", lambda: inside(STEEL, BLOCK, bem.Pressure(1e5), body_force=[0, 0, -1e4])),
        (
            "do not balance",
            lambda: inside(
                STEEL, BLOCK, {"bottom": roller(2), "top": bem.Neumann([2e4, 0, -1e6]), "*": bem.Neumann(0)}
            ),
        ),
        ("do not balance", lambda: inside(STEEL, BLOCK, {"bottom": roller(2), "*": bem.Neumann([1, 0, 0])})),
        (
            "net flow",
            lambda: inside(ff.Stokes(), BLOCK, {"top": bem.Dirichlet([0, 0, 1]), "*": bem.Dirichlet(0)}),
        ),
        ("vector of three", lambda: bem.solve(STEEL, BALL, bem.Dirichlet(1))),
        (r"\(n, 3\)", lambda: bem.solve(STEEL, BALL, bem.Dirichlet(np.ones((3, 180))))),
        ("Stokes or Kelvin", lambda: bem.solve(ff.Laplace(), BALL, bem.Pressure(1))),
        ('"interior"', lambda: bem.solve(STEEL, BALL, bem.Dirichlet(0), body_force=[0, 0, 1])),
        ('"galerkin"', lambda: bem.solve(STEEL, BALL, bem.Dirichlet(0), scheme="collocation")),
        ("Conductor", lambda: bem.solve(ff.Maxwell(1), BALL, bem.Neumann(0), incident=WAVE)),
        (
            "polarization is missing",
            lambda: bem.solve(ff.Maxwell(1), BALL, bem.Conductor(), incident=bem.PlaneWave([0, 0, 1])),
        ),
        ("right angles", lambda: bem.monostatic(ff.Maxwell(1), BALL, [bem.PlaneWave([0, 0, 1], [1, 0, 1])])),
        ("too low", lambda: bem.solve(ff.Maxwell(1e-9), BALL, bem.Conductor(), incident=WAVE)),
        ("too coarse", lambda: bem.solve(ff.Maxwell(9), BALL, bem.Conductor(), incident=WAVE)),
        ("have a stress", lambda: bem.solve(ff.Laplace(), BALL, bem.Dirichlet(1)).stress),
        ('no group "lid"', lambda: bem.solve(STEEL, BALL, bem.Dirichlet(0)).force("lid")),
        ("less than", lambda: ff.shapes.dome(1, 1)),
    ],
)
def test_bad_input_is_refused_by_name(words, call):
    with pytest.raises(ValueError, match=words):
        call()

"""Boundary elements: what the binding adds, and closed forms on a sphere."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import farfield as ff
import numpy as np
import pytest
from farfield import bem
from oracle import run_script
from scipy.sparse.linalg import gmres
from scipy.special import eval_legendre, spherical_jn, spherical_yn

SMALL, BALL = ff.shapes.sphere(elements=80), ff.shapes.sphere(elements=500)
LAPLACE, RIGID, WAVE = ff.Laplace(), bem.Neumann(0), bem.PlaneWave([0, 0, 2])
FOUR_PI_EPSILON = 1.11265e-10


def assert_near(found, expected, tolerance):
    assert found.shape == np.shape(expected)
    assert np.linalg.norm(found - expected) <= tolerance * np.linalg.norm(expected)


def test_the_four_operators_have_the_spheres_eigenvalues():
    z = BALL.centroids[:, 2]
    assert_near(bem.single_layer(LAPLACE, BALL) @ z, z / 3, 0.02)
    assert_near(bem.double_layer(LAPLACE, BALL) @ z, -z / 6, 0.05)
    assert_near(bem.adjoint_double_layer(LAPLACE, BALL) @ z, -z / 6, 0.25)  # Flat triangles: first order.
    assert_near(bem.hypersingular(LAPLACE, BALL) @ z, 2 * z / 3, 0.1)


@pytest.mark.parametrize("kernel", [ff.Yukawa(1), ff.Helmholtz(2)], ids=str)
def test_an_operator_and_its_transposes_act_as_their_dense_matrices(kernel):
    operator = bem.double_layer(kernel, SMALL.scaled([1, 2, 1]), tolerance=1e-6)
    dense = operator.to_dense()
    assert (operator.shape, operator.dtype) == (dense.shape, dense.dtype)
    x = np.random.default_rng(0).normal(size=(80, 3))
    forms = [x[:, 0], x, x + 1j * x[::-1], x.astype("f"), x[:, :1], (9 * x[:, 1]).astype(int).tolist()]
    pairs = (
        (operator, dense),
        (operator.H, dense.conj().T),
        (operator.T, dense.T),
        (operator.T.H, dense.conj()),
    )
    for one, matrix in pairs:
        assert_near(one.to_dense(), matrix, 1e-12)
        for form in forms:
            assert_near(one @ form, matrix @ form, 1e-5)
            assert_near(np.transpose(form) @ one, np.transpose(form) @ matrix, 1e-5)
    assert_near(operator.rmatvec(forms[2]), dense.conj().T @ forms[2], 1e-5)
    assert (operator @ np.empty((80, 0))).shape == (80, 0)
    assert operator.stats()["products"] > 0


def test_scipy_solves_with_an_operator_and_adds_two():
    single = bem.single_layer(LAPLACE, BALL)
    density, failed = gmres(single, np.ones(500))
    assert not failed
    assert_near(density, np.ones(500), 0.03)
    total = 2 * single.as_operator() - bem.double_layer(LAPLACE, BALL).as_operator()
    assert_near(total @ density, np.full(500, 2.5), 0.01)


def test_potentials_take_sets_of_densities_and_give_gradients():
    points, ones = [[0, 0, 0.2], [0, 0, 2]], np.ones(500)
    assert_near(bem.double_layer_potential(LAPLACE, BALL, ones, points), [-1, 0], 1e-4)
    found = bem.single_layer_potential(LAPLACE, BALL, [ones, 1j * ones], points, gradient=True)
    assert_near(found, np.multiply.outer([1, 1j], [[0, 0, 0], [0, 0, -0.25]]), 0.02)
    assert bem.single_layer_potential(LAPLACE, BALL, ones, []).shape == (0,)


def test_a_flow_round_a_sphere_is_half_as_fast_again_at_its_equator(tmp_path):
    steps = []
    flow = bem.solve(LAPLACE, BALL, RIGID, incident=bem.UniformField([1, 0, 0]), progress=steps.append)
    x = BALL.centroids[:, :1]
    assert flow.value.dtype == flow.gradient.dtype == flow.at([]).dtype == float
    assert_near(flow.value, 1.5 * x[:, 0], 0.01)
    assert_near(flow.gradient, 1.5 * ([1, 0, 0] - x * BALL.centroids), 0.05)
    assert_near(flow.at([[0, 2, 0]], gradient=True), [[1 + 1 / 16, 0, 0]], 0.003)
    assert np.isnan(flow.at([[0, 0, 0]])[0])
    assert steps[-1][:2] == ("iterating", flow.iterations)
    flow.save(tmp_path / "flow.vtu")
    assert 'Name="gradient"' in (tmp_path / "flow.vtu").read_text()


def test_a_sweep_of_two_waves_has_the_far_fields_of_the_series():
    waves = [WAVE, bem.PlaneWave([1, 0, 0])]
    sweep = bem.solve([ff.Helmholtz(1), ff.Helmholtz(2)], BALL, RIGID, incident=waves)
    n, directions = np.arange(15), SMALL.normals
    for k, solutions in zip([1, 2], sweep, strict=True):
        slope = spherical_jn(n, k, True)
        terms = 1j / k * (2 * n + 1) * slope / (slope + 1j * spherical_yn(n, k, True))
        for axis, solution in zip([2, 0], solutions, strict=True):
            series = eval_legendre(n, directions[:, axis, None]) @ terms
            assert_near(solution.far_field(directions), series, 0.03)


@pytest.mark.parametrize("factor", [1, 1 + 2j])
def test_conditions_are_constants_arrays_and_functions(factor):
    box = ff.shapes.box(elements=300, faces=True)
    conditions = {
        "left": bem.Dirichlet(lambda points: factor * points[:, 0]),
        "right": bem.Robin(2, np.ones(len(box.groups["right"]), int), lambda _: 2 * factor),
        "*": RIGID,
    }
    solution = bem.solve(LAPLACE, box, conditions, side="interior")
    assert np.iscomplexobj(solution.flux) == isinstance(factor, complex)
    assert_near(solution.value, factor * box.centroids[:, 0], 0.03)


def test_a_coated_sphere_has_its_capacitance():
    mesh = ff.join([BALL.named("core"), BALL.scaled(2).named("coat")])
    found = pickle.loads(pickle.dumps(bem.capacitance(mesh, dielectrics={"coat": (4, 1)})))
    assert found.names == ["core"]
    assert_near(found.matrix, [[1.6 * FOUR_PI_EPSILON]], 0.015)
    assert_near(found.charge_density @ mesh.areas, found.matrix[0], 1e-12)
    assert_near(found.potential, [np.repeat([1, 0.8], 500)], 0.01)


def solved(conditions=RIGID, kernel=LAPLACE, **keywords):
    return bem.solve(kernel, SMALL, conditions, **keywords)


def potential(density, points=((2, 0, 0),)):
    return bem.single_layer_potential(LAPLACE, SMALL, density, points)


REFUSALS = [
    (ValueError, "unknown scheme", lambda: bem.single_layer(LAPLACE, SMALL, scheme="nystrom")),
    (ValueError, 'test is "p1"', lambda: bem.hypersingular(LAPLACE, SMALL, test="p1")),
    (ValueError, "1, 3 or 7", lambda: bem.double_layer(LAPLACE, SMALL, quadrature=2)),
    (TypeError, "kernel must be", lambda: bem.single_layer(SMALL, LAPLACE)),
    (ValueError, r"must be \(80,\) or \(80, m\)", lambda: bem.single_layer(LAPLACE, SMALL) @ np.ones(160)),
    (ValueError, "there are 80 triangles", lambda: potential([1, 2])),
    (ValueError, r"density\[0\] is NaN", lambda: potential(np.full(80, np.nan))),
    (ValueError, r"points\[0\]", lambda: potential(np.ones(80), [[0, np.inf, 0]])),
    (TypeError, r"conditions\['\*'\] must be Dirichlet", lambda: solved({"*": 1})),
    (ValueError, 'no group "lid"', lambda: solved({"lid": RIGID})),
    (ValueError, "1 numbers for 80 triangles", lambda: solved(bem.Dirichlet([1]))),
    (ValueError, r"function in .* has shape \(80, 3\)", lambda: solved(bem.Dirichlet(lambda x: x))),
    (ZeroDivisionError, "division", lambda: solved(bem.Dirichlet(lambda x: 1 / 0))),
    (KeyError, "stage", lambda: solved(bem.Dirichlet(1), progress=lambda _: {}["stage"])),
    (ValueError, 'unknown side "inside"', lambda: solved(side="inside")),
    (TypeError, r"incident\[0\] must be", lambda: solved(incident=[0, 0, 1])),
    (ValueError, "polarization", lambda: solved(incident=bem.PlaneWave([0, 0, 1], [1, 0, 0]))),
    (RuntimeError, "iteration", lambda: solved(bem.Dirichlet(np.arange(80)), max_iterations=1)),
    (ValueError, "too coarse", lambda: solved(kernel=[LAPLACE, ff.Helmholtz(99)], progress=pytest.fail)),
    (TypeError, "list of groups' names", lambda: bem.capacitance(SMALL.named("a"), "a")),
    (ValueError, "must be 2 numbers", lambda: bem.capacitance(SMALL.named("a"), dielectrics={"a": 4})),
]


@pytest.mark.parametrize(("error", "message", "call"), REFUSALS, ids=[row[1] for row in REFUSALS])
def test_bad_input_is_refused_by_name(error, message, call):
    with pytest.raises(error, match=message):
        call()


def test_threads_that_share_an_operator_get_the_same_bits():
    operator, x = bem.single_layer(LAPLACE, BALL), BALL.centroids[:, 0]
    jobs = [lambda: operator @ x, lambda: operator.H @ x, lambda: operator.H.stats()["device"]]
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda job: job(), jobs * 4))
    assert all(np.array_equal(one, job()) for one, job in zip(found, jobs * 4, strict=True))


def test_signals_stop_long_calls_and_the_operator_goes_on():
    printed = run_script("""
        import os, signal, threading
        def stopped(call, handler=signal.default_int_handler):
            signal.signal(signal.SIGINT, handler)
            # The timer runs only if the call has released the GIL.
            threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT)).start()
            try:
                call()
            except (KeyboardInterrupt, RuntimeError) as error:
                print(repr(error))
        small, large = ff.shapes.sphere(elements=2000), ff.shapes.sphere(elements=50_000)
        operator = ff.bem.double_layer(ff.Laplace(), small, device="cpu", threads=2)
        stopped(lambda: ff.bem.capacitance(large, tolerance=1e-8, device="cpu"))
        stopped(lambda: operator @ np.ones((5000, 2000)).T)
        stopped(lambda: operator @ np.ones((5000, 2000)).T, lambda *_: operator.T.stats())
        print((operator @ np.ones(2000)).mean().round(3))
    """)
    entered = "RuntimeError('the operator is in the middle of another call')"
    assert printed.splitlines() == ["KeyboardInterrupt()"] * 2 + [entered, "-0.5"]


def test_the_interpreter_exits_cleanly_while_daemon_threads_are_in_callbacks():
    run_script("""
        import threading, time
        mesh, condition = ff.shapes.sphere(elements=80), ff.bem.Dirichlet(lambda _: time.sleep(0.002) or 1)
        def solves():
            while True:
                ff.bem.solve(ff.Laplace(), mesh, condition, progress=lambda _: time.sleep(0.001))
        for _ in range(3):
            threading.Thread(target=solves, daemon=True).start()
        time.sleep(0.05)
    """)


def test_a_normwise_plan_is_one_linear_map():
    plan = ff.Plan(LAPLACE, tolerance=1e-3, method="fmm", normwise=True, usual_sums=50).set_points(
        BALL.centroids
    )
    x, y = BALL.centroids.T[:2]
    assert_near(plan.evaluate(x + y).potential, plan.evaluate(x).potential + plan.evaluate(y).potential, 1e-5)
    assert plan.stats()["passes"] == 1

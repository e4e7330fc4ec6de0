"""What a plan does beyond one sum."""

import doctest
import runpy
import sys
from pathlib import Path

import farfield as ff
import numpy as np
import pytest
from oracle import assert_close, assert_right, cloud, matrices


def test_a_plan_takes_more_points_then_fewer_and_repeats_its_bits():
    plan = ff.Plan(ff.Laplace(), gradient=True, method="fmm", tolerance=1e-4)
    fields = []
    for count in (200, 2000, 200):
        sources, charges = cloud(count)
        assert plan.set_points(sources) is plan
        fields.append(plan.evaluate(charges))
        assert_right(fields[-1], sources, charges, tolerance=1e-4)
    assert np.array_equal(fields[0].gradient, fields[2].gradient)


def test_check_measures_an_error_that_is_put_in():
    sources, charges = cloud(1000)
    sets = np.stack([charges, 1j * charges[::-1]])
    plan = ff.Plan(ff.Laplace(), gradient=True, tolerance=1e-9).set_points(sources)
    field = plan.evaluate(sets)
    assert plan.check(field, sets) <= 1e-9
    field.gradient[1] *= 1.001
    assert plan.check(field, sets) == pytest.approx(1e-3, rel=1e-3)
    field.potential[0, :] = np.nan
    assert not plan.check(field, sets) <= 1


def test_stats_and_estimate_describe_the_sum():
    sources, charges = cloud(20_000)
    plan = ff.Plan(ff.Laplace(), tolerance=1e-3, device="cpu", threads=1)
    estimate = plan.estimate(20_000)
    plan.set_points(sources).evaluate(charges)
    stats = plan.stats()
    assert (stats["device"], stats["method"], stats["threads"]) == ("cpu", "fmm", 1)
    assert (estimate["device"], estimate["method"]) == ("cpu", "fmm")
    assert estimate["bytes"] == pytest.approx(stats["bytes"], rel=0.6)
    assert 8 < stats["leaves"] <= 8 ** (stats["levels"] - 1)
    assert {"tree", "p2p", "m2l"} <= stats["seconds"].keys()


@pytest.mark.parametrize("targets", [None, cloud(300, 1)[0]])
def test_the_operator_and_its_adjoint_are_the_dense_matrix(targets):
    sources = cloud(500)[0].astype("f")
    sources[100:200] = sources[0]
    plan = ff.Plan(ff.Laplace(), gradient=True, tolerance=1e-8, method="fmm").set_points(sources, targets)
    operator = plan.as_operator()
    plan.set_points(np.eye(3))
    dense = matrices(sources, targets)[0]
    assert (operator.shape, operator.dtype) == (dense.shape, np.float64)
    random = np.random.default_rng(4)
    for fast, exact in ((operator, dense), (operator.H, dense.T), (operator.T, dense.T)):
        for columns in ((), (1,), (3,)):
            vectors = random.normal(size=(exact.shape[1], *columns))
            for given in (vectors, vectors.astype("f"), vectors * (1 + 2j)):
                assert_close(fast @ given, exact @ given, 1e-8)


def test_scipy_solves_with_the_operator():
    from scipy.sparse import identity
    from scipy.sparse.linalg import aslinearoperator, gmres

    sources, right_side = cloud(800)
    operator = ff.Plan(ff.Laplace(), tolerance=1e-10).set_points(sources).as_operator()
    solution, failed = gmres(operator + aslinearoperator(50 * identity(800)), right_side, rtol=1e-10)
    assert not failed
    assert_close(solution, np.linalg.solve(matrices(sources)[0] + 50 * np.eye(800), right_side), 1e-8)


@pytest.mark.parametrize("tolerance", [1e-3, 1e-6, 1e-9, 1e-12])
def test_results_agree_with_fmm3dpy(tolerance):
    fmm3dpy = pytest.importorskip("fmm3dpy")
    sources, charges = cloud(3000)
    targets = cloud(1000, 1)[0]
    peer = fmm3dpy.lfmm3d(eps=1e-14, sources=sources.T, charges=charges, targets=targets.T, pg=2, pgt=2)
    for where, potential, gradient in ((None, peer.pot, peer.grad), (targets, peer.pottarg, peer.gradtarg)):
        field = ff.evaluate(
            ff.Laplace(), sources, charges, targets=where, gradient=True, tolerance=tolerance, method="fmm"
        )
        assert_close(field.potential, potential, tolerance)
        assert_close(field.gradient, gradient.T, tolerance)


def test_reprs_are_short_and_say_what_matters():
    plan = ff.Plan(ff.Laplace(), tolerance=1e-3)
    options = "Laplace(), gradient=False, tolerance=0.001, method='auto', device='auto'"
    assert repr(plan) == f"<Plan({options}) with no points>"
    plan.set_points(np.eye(3, dtype="f"), np.ones((7, 3), "f"))
    assert repr(plan) == f"<Plan({options}) with 3 sources and 7 targets>"
    assert repr(plan.evaluate(np.ones((2, 3), "F"))) == "Field(potential=complex64[2, 7])"


def test_the_docstrings_examples_hold(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    modules = [module for name, module in sys.modules.items() if name.partition(".")[0] == "farfield"]
    results = [doctest.testmod(module) for module in modules]
    assert sum(result.attempted for result in results) > 15
    assert sum(result.failed for result in results) == 0


def test_the_example_keeps_the_energy_of_a_gaussian_cloud(capsys):
    runpy.run_path(str(Path(__file__).parents[2] / "examples/moving_charges.py"))
    energies = [float(line.split()[-1]) for line in capsys.readouterr().out.splitlines()]
    assert energies[0] == pytest.approx(1 / (8 * np.pi**1.5), rel=0.01)
    assert energies == pytest.approx([energies[0]] * 3, rel=1e-3)

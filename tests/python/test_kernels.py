"""Each kernel, with each kind of source and each output."""

import dataclasses
import pickle

import farfield as ff
import numpy as np
import pytest
from oracle import assert_close, assert_field, cloud, direct_sum, normal, wavenumber_of

KERNELS = [ff.Laplace(), ff.Helmholtz(3 + 0.5j), ff.Yukawa(2)]
KINDS = [("charges",), ("dipoles",), ("charges", "dipoles")]
EVERYTHING = {"gradient": True, "hessian": True}

each_kernel = pytest.mark.parametrize("kernel", KERNELS, ids=str)
each_kind = pytest.mark.parametrize("kind", KINDS, ids=" and ".join)


def strengths_of(kind, shape, complex=False):
    both = {"charges": normal(shape, 1, complex), "dipoles": normal((*shape, 3), 2, complex)}
    return {name: both[name] for name in kind}


@each_kernel
@each_kind
@pytest.mark.parametrize("targets", [None, cloud(25, 1)[0]], ids=["sources", "targets"])
@pytest.mark.parametrize(("sets", "complex"), [((), False), ((), True), ((3,), False), ((2,), True)])
def test_a_direct_sum_gives_each_output_that_is_asked_for(kernel, kind, targets, sets, complex):
    sources, strengths = cloud(40)[0], strengths_of(kind, (*sets, 40), complex)
    exact = direct_sum(kernel, sources, **strengths, targets=targets)
    for gradient, hessian in np.ndindex(2, 2):
        plan = ff.Plan(kernel, gradient=gradient, hessian=hessian, tolerance=1e-12, method="direct")
        field = plan.set_points(sources, targets).evaluate(**strengths)
        assert (field.gradient is not None, field.hessian is not None) == (gradient, hessian)
        assert field.potential.dtype == exact[0].dtype
        assert_field(field, exact, 1e-12)
        assert plan.check(field, **strengths) <= 1e-12


@each_kernel
@each_kind
def test_the_multipole_method_meets_the_tolerance_in_each_set(kernel, kind):
    sources, strengths = cloud(3000)[0], strengths_of(kind, (2, 3000), complex=True)
    plan = ff.Plan(kernel, **EVERYTHING, tolerance=1e-3, method="fmm", device="cpu").set_points(sources)
    field = plan.evaluate(**strengths)
    assert plan.stats()["translation_flops"] > 0
    exact = direct_sum(kernel, sources, **strengths, targets=sources[:60])
    for index in range(2):
        some = ff.Field(field.potential[index, :60], field.gradient[index, :60], field.hessian[index, :60])
        assert_field(some, [array[index] for array in exact], 1e-3)


@pytest.mark.parametrize("k", [0, 1e-8, -5, 5 + 2j, 40j, np.float32(0.1), np.array(2)], ids=str)
def test_a_helmholtz_charge_and_dipole_give_their_closed_forms(k):
    kernel, k = ff.Helmholtz(k), complex(k)
    wave = np.exp(0.5j * k) / (2 * np.pi)
    options = {"targets": [[0, 0.3, 0.4]], "tolerance": 1e-12}
    charge = ff.evaluate(kernel, [[0, 0, 0]], [1], **options).potential
    dipole = ff.evaluate(kernel, [[0, 0, 0]], dipoles=[[0, 0, 1]], **options).potential
    assert charge.dtype == dipole.dtype == np.complex128
    assert_close(charge, np.array([wave]), 1e-12)
    assert_close(dipole, np.array([0.8 * (2 - 1j * k) * wave]), 1e-12)


@each_kernel
@each_kind
def test_derivatives_match_finite_differences_and_obey_the_kernels_equation(kernel, kind):
    sources, targets, strengths = cloud(30)[0], cloud(10, 1)[0] + [2.5, 0, 0], strengths_of(kind, (30,))
    plan = ff.Plan(kernel, **EVERYTHING, tolerance=1e-12)
    field = plan.step(sources, **strengths, targets=targets)
    for axis, shift in enumerate(1e-5 * np.eye(3)):
        ahead, behind = (plan.step(sources, **strengths, targets=targets + sign * shift) for sign in (1, -1))
        assert_close(field.gradient[:, axis], (ahead.potential - behind.potential) / 2e-5, 1e-7)
        assert_close(field.hessian[:, axis], (ahead.gradient - behind.gradient) / 2e-5, 1e-7)
    residual = np.trace(field.hessian, axis1=1, axis2=2) + wavenumber_of(kernel) ** 2 * field.potential
    assert np.linalg.norm(residual) <= 1e-11 * np.linalg.norm(field.hessian)


@each_kernel
def test_a_dipole_is_the_limit_of_two_opposite_charges(kernel):
    sources, dipoles = cloud(30)[0], normal((30, 3), 2)
    options = {"targets": cloud(10, 1)[0] + 2.5, "tolerance": 1e-12, **EVERYTHING}
    pairs = np.concatenate([sources + 1e-5 * dipoles, sources - 1e-5 * dipoles])
    limit = ff.evaluate(kernel, pairs, np.repeat([5e4, -5e4], 30), **options)
    field = ff.evaluate(kernel, sources, dipoles=dipoles, **options)
    assert_field(field, (limit.potential, limit.gradient, limit.hessian), 1e-7)


@each_kernel
@pytest.mark.parametrize("dipoles", [False, True])
@pytest.mark.parametrize("targets", [None, cloud(35, 1)[0]], ids=["sources", "targets"])
def test_the_operator_is_the_sum_and_its_adjoint_passes_the_dot_product_test(kernel, dipoles, targets):
    sources = cloud(50)[0]
    plan = ff.Plan(kernel, hessian=True, tolerance=1e-12).set_points(sources, targets)
    operator = plan.as_operator(dipoles=dipoles)
    assert operator.dtype == (complex if isinstance(kernel, ff.Helmholtz) else float)
    for columns in ((), (1,), (4,)):
        x, y = normal((operator.shape[1], *columns), 1, True), normal((operator.shape[0], *columns), 2, True)
        strengths = (None, x.T.reshape(*columns, 50, 3)) if dipoles else (x.T, None)
        assert_close(operator @ x, direct_sum(kernel, sources, *strengths, targets)[0].T, 1e-12)
        assert np.vdot(operator.H @ y, x) == pytest.approx(np.vdot(y, operator @ x), rel=1e-10)
        assert np.sum((operator.T @ y) * x) == pytest.approx(np.sum(y * (operator @ x)), rel=1e-10)
        assert (operator @ x.real).dtype == (operator.H @ y.real).dtype == operator.dtype


@each_kernel
def test_check_finds_an_error_in_one_sets_hessian(kernel):
    strengths = strengths_of(KINDS[2], (3, 60), complex=True)
    plan = ff.Plan(kernel, **EVERYTHING, tolerance=1e-9).set_points(cloud(60)[0])
    field = plan.evaluate(**strengths)
    field.hessian[2] *= 1 + 1e-3j
    assert plan.check(field, **strengths) == pytest.approx(1e-3, rel=1e-2)


@each_kernel
def test_a_step_gives_the_bits_of_set_points_and_evaluate(kernel):
    stepping, plain = (ff.Plan(kernel, **EVERYTHING, tolerance=1e-3, method="fmm") for _ in range(2))
    for count, dtype, targets in [
        (900, "d", None),
        (900, "f", None),
        (300, "f", None),
        (900, "d", np.eye(3)),
    ]:
        sources = cloud(count)[0].astype(dtype)
        strengths = [array.astype("f") for array in strengths_of(KINDS[2], (count,)).values()]
        field = stepping.step(sources, *strengths, targets)
        expected = plain.set_points(sources, targets).evaluate(*strengths)
        assert field.hessian.dtype == expected.hessian.dtype
        assert np.array_equal(field.hessian, expected.hessian)
        assert np.array_equal(stepping.evaluate(*strengths).potential, expected.potential)


def test_kernels_are_frozen_values():
    assert len({*KERNELS, *pickle.loads(pickle.dumps(KERNELS)), ff.Yukawa(np.int8(2)), ff.Helmholtz(2)}) == 4
    assert repr([ff.Helmholtz(np.float64(5)), ff.Yukawa(kappa=2)]) == "[Helmholtz(k=5.0), Yukawa(kappa=2.0)]"
    with pytest.raises(dataclasses.FrozenInstanceError):
        ff.Helmholtz(1).k = 2

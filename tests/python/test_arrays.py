"""Every form of array gives the right field, in the right shape and precision."""

import array
from decimal import Decimal
from fractions import Fraction

import farfield as ff
import numpy as np
import pytest
from oracle import assert_field, assert_right, cloud, direct_sum, normal, run_script


def read_only(values):
    values = values.copy()
    values.flags.writeable = False
    return values


def unaligned(values):
    return np.frombuffer(b"\0" + values.tobytes(), float, offset=1).reshape(values.shape)


def record_field(values):
    records = np.zeros(len(values), [("id", "i4"), ("value", values.dtype, values.shape[1:]), ("pad", "i4")])
    records["value"] = values
    return records["value"]


class OnlyArray:
    def __init__(self, values):
        self.values = values

    def __array__(self, dtype=None, copy=None):
        return self.values


class OnlyDLPack:
    def __init__(self, values):
        self.__dlpack__, self.__dlpack_device__ = values.__dlpack__, values.__dlpack_device__


FORMS = {
    "list": np.ndarray.tolist,
    "tuple of rows": tuple,
    "strided": lambda values: np.repeat(values, 2, axis=-1)[..., ::2],
    "every other row": lambda values: np.repeat(values, 2, axis=0)[::2],
    "reversed": lambda values: np.flip(np.flip(values).copy()),
    "fortran": np.asfortranarray,
    "read-only": read_only,
    "big-endian": lambda values: values.astype(">f8"),
    "unaligned": unaligned,
    "record field": record_field,
    "long double": lambda values: values.astype(np.longdouble),
    "objects": lambda values: values.astype(object),
    "masked, with nothing masked": np.ma.array,
    "memoryview": memoryview,
    "__array__": OnlyArray,
    "__dlpack__": OnlyDLPack,
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("method", ["fmm", "direct"])
def test_any_form_of_array_gives_the_bits_of_the_plain_one(form, method):
    sources, charges = cloud(400)
    targets = cloud(150, seed=1)[0]
    options = {"gradient": True, "method": method, "device": "cpu"}
    plain = ff.evaluate(ff.Laplace(), sources, charges, targets=targets, **options)
    make = FORMS[form]
    field = ff.evaluate(ff.Laplace(), make(sources), make(charges), targets=make(targets), **options)
    assert_right(field, sources, charges, targets)
    assert type(field.potential) is np.ndarray
    assert np.array_equal(field.potential, plain.potential)
    assert np.array_equal(field.gradient, plain.gradient)


@pytest.mark.parametrize("dtype", [*np.typecodes["AllInteger"], "?", "e", ">i4"])
def test_integers_and_halves_are_taken_and_give_double_precision(dtype):
    sources, charges = ((100 * values).astype(int).astype(dtype) for values in cloud(50))
    field = ff.evaluate(ff.Laplace(), sources, charges, gradient=True, tolerance=1e-12)
    assert field.potential.dtype == field.gradient.dtype == np.float64
    assert_right(field, sources, charges.astype(float), tolerance=1e-12)


def test_a_pending_sign_and_a_gradient_tape_do_not_reach_the_sum():
    torch = pytest.importorskip("torch")
    sources, charges = cloud(20)
    negated = torch.from_numpy(1j * charges).conj().imag
    assert_right(
        ff.evaluate(ff.Laplace(), torch.tensor(sources, requires_grad=True), negated), sources, -charges
    )


def test_a_float32_tolerance_means_what_it_prints():
    sources, charges = (values.astype("f") for values in cloud(20))
    assert_right(ff.evaluate(ff.Laplace(), sources, charges, tolerance=np.float32(1e-6)), sources, charges)


def test_python_numbers_of_any_kind_are_taken():
    line = [[0, 0, 0], [Fraction(1), 0, 0], [Decimal(10), 0.0, False]]
    for charges in (
        [1, 1, 1],
        array.array("i", [1, 1, 1]),
        np.broadcast_to(1.0, 3),
        [Fraction(1), 1, 1 + 0j],
    ):
        potential = ff.evaluate(ff.Laplace(), line, charges).potential
        assert 4 * np.pi * potential == pytest.approx([1.1, 10 / 9, 19 / 90], rel=1e-6)


@pytest.mark.parametrize(
    ("sources", "targets", "charges", "result"),
    ["ffff", "dffd", "fdfd", "ffdd", "ffFF", "dfFD", "ffDD", "ffid", (">f4", ">f4", ">c8", "F")],
)
def test_results_are_single_precision_only_when_positions_and_charges_all_are(
    sources, targets, charges, result
):
    x, q = cloud(200)
    x, y, q = x.astype(sources), cloud(70, 1)[0].astype(targets), (9 * q).astype(charges)
    field = ff.evaluate(ff.Laplace(), x, q, targets=y, gradient=True)
    assert field.potential.dtype == field.gradient.dtype == np.dtype(result)
    assert_right(field, x, q, y)


@pytest.mark.parametrize("shape", [(500,), (1, 500), (3, 500), (0, 500)])
@pytest.mark.parametrize("imaginary", [0, 1j])
@pytest.mark.parametrize("order", "CF")
def test_complex_charges_and_several_sets_lead_the_results(shape, imaginary, order):
    random = np.random.default_rng(2)
    sources, targets = cloud(500)[0], cloud(300, 1)[0]
    charges = np.asarray(random.normal(size=shape) + imaginary * random.normal(size=shape), order=order)
    plan = ff.Plan(ff.Laplace(), gradient=True, method="fmm").set_points(sources, targets)
    field = plan.evaluate(charges)
    assert field.gradient.dtype == charges.dtype
    assert_right(field, sources, charges, targets)
    assert plan.check(field, charges) <= 1e-6


@pytest.mark.parametrize("form", ["strided", "every other row", "reversed", "fortran", "big-endian", "list"])
@pytest.mark.parametrize(("sets", "count"), [((), 100), ((2,), 100), ((5,), 100), ((70,), 4), ((2,), 1)])
@pytest.mark.parametrize("complex", [False, True])
def test_any_layout_of_sets_of_dipoles_gives_the_bits_of_the_plain_one(form, sets, count, complex):
    make = (
        (lambda values: values.astype(values.dtype.newbyteorder())) if form == "big-endian" else FORMS[form]
    )
    charges, dipoles = normal((*sets, count), 1, complex), normal((*sets, count, 3), 2, complex)
    plan = ff.Plan(ff.Laplace(), hessian=True, device="cpu").set_points(cloud(count)[0], cloud(80, 1)[0])
    plain, field = plan.evaluate(charges, dipoles), plan.evaluate(make(charges), make(dipoles))
    assert np.array_equal(field.potential, plain.potential)
    assert np.array_equal(field.hessian, plain.hessian)
    other = ff.Field(make(field.potential), None, make(field.hessian))
    assert plan.check(other, charges, dipoles) == plan.check(plain, charges, dipoles) <= 1e-6


@pytest.mark.parametrize(
    ("kernel", "types"),
    [
        (ff.Yukawa(1), types)
        for types in ("ffff", "ffdd", "fdfd", "dffd", "ffFF", "fFfF", "ffhd", "fdFD", "f-ff")
    ]
    + [(ff.Helmholtz(1), types) for types in ("fffF", "dffD", "fFdD", "f-FF", "fi-D")],
    ids=str,
)
def test_the_results_type_follows_the_kernel_the_points_and_both_strengths(kernel, types):
    values = cloud(30)[0], 9 * normal((2, 30), 1), 9 * normal((2, 30, 3), 2)
    sources, charges, dipoles = (
        None if code == "-" else array.astype(code) for array, code in zip(values, types[:3], strict=True)
    )
    field = ff.evaluate(kernel, sources, charges, dipoles=dipoles, gradient=True, hessian=True)
    assert field.potential.dtype == field.gradient.dtype == field.hessian.dtype == np.dtype(types[3])
    assert_field(field, direct_sum(kernel, sources, charges, dipoles), 1e-6)


def test_dipoles_with_no_sources_no_targets_or_no_sets_give_zeros_or_empty_arrays():
    points = cloud(4)[0]
    field = ff.evaluate(ff.Helmholtz(1), [], dipoles=[], targets=points, hessian=True)
    assert np.array_equal(field.hessian, np.zeros((4, 3, 3), complex))
    field = ff.evaluate(ff.Yukawa(1), points, dipoles=[points] * 2, targets=[], hessian=True)
    assert field.hessian.shape == (2, 0, 3, 3)
    field = ff.evaluate(ff.Laplace(), points, dipoles=np.empty((0, 4, 3)), hessian=True)
    assert field.hessian.shape == (0, 4, 3, 3)


def test_a_complex_field_of_packed_records_is_taken():
    sources, charges = cloud(50)
    charges = charges * (1 + 2j)
    records = np.zeros(50, [("charge", "D"), ("mass", "d")])
    records["charge"] = charges
    assert_right(ff.evaluate(ff.Laplace(), sources, records["charge"]), sources, charges)


def test_what_is_not_asked_for_is_none():
    field = ff.evaluate(ff.Laplace(), *cloud(5))
    assert (field.potential.shape, field.gradient, field.hessian) == ((5,), None, None)


@pytest.mark.parametrize("nothing", [[], np.empty((0, 3)), np.empty((0, 3), int)])
def test_no_sources_give_zeros_no_targets_give_empty_arrays_and_one_point_gives_zero(nothing):
    sources, charges = cloud(4)
    field = ff.evaluate(ff.Laplace(), nothing, [], targets=sources, gradient=True)
    assert np.array_equal(field.potential, np.zeros(4))
    assert np.array_equal(field.gradient, np.zeros((4, 3)))
    field = ff.evaluate(ff.Laplace(), sources, 1j * charges, targets=nothing, gradient=True)
    assert (field.potential.shape, field.gradient.shape) == ((0,), (0, 3))
    assert ff.evaluate(ff.Laplace(), nothing, []).potential.shape == (0,)
    assert ff.evaluate(ff.Laplace(), [[1, 2, 3]], [4]).potential.tolist() == [0]


def test_inputs_are_neither_changed_nor_kept():
    sources, charges = cloud(600)
    given = sources.copy(), charges.copy()
    plan = ff.Plan(ff.Laplace(), method="fmm").set_points(given[0])
    plan.evaluate(given[1])
    assert np.array_equal(given[0], sources)
    assert np.array_equal(given[1], charges)
    given[0][:] = np.nan
    assert_right(plan.evaluate(charges), sources, charges)


@pytest.mark.parametrize("dtype", "fd")
def test_arrays_that_fit_are_not_copied(dtype):
    printed = run_script(f"""
        def peak():
            return next(int(line.split()[1]) * 1024 for line in open("/proc/self/status") if "VmHWM" in line)
        sources, charges = np.ones((4_000_000, 3), "{dtype}"), np.ones(4_000_000, "{dtype}")
        sources.flags.writeable = False
        plan = ff.Plan(ff.Laplace(), method="direct", device="cpu")
        before = peak()
        plan.set_points(sources, sources[:1] + 1)
        between = peak(), plan.stats()["bytes"]
        plan.evaluate(charges)
        print(between[0] - before - between[1], peak() - before - plan.stats()["bytes"])
    """)
    assert max(map(int, printed.split())) < 10e6

"""Bad input raises an exception that names the argument, and leaves the plan usable."""

import pickle
import re

import farfield as ff
import numpy as np
import pytest
from oracle import assert_right, cloud, run_script

SOURCES, CHARGES = cloud(20)


def spoilt(values, *changes):
    values = values.copy()
    for index, value in changes:
        values[index] = value
    return values


class OnAnotherDevice:
    def __dlpack_device__(self):
        return 10, 0


REFUSALS = [
    ({"sources": spoilt(SOURCES, ((7, 1), np.nan), (9, np.nan))}, ValueError, "sources[7] is NaN"),
    ({"sources": np.asfortranarray(spoilt(SOURCES, ((7, 2), np.inf)))}, ValueError, "sources[7] is infinite"),
    ({"targets": spoilt(SOURCES, ((19, 0), -np.inf))}, ValueError, "targets[19] is infinite"),
    ({"charges": spoilt(CHARGES, (3, np.nan), (5, np.inf))}, ValueError, "charges[3] is NaN"),
    ({"charges": spoilt(CHARGES + 0j, (3, complex(0, np.inf)))}, ValueError, "charges[3] is infinite"),
    ({"charges": [CHARGES, spoilt(CHARGES, (3, np.nan))]}, ValueError, "charges[1, 3] is NaN"),
    ({"charges": np.ma.masked_equal(CHARGES, CHARGES[4])}, ValueError, "charges[4] is masked"),
    ({"charges": [10**400] * 20}, ValueError, "charges holds a number beyond double precision"),
    ({"sources": SOURCES.T}, ValueError, "sources has shape (3, 20), but must be (n, 3); transpose it"),
    ({"sources": SOURCES.ravel()}, ValueError, "sources has shape (60,)"),
    ({"sources": SOURCES[None]}, ValueError, "sources has shape (1, 20, 3)"),
    ({"sources": 1.0}, ValueError, "sources has shape ()"),
    ({"targets": SOURCES[:, :2]}, ValueError, "targets has shape (20, 2)"),
    ({"sources": [[0, 0, 0], [1, 1]]}, ValueError, "sources is not a rectangular array"),
    ({"charges": CHARGES[1:]}, ValueError, "charges has shape (19,), but there are 20 sources"),
    ({"charges": CHARGES[:, None]}, ValueError, "charges has shape (20, 1)"),
    ({"charges": CHARGES[None, None]}, ValueError, "charges has shape (1, 1, 20)"),
    ({"charges": 1}, ValueError, "charges has shape ()"),
    ({"charges": None}, ValueError, "charges is missing"),
    ({"sources": None}, TypeError, "sources must be an array of numbers, not NoneType"),
    ({"sources": "points.csv"}, TypeError, "sources must be an array of numbers, not str"),
    ({"sources": iter(SOURCES)}, TypeError, "sources must be an array of numbers"),
    ({"sources": SOURCES + 0j}, TypeError, "sources is complex"),
    ({"charges": CHARGES.astype(str)}, TypeError, "charges must hold numbers"),
    ({"charges": np.zeros(20, "M8[s]")}, TypeError, "charges must hold numbers, not datetime64"),
    ({"charges": [1, 2, None] + [0] * 17}, TypeError, "charges[2] must be a number, not NoneType"),
    ({"charges": OnAnotherDevice()}, TypeError, "charges is on DLPack device type 10"),
    ({"kernel": "laplace"}, TypeError, "kernel must be a kernel such as Laplace(), not str"),
    ({"kernel": ff.Laplace}, TypeError, "not the class Laplace"),
    ({"tolerance": 0}, ValueError, "tolerance is 0; it must be from 1e-12 to 1e-1"),
    ({"tolerance": 1e-17}, ValueError, "tolerance is 1e-17"),
    ({"tolerance": 0.5}, ValueError, "tolerance is 0.5"),
    ({"tolerance": np.nan}, ValueError, "tolerance is nan"),
    ({"tolerance": "1e-6"}, TypeError, "tolerance must be a number, not str"),
    (
        {"sources": SOURCES.astype("f"), "charges": CHARGES.astype("f"), "tolerance": 1e-7},
        ValueError,
        "tolerance is 1e-07, but float32 positions and strengths",
    ),
    ({"method": "fast"}, ValueError, 'unknown method "fast"'),
    ({"method": "\ud800"}, ValueError, "method"),
    ({"method": None}, TypeError, "method must be a string"),
    ({"device": "tpu"}, ValueError, 'unknown device "tpu"'),
    ({"device": "cuda:99"}, ValueError, 'device "cuda:99" is not available'),
    ({"device": 0}, TypeError, "device must be a string"),
    ({"threads": 0}, ValueError, "threads is 0"),
    ({"threads": 10**6}, ValueError, "threads is 1000000"),
    ({"threads": 10**30}, ValueError, "threads is 1000000"),
    ({"threads": 1.5}, TypeError, "threads must be a whole number"),
    ({"gradient": "no"}, TypeError, "gradient must be True or False"),
    ({"hessian": "no"}, TypeError, "hessian must be True or False"),
    ({"dipoles": spoilt(SOURCES, ((4, 2), np.nan), (6, np.inf))}, ValueError, "dipoles[4] is NaN"),
    ({"dipoles": spoilt(SOURCES + 0j, ((4, 1), complex(0, np.inf)))}, ValueError, "dipoles[4] is infinite"),
    (
        {"charges": None, "dipoles": [SOURCES, spoilt(SOURCES, (8, np.nan))]},
        ValueError,
        "dipoles[1, 8] is NaN",
    ),
    ({"dipoles": SOURCES.T}, ValueError, "it must be (20, 3), or (sets, 20, 3); transpose it"),
    ({"dipoles": SOURCES[1:]}, ValueError, "dipoles has shape (19, 3), but there are 20 sources"),
    ({"dipoles": CHARGES}, ValueError, "dipoles has shape (20,)"),
    ({"dipoles": SOURCES[None]}, ValueError, "dipoles has shape (1, 20, 3), but charges has shape (20,)"),
    ({"charges": [CHARGES] * 3, "dipoles": [SOURCES] * 2}, ValueError, "the same number of sets"),
    ({"dipoles": "up"}, TypeError, "dipoles must be an array of numbers"),
    ({"sources": 1e-110 * SOURCES, "hessian": True}, ValueError, "hessian[0] overflows double precision"),
    ({"sources": 1e-200 * SOURCES, "gradient": True}, ValueError, "overflows double precision"),
    (
        {"sources": (1e-9 * SOURCES).astype("f"), "charges": np.full(20, 1e38, "f")},
        ValueError,
        "potential[0] overflows single precision",
    ),
]


@pytest.mark.parametrize(("changes", "error", "message"), REFUSALS, ids=[row[2] for row in REFUSALS])
def test_bad_arguments_are_refused_by_name(changes, error, message):
    with pytest.raises(error, match=re.escape(message)):
        ff.evaluate(**{"kernel": ff.Laplace(), "sources": SOURCES, "charges": CHARGES, **changes})


@pytest.mark.parametrize(
    ("kernel", "value", "error", "message"),
    [
        (ff.Helmholtz, 5 - 1j, ValueError, "k is 5-1i"),
        (ff.Helmholtz, np.nan, ValueError, "k is nan"),
        (ff.Helmholtz, complex(0, np.inf), ValueError, "k is 0+infi"),
        (ff.Helmholtz, 10**400, ValueError, "k is beyond double precision"),
        (ff.Helmholtz, "5", TypeError, "k must be a number, not str"),
        (ff.Helmholtz, [5], TypeError, "k must be a number, not list"),
        (ff.Helmholtz, True, TypeError, "k must be a number, not bool"),
        (ff.Yukawa, -1, ValueError, "kappa is -1"),
        (ff.Yukawa, np.inf, ValueError, "kappa is inf"),
        (ff.Yukawa, 1j, TypeError, "kappa must be a real number, not complex"),
        (ff.Yukawa, None, TypeError, "kappa must be a number, not NoneType"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_kernel_is_refused_when_it_is_made(kernel, value, error, message):
    with pytest.raises(error, match=re.escape(message)):
        kernel(value)


def test_a_plan_keeps_its_points_through_refusals():
    plan = ff.Plan(ff.Laplace(), gradient=True)
    for call in (lambda: plan.evaluate(CHARGES), plan.as_operator):
        with pytest.raises(ValueError, match="no points; call set_points first"):
            call()
    plan.set_points(SOURCES)
    with pytest.raises(ValueError, match=r"sources\[0\] is NaN"):
        plan.set_points(np.full((5, 3), np.nan, "f"))
    with pytest.raises(ValueError, match=r"charges\[0\] is NaN"):
        plan.evaluate(np.nan * CHARGES)
    field = plan.evaluate(CHARGES.astype("f"))
    assert field.potential.dtype == np.float64
    assert_right(field, SOURCES, CHARGES.astype("f"))


def test_check_refuses_a_field_that_is_not_the_plans():
    plan = ff.Plan(ff.Laplace(), gradient=True).set_points(SOURCES)
    field = plan.evaluate(CHARGES)
    for arguments, error, message in [
        ((field.potential, CHARGES), TypeError, "field must be a Field"),
        ((ff.Field(field.potential), CHARGES), ValueError, "field.gradient is None"),
        (
            (ff.Field(field.potential[1:], field.gradient), CHARGES),
            ValueError,
            "field.potential has shape (19,)",
        ),
        ((field, 1j * CHARGES), TypeError, "field.potential is real, but"),
        ((field, CHARGES, None, 0), ValueError, "samples is 0"),
    ]:
        with pytest.raises(error, match=re.escape(message)):
            plan.check(*arguments)


def test_check_refuses_a_field_without_the_plans_hessian_or_the_kernels_type():
    plan = ff.Plan(ff.Helmholtz(1), hessian=True).set_points(SOURCES)
    field = plan.evaluate(CHARGES)
    with pytest.raises(ValueError, match="field.hessian is None"):
        plan.check(ff.Field(field.potential), CHARGES)
    with pytest.raises(TypeError, match="field.hessian is real"):
        plan.check(ff.Field(field.potential, None, field.hessian.real), CHARGES)


@pytest.mark.parametrize("dtype", "fd")
def test_a_plan_works_after_a_refused_step(dtype):
    plan = ff.Plan(ff.Laplace()).set_points(SOURCES)
    moved = (SOURCES[:9] + 1).astype(dtype)
    with pytest.raises(ValueError, match=r"sources\[2\] is NaN"):
        plan.step(spoilt(moved, (2, np.nan)), CHARGES[:9])
    with pytest.raises(ValueError, match=r"charges has shape \(20,\), but there are 9 sources"):
        plan.step(moved, CHARGES)
    assert plan.evaluate(CHARGES.astype("f")).potential.dtype == np.float64
    with pytest.raises(ValueError, match=r"dipoles\[5\] is NaN"):
        plan.step(moved, dipoles=spoilt(moved, (5, np.nan)))
    field = plan.evaluate(CHARGES[:9].astype("f"))
    assert field.potential.dtype == dtype
    assert_right(field, moved, CHARGES[:9].astype("f"))


def test_a_plan_says_that_it_cannot_be_pickled():
    with pytest.raises(TypeError, match="make one in each process"):
        pickle.dumps(ff.Plan(ff.Laplace()))


def test_a_job_too_large_is_refused_with_its_bytes_before_anything_is_copied():
    printed = run_script("""
        import resource
        resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))
        for count in (10**9, 10**9 + 1):
            try:
                ones = np.broadcast_to(1, (count, 3))
                ff.evaluate(ff.Laplace(), ones, ones[:, 0], device="cpu")
            except (MemoryError, ValueError) as error:
                print(repr(error))
    """)
    assert int(re.search(r"MemoryError\('the sum needs (\d+) bytes", printed)[1]) > 32e9
    assert "ValueError('sources has 1000000001 points; the limit is 1000000000')" in printed


def test_no_mix_of_odd_arguments_does_worse_than_raise():
    odd = [
        None,
        0,
        -1,
        2.5,
        np.nan,
        10**400,
        1j,
        "",
        "cpu",
        b"abc",
        [],
        [[]],
        [None],
        {},
        object(),
        range(3),
        True,
    ]
    odd += [
        np.zeros(shape, dtype) for shape in [(), (0,), (3,), (0, 3), (3, 0), (3, 3)] for dtype in "dfD?OUV"
    ]
    odd += [np.ones((1,) * 32), np.full((3, 3), 1e308), np.eye(3) * 5e-324, np.eye(3), np.ones(3)]
    names = [
        "sources",
        "charges",
        "dipoles",
        "targets",
        "gradient",
        "hessian",
        "tolerance",
        "method",
        "device",
        "threads",
    ]
    random = np.random.default_rng(3)
    results = 0
    for _ in range(3000):
        arguments = {"sources": np.eye(3), "charges": np.ones(3), "device": "cpu"}
        arguments |= {str(name): odd[random.integers(len(odd))] for name in random.choice(names, 2)}
        try:
            field = ff.evaluate(ff.Laplace(), **arguments)
        except (TypeError, ValueError) as error:
            assert re.search("|".join([*names, "potential"]), str(error)), arguments
            assert "incompatible function arguments" not in str(error), arguments
        else:
            assert np.isfinite(field.potential).all()
            results += 1
    assert results > 20

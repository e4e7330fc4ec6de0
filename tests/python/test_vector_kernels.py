"""The Stokes, Kelvin and Maxwell kernels against matrices made in NumPy, and against `fmm3dpy`."""

import farfield as ff
import numpy as np
import pytest
from farfield import fmm3d
from oracle import assert_close, cloud, normal

SOURCES, TARGETS = cloud(30)[0], cloud(12, 1)[0] + 0.5
KERNELS = [ff.Stokes(2), ff.Kelvin(3, 0.25), ff.Maxwell(4 + 1j)]
ZK = 2 + 0.3j

each_kernel = pytest.mark.parametrize("kernel", KERNELS, ids=lambda kernel: type(kernel).__name__)


def blocks(kernel, targets):
    """The kernel from each source to each target, as `(t, 3, n, 3)`."""
    apart = targets[:, None] - SOURCES
    r = np.linalg.norm(apart, axis=-1)[..., None, None]
    radial = apart[..., :, None] * apart[..., None, :] / r**2
    if isinstance(kernel, ff.Maxwell):
        q = 1j / (kernel.k * r)
        values = np.exp(1j * kernel.k * r) * ((1 + q + q * q) * np.eye(3) - (1 + 3 * q + 3 * q * q) * radial)
    else:
        mu, nu = (kernel.viscosity, 0.5) if isinstance(kernel, ff.Stokes) else vars(kernel).values()
        values = ((3 - 4 * nu) * np.eye(3) + radial) / (4 * mu * (1 - nu))
    return (values / (4 * np.pi * r)).swapaxes(1, 2)


@each_kernel
def test_sets_of_vector_charges_give_the_field_and_its_gradient(kernel):
    charges = normal((2, 30, 3), 1, True)
    field = ff.evaluate(kernel, SOURCES, charges, targets=TARGETS, gradient=True, tolerance=1e-10)

    def exact(shift):
        return np.einsum("tinj,snj->sti", blocks(kernel, TARGETS + shift), charges)

    slopes = np.stack([(exact(step) - exact(-step)) / 2e-6 for step in 1e-6 * np.eye(3)], axis=-1)
    assert_close(field.potential, exact(0), 1e-10)
    assert_close(field.gradient, slopes, 1e-7)
    assert field.hessian is None
    if isinstance(kernel, ff.Maxwell):
        assert field.pressure is None
        assert_close(field.curl[..., 2], slopes[..., 1, 0] - slopes[..., 0, 1], 1e-7)
    else:
        assert (field.curl, field.pressure.shape) == (None, (2, 12))


@each_kernel
def test_the_operator_of_a_vector_kernel_is_its_matrix_with_the_adjoint(kernel):
    pytest.importorskip("scipy")
    operator = ff.Plan(kernel, tolerance=1e-10).set_points(SOURCES, TARGETS).as_operator()
    matrix = blocks(kernel, TARGETS).reshape(36, 90)
    assert_close(operator @ np.eye(90), matrix, 1e-10)
    assert_close(operator.H @ np.arange(36), matrix.conj().T @ np.arange(36), 1e-10)


@pytest.mark.parametrize("dtype", ["f", "d"])
def test_a_step_with_stresslets_meets_the_tolerance_at_every_target_together(dtype):
    points, forces, stresslets, normals = (
        array.astype(dtype) for array in (cloud(2000)[0], *normal((3, 2000, 3), 1, False))
    )
    layer = {"stresslets": stresslets, "normals": normals}
    plan = ff.Plan(ff.Kelvin(1, 0.3), gradient=True, tolerance=1e-4, method="fmm")
    field = plan.step(points, forces, **layer)
    exact = ff.evaluate(
        ff.Kelvin(1, 0.3), points.astype(float), forces, **layer, gradient=True, method="direct"
    )
    for name in ("potential", "gradient", "pressure"):
        assert getattr(field, name).dtype == dtype
        assert_close(getattr(field, name), getattr(exact, name), 1e-4)
    assert plan.check(field, forces, **layer) <= 1e-4 < plan.check(field, forces)


def test_a_flat_membrane_has_no_pressure_in_its_plane_and_needs_no_second_pass():
    points = cloud(3000)[0] * [1, 1, 0]
    plan = ff.Plan(ff.Stokes(), tolerance=1e-4, method="fmm")
    field = plan.step(points, normal((3000, 3), 1, False) * [0, 0, 1])
    assert plan.stats()["passes"] == 1
    assert np.abs(field.pressure).max() < 1e-2 * np.abs(field.potential).max()


@pytest.mark.parametrize(
    ("kernel", "arguments", "message"),
    [
        (ff.Stokes(), {"charges": np.ones(30)}, r"charges has shape \(30,\)"),
        (ff.Stokes(), {"dipoles": SOURCES}, "a vector kernel takes none"),
        (ff.Stokes(), {"stresslets": SOURCES}, "normals is missing"),
        (ff.Stokes(), {"stresslets": [SOURCES], "normals": [SOURCES]}, "the sets share them"),
        (ff.Stokes(), {"charges": SOURCES, "hessian": True}, "hessian is asked for"),
        (ff.Stokes(), {"stresslets": SOURCES * np.nan, "normals": SOURCES}, r"stresslets\[0\] is NaN"),
        (ff.Laplace(), {"stresslets": SOURCES, "normals": SOURCES}, "only Stokes and Kelvin"),
    ],
)
def test_strengths_that_do_not_suit_the_kernel_are_refused_by_name(kernel, arguments, message):
    with pytest.raises(ValueError, match=message):
        ff.evaluate(kernel, SOURCES, **arguments)


def assert_same_output(out, expected):
    for name, found in vars(out).items():
        right = getattr(expected, name)
        if right is None or name == "ier":
            assert found is None or name == "ier", name
        else:
            assert found.shape == right.shape, name
            assert found.flags.f_contiguous
            assert np.linalg.norm(found - right) <= 1e-10 * max(np.linalg.norm(right), 1), name


@pytest.mark.parametrize("nd", [1, 2])
@pytest.mark.parametrize(
    "names",
    ["stoklet", "strslet strsvec", "rotlet rotvec", "stoklet strslet strsvec rotlet rotvec doublet doubvec"],
)
def test_the_stokes_functions_give_what_fmm3dpy_does(names, nd):
    peer = pytest.importorskip("fmm3dpy")
    given = {name: normal((nd, 3, 30), seed, False).squeeze() for seed, name in enumerate(names.split())}
    for level, at_targets, targets in [(3, 3, TARGETS.T), (0, 2, TARGETS.T), (3, 1, TARGETS.T), (1, 1, None)]:
        call = dict(
            given, eps=1e-12, sources=SOURCES.T, targets=targets, ifppreg=level, ifppregtarg=at_targets, nd=nd
        )
        expected = peer.stfmm3d(**call)
        assert_same_output(fmm3d.stfmm3d(**call), expected)
        assert_same_output(fmm3d.st3ddir(**call), expected)


@pytest.mark.parametrize("nd", [1, 2])
@pytest.mark.parametrize("names", ["h_current", "e_current", "e_charge", "h_current e_current e_charge"])
def test_the_maxwell_functions_give_what_fmm3dpy_does(names, nd):
    peer = pytest.importorskip("fmm3dpy")
    given = {
        name: normal((nd, 1 if name == "e_charge" else 3, 30), seed, True).squeeze()
        for seed, name in enumerate(names.split())
    }
    for flags in [{"ifE": 1, "ifcurlE": 1, "ifdivE": 1}, {"ifcurlE": 1}]:
        call = dict(given, **flags, eps=1e-12, zk=ZK, sources=SOURCES.T, targets=TARGETS.T, nd=nd)
        expected = peer.emfmm3d(**call)
        assert_same_output(fmm3d.emfmm3d(**call), expected)
        assert_same_output(fmm3d.em3ddir(**call), expected)

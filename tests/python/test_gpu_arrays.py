"""Arrays on a GPU, from each library that is installed, or from a stand-in under the CUDA emulator."""

import contextlib
import ctypes
import multiprocessing
import sys
from types import SimpleNamespace

import emulated_arrays
import farfield as ff
import numpy as np
import pytest
from oracle import assert_field, assert_right, cloud, direct_sum, normal

pytestmark = pytest.mark.skipif(len(ff.devices()) < 2, reason="needs a GPU")
emulated = pytest.mark.skipif(not emulated_arrays.LIBRARY, reason="needs the emulator")
OPTIONS = {"gradient": True, "tolerance": 1e-2, "method": "fmm"}


@pytest.fixture(params=["emulated"] if emulated_arrays.LIBRARY else ["cupy", "torch", "jax"])
def library(request):
    if request.param == "emulated":
        return SimpleNamespace(put=emulated_arrays.Array, get=lambda array: array.values)
    module = pytest.importorskip(request.param)
    if request.param == "cupy":
        return SimpleNamespace(put=module.asarray, get=module.asnumpy)
    if request.param == "torch":
        return SimpleNamespace(
            put=lambda values: module.as_tensor(values, device="cuda"), get=lambda array: array.cpu().numpy()
        )
    module.config.update("jax_enable_x64", True)
    return SimpleNamespace(put=module.device_put, get=np.asarray)


def fetched(library, field, like):
    assert type(field.potential) is type(field.gradient) is type(like)
    assert field.gradient.__dlpack_device__() == like.__dlpack_device__()
    hessian = None if field.hessian is None else library.get(field.hessian)
    return ff.Field(library.get(field.potential), library.get(field.gradient), hessian)


FORMS = {
    "double": lambda x, q: (x, q),
    "single": lambda x, q: (x.astype("f"), q.astype("f")),
    "integers": lambda x, q: ((1000 * x).astype("i2"), (100 * q).astype("i8")),
    "strided": lambda x, q: (np.asfortranarray(x), np.column_stack([x, q])[:, 3]),
    "complex sets": lambda x, q: (x.astype("f"), np.stack([q + 1j * q[::-1], 2j * q]).astype("F")),
}


@pytest.mark.parametrize("form", FORMS)
def test_results_stay_on_the_gpu_in_the_callers_kind_of_array(library, form):
    sources, charges = FORMS[form](*cloud(300))
    on_gpu = library.put(sources), library.put(charges)
    plan = ff.Plan(ff.Laplace(), **OPTIONS).set_points(on_gpu[0])
    field = plan.evaluate(on_gpu[1])
    assert plan.stats()["device"] == "cuda:0"
    assert plan.check(field, on_gpu[1]) <= 1e-2
    on_host = fetched(library, field, on_gpu[0])
    assert on_host.gradient.dtype == (float if form == "integers" else charges.dtype)
    assert_right(on_host, sources, charges, tolerance=1e-2)


# The kernel, the results' type, and what becomes of the complex charges and dipoles of two sets.
STRENGTHS = {
    "dipoles alone": (ff.Laplace(), "d", lambda q, d: (None, d[0].real.copy())),
    "integer sets": (ff.Yukawa(1), "d", lambda q, d: ((9 * q.real).astype("i4"), (9 * d.real).astype("i1"))),
    "real under waves": (ff.Helmholtz(2), "F", lambda q, d: (q[0].real.astype("f"), d[0].real.astype("f"))),
    "complex sets": (ff.Helmholtz(2 + 1j), "F", lambda q, d: (q.astype("F"), d.astype("F"))),
    "strided complex sets": (ff.Laplace(), "D", lambda q, d: (np.asfortranarray(q), np.asfortranarray(d))),
}


@pytest.mark.parametrize("form", STRENGTHS)
def test_dipoles_complex_numbers_and_sets_stay_on_the_gpu(library, form):
    kernel, dtype, make = STRENGTHS[form]
    sources = cloud(80)[0].astype("f")
    strengths = make(normal((2, 80), 1, True), normal((2, 80, 3), 2, True))
    on_gpu = [None if array is None else library.put(array) for array in strengths]
    plan = ff.Plan(kernel, gradient=True, hessian=True, tolerance=1e-4, method="direct", device="cuda")
    field = plan.set_points(sources).evaluate(*on_gpu)
    assert plan.check(field, *on_gpu) <= 1e-4
    on_host = fetched(library, field, on_gpu[1])
    assert on_host.hessian.dtype == dtype
    assert_field(on_host, direct_sum(kernel, sources, *strengths), 1e-4)


def test_steps_on_the_gpu_give_the_bits_of_two_calls(library):
    sources, charges = cloud(300)
    stepping, plain = (ff.Plan(ff.Laplace(), **OPTIONS) for _ in range(2))
    for shift in (0, 1e-4):
        arrays = library.put(sources + shift * normal((300, 3), 1)), library.put(charges)
        found = fetched(library, stepping.step(*arrays), arrays[0])
        expected = fetched(library, plain.set_points(arrays[0]).evaluate(arrays[1]), arrays[0])
        assert np.array_equal(found.gradient, expected.gradient)


@pytest.mark.parametrize("name", ["sources", "charges", "targets"])
def test_one_array_on_the_gpu_takes_the_sum_there(library, name):
    arrays = dict(zip(["sources", "charges", "targets"], [*cloud(40), cloud(9, 1)[0]], strict=True))
    moved = library.put(arrays[name])
    field = ff.evaluate(ff.Laplace(), **{**arrays, name: moved}, gradient=True)
    assert_right(fetched(library, field, moved), **arrays)


def test_no_targets_give_empty_arrays_on_the_gpu(library):
    sources, charges = map(library.put, cloud(5))
    field = ff.evaluate(ff.Laplace(), sources, charges, targets=library.put(np.empty((0, 3))), gradient=True)
    assert fetched(library, field, sources).gradient.shape == (0, 3)
    field = ff.evaluate(ff.Laplace(), library.put(np.empty((0, 3))), [], targets=np.eye(3), gradient=True)
    assert fetched(library, field, sources).potential.tolist() == [0, 0, 0]


def test_bad_gpu_arrays_are_refused_by_name(library):
    sources, charges = cloud(10)
    with pytest.raises(ValueError, match='sources is in the memory of cuda:0.*set the device to "cuda:0"'):
        ff.evaluate(ff.Laplace(), library.put(sources), charges, device="cpu")
    with pytest.raises(TypeError, match="sources is on a GPU, so it must hold"):
        ff.evaluate(ff.Laplace(), library.put(sources.astype("e")), charges)
    charges[6] = np.nan
    with pytest.raises(ValueError, match=r"charges\[6\] is NaN"):
        ff.evaluate(ff.Laplace(), sources, library.put(charges))
    dipoles = np.ones((2, 10, 3), complex)
    dipoles[1, 4, 2] = np.inf
    with pytest.raises(ValueError, match=r"dipoles\[1, 4\] is infinite"):
        ff.evaluate(ff.Laplace(), sources, dipoles=library.put(dipoles))


@emulated
def test_a_library_without_from_dlpack_gets_a_result_that_any_other_can_take():
    class Foreign:
        def __init__(self, values):
            array = emulated_arrays.Array(values)
            self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__

    sources, charges = cloud(30)
    potential = ff.evaluate(ff.Laplace(), Foreign(sources), charges).potential
    assert_right(ff.Field(emulated_arrays.from_dlpack(potential).values), sources, charges)


@emulated
def test_a_library_that_would_round_the_results_is_refused(monkeypatch):
    fetch = emulated_arrays.from_dlpack
    monkeypatch.setattr(emulated_arrays, "from_dlpack", lambda exported: fetch(exported).values.astype("f"))
    sources, charges = cloud(30)
    with pytest.raises(TypeError, match="jax_enable_x64"):
        ff.evaluate(ff.Laplace(), emulated_arrays.Array(sources.astype("f")), charges)


@emulated
def test_a_tensor_is_resolved_and_exported_with_its_own_gpu_current(monkeypatch):
    current = []

    @contextlib.contextmanager
    def make_current(device):
        current.append(device)
        yield
        current.pop()

    class Tensor(emulated_arrays.Array):
        device = "cuda:0"
        detach = resolve_conj = lambda self: self

        def resolve_neg(self):
            return Tensor(-self.values)

        def __dlpack__(self, **options):
            assert current == [self.device]
            return super().__dlpack__(**options)

    monkeypatch.setitem(sys.modules, "torch", SimpleNamespace(cuda=SimpleNamespace(device=make_current)))
    sources, charges = cloud(30)
    potential = ff.evaluate(ff.Laplace(), sources, Tensor(charges)).potential
    assert_right(ff.Field(potential.values), sources, -charges)


@emulated
def test_arrays_that_fit_are_used_in_place_and_results_are_freed(monkeypatch):
    def free_bytes():
        free, total = ctypes.c_size_t(), ctypes.c_size_t()
        emulated_arrays.cuda("_Z14cudaMemGetInfoPmS_", ctypes.byref(free), ctypes.byref(total))
        return free.value

    monkeypatch.delattr(emulated_arrays, "from_dlpack")
    sources, charges = map(emulated_arrays.Array, cloud(512))
    before = free_bytes()
    field = ff.evaluate(ff.Laplace(), sources, charges)
    assert before - free_bytes() == 512 * 8
    del field
    assert free_bytes() == before

    on_gpu, on_host = (ff.Plan(ff.Laplace(), device="cuda") for _ in range(2))
    on_gpu.set_points(sources).evaluate(charges)
    on_host.set_points(sources.values).evaluate(charges.values)
    assert on_host.stats()["bytes"] - on_gpu.stats()["bytes"] == 512 * (24 + 8)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_child_forked_after_cuda_started_uses_the_cpu_and_says_why():
    sources, charges = cloud(1100)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert "spawn" in pool.apply(ff.why_no_gpu)
        assert_right(pool.apply(ff.evaluate, (ff.Laplace(), sources, charges)), sources, charges)


def test_products_of_a_boundary_operator_and_potentials_stay_on_the_gpu(library):
    mesh, kernel = ff.shapes.sphere(elements=20).scaled([1, 2, 1]), ff.Helmholtz(1)
    operator = ff.bem.double_layer(kernel, mesh, device="cuda")
    dense, x = operator.to_dense(), mesh.centroids + 1j * mesh.normals[::-1]
    assert np.allclose(library.get(operator @ library.put(x)), dense @ x, atol=1e-3)
    assert np.allclose(library.get(operator.T @ library.put(x[:, 0])), dense.T @ x[:, 0], atol=1e-3)
    inside = ff.bem.double_layer_potential(ff.Laplace(), mesh, library.put(np.ones(20, "f")), [[0, 0, 0]])
    assert np.allclose(library.get(inside), -1, atol=1e-3)


def test_a_simulation_starts_from_arrays_on_the_gpu_and_stays_there(library):
    bodies = ff.nbody.plummer(200)
    arrays = [array.astype("f") for array in (bodies.positions, bodies.velocities, bodies.charges)]
    on_gpu = ff.nbody.Simulation(*map(library.put, arrays), ff.Gravity(0.1))
    on_host = ff.nbody.Simulation(*arrays, ff.Gravity(0.1), device="cpu")
    for run in (on_gpu, on_host):
        run.step(0.1, 2)
    assert on_gpu.stats()["device"] == "cuda:0"
    np.testing.assert_allclose(on_gpu.velocities, on_host.velocities, atol=1e-3)

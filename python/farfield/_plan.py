"""Sums of a Green's function over points."""

from __future__ import annotations

import functools
import math
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn

import numpy as np

from farfield import _arguments, _arrays, _core
from farfield._arrays import AnyArray, Array, Home, Strengths
from farfield._field import Field
from farfield._kernels import Kernel, Maxwell, VectorKernel, native_kernel
from farfield._turns import Turns

if TYPE_CHECKING:
    from scipy.sparse.linalg import LinearOperator

_TIGHTEST_SINGLE_TOLERANCE = 1e-6


class _Output(NamedTuple):
    name: str
    shape: tuple[int, ...]  # At one target.


class Plan:
    """A sum that keeps its tree and buffers, for many sets of strengths or for moving points.

    Threads may share a plan, and then take turns. Its arguments are those of `evaluate`, and three more.

    Args:
        usual_sets: Any number of sets works, but the tree suits this one.
        usual_sums: How many sums the plan will do. The automatic method spreads its set-up over them.
        normwise: For iterative solvers. The sum is then one linear map, whose error is about `tolerance`
            times the norm of its matrix times that of the strengths. No result is checked or repeated.

    >>> import numpy as np, farfield as ff
    >>> points = np.random.default_rng(0).random((1000, 3))
    >>> plan = ff.Plan(ff.Laplace(), gradient=True, tolerance=1e-4).set_points(points)
    >>> field = plan.evaluate(np.ones(1000))
    >>> plan.check(field, np.ones(1000)) <= 1e-4
    True
    """

    def __init__(
        self,
        kernel: Kernel,
        *,
        gradient: bool = False,
        hessian: bool = False,
        tolerance: float = 1e-6,
        method: str = "auto",
        device: str = "auto",
        threads: int | None = None,
        usual_sets: int = 1,
        usual_sums: int = 1,
        normwise: bool = False,
    ) -> None:
        native = native_kernel("kernel", kernel)
        self._kernel = kernel
        self._gradient = _arguments.flag("gradient", gradient)
        self._hessian = _arguments.flag("hessian", hessian)
        self._tolerance = _arguments.number("tolerance", tolerance)
        self._method = _arguments.text("method", method)
        self._device = _arguments.text("device", device)
        self._core = _core.Plan(
            native,
            self._gradient,
            self._hessian,
            self._tolerance,
            method,
            device,
            _arguments.thread_count(threads),
            _arguments.count("usual_sets", usual_sets),
            _arguments.count("usual_sums", usual_sums),
            _arguments.flag("normwise", normwise),
        )
        self._complex_kernel = _core.is_complex(native)
        self._vector = isinstance(kernel, VectorKernel)
        self._outputs = _outputs_of(kernel, self._gradient, self._hessian)
        self._turns = Turns()
        self._single_points = False
        self._home: Home | None = None

    def set_points(self, sources: AnyArray, targets: AnyArray | None = None) -> Plan:
        """Builds the tree on a copy of the points, reusing the plan's buffers, and returns the plan.

        Both have shape `(n, 3)`. Without `targets`, the sources are the targets. If they are refused, the
        earlier points stay.
        """
        return self._set_points(*_clouds(sources, targets))

    def evaluate(
        self,
        charges: AnyArray | None = None,
        dipoles: AnyArray | None = None,
        *,
        stresslets: AnyArray | None = None,
        normals: AnyArray | None = None,
    ) -> Field:
        """The field of these strengths, which are as for `evaluate`. A leading axis holds sets."""
        with self._turns.lock:
            return self._evaluate(
                Strengths((charges, dipoles, stresslets, normals), self._counts()[0], self._vector)
            )

    def step(
        self,
        sources: AnyArray,
        charges: AnyArray | None = None,
        dipoles: AnyArray | None = None,
        targets: AnyArray | None = None,
        *,
        stresslets: AnyArray | None = None,
        normals: AnyArray | None = None,
    ) -> Field:
        """`set_points` and then `evaluate`, with the same bits.

        For points that have moved a little, in arrays on the plan's GPU, it waits for the device once
        instead of twice.
        """
        points = _clouds(sources, targets)
        strengths = Strengths((charges, dipoles, stresslets, normals), points[0].shape[0], self._vector)
        with self._turns.lock:
            if _kind_of(*points) != (self._single_points, self._home):
                # A step that fails does not tell whether it took the points, which here would matter.
                return self._set_points(*points)._evaluate(strengths)
            results, home = self._new_results(strengths, (points[1] or points[0]).shape[0])
            self._core.step(points[0].data, points[1].data if points[1] else None, strengths.data, results)
        return self._field_of(results, home)

    def check(
        self,
        field: Field,
        charges: AnyArray | None = None,
        dipoles: AnyArray | None = None,
        samples: int = 256,
        *,
        stresslets: AnyArray | None = None,
        normals: AnyArray | None = None,
    ) -> float:
        """The error of `field`, in the measure that `tolerance` bounds: the worst of its outputs and sets.

        It is measured against a double-precision direct sum at `samples` targets, and at some where the
        field stands out.
        """
        if not isinstance(field, Field):
            raise _arguments.wrong_type("field", "a Field", field)
        samples = _arguments.count("samples", samples)
        with self._turns.lock:
            sources, targets = self._counts()
            strengths = Strengths((charges, dipoles, stresslets, normals), sources, self._vector)
            shape = (*strengths.sets, targets)
            complex = self._complex_kernel or strengths.complex
            arrays = tuple(
                _output(output.name, getattr(field, output.name), shape + output.shape, complex)
                if output
                else None
                for output in self._outputs
            )
            return self._core.check(strengths.data, arrays, samples)

    def stats(self) -> dict[str, Any]:
        """What the latest calls did: device, method, degree, levels, leaves, bytes, `seconds` by phase."""
        with self._turns.lock:
            return self._core.stats()

    def estimate(self, sources: int, targets: int | None = None) -> dict[str, Any]:
        """The `device`, the `method` and about the `bytes` that this many points would take.

        >>> import farfield as ff
        >>> ff.Plan(ff.Laplace(), device="cpu").estimate(10**6)["method"]
        'fmm'
        """
        sources = _arguments.count("sources", sources, 0)
        targets = None if targets is None else _arguments.count("targets", targets, 0)
        with self._turns.lock:
            device, method, size = self._core.estimate(sources, targets)
        return {"device": device, "method": method, "bytes": size}

    def as_operator(self, *, dipoles: bool = False) -> LinearOperator:
        """The matrix from charges to potential, with its adjoint, for SciPy's solvers. It needs SciPy.

        It works in double precision on a copy of the points, so the plan may go on to others. With
        `dipoles`, the matrix takes those instead of charges, flattened to `3 n` numbers. A vector kernel's
        charges and potential are flattened too.

        >>> import farfield as ff
        >>> matrix = ff.Plan(ff.Laplace()).set_points([[0, 0, 0], [1, 0, 0]], [[0, 0, 2]]).as_operator()
        >>> (matrix @ [1, 1]).shape, (matrix.H @ [1]).shape
        ((1,), (2,))
        """
        from scipy.sparse.linalg import LinearOperator

        dipoles = _arguments.flag("dipoles", dipoles)
        if dipoles and self._vector:
            raise ValueError("dipoles is True, but a vector kernel takes none")
        forward = self._derived(adjoint=False, gradient=False)
        backward = functools.cache(lambda: forward._derived(adjoint=True, gradient=dipoles))
        sources, targets = forward._counts()

        given = (sources, 3) if dipoles or self._vector else (sources,)
        found = (targets, 3) if self._vector else (targets,)

        def apply(columns: Any) -> Any:
            sets = np.shape(columns)[1:]
            rows = np.asarray(columns).T.reshape(sets + given)
            field = forward.evaluate(None, rows) if dipoles else forward.evaluate(rows)
            return field.potential.reshape(*sets, math.prod(found)).T

        def apply_adjoint(columns: Any) -> Any:
            sets = np.shape(columns)[1:]
            field = backward().evaluate(np.asarray(columns).T.reshape(sets + found))
            return (field.gradient if dipoles else field.potential).reshape(*sets, math.prod(given)).T

        return LinearOperator(
            (math.prod(found), math.prod(given)),
            apply,
            apply_adjoint,
            matmat=apply,
            rmatmat=apply_adjoint,
            dtype=np.complex128 if self._complex_kernel else np.float64,
        )

    def __repr__(self) -> str:
        with self._turns.lock:
            counts = self._core.counts()
        points = f"{counts[0]} sources and {counts[1]} targets" if counts else "no points"
        hessian = "hessian=True, " if self._hessian else ""
        return (
            f"<Plan({self._kernel}, gradient={self._gradient}, {hessian}tolerance={self._tolerance:g}, "
            f"method={self._method!r}, device={self._device!r}) with {points}>"
        )

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Plan cannot be pickled or copied; make one in each process")

    def _counts(self) -> tuple[int, int]:
        counts = self._core.counts()
        if counts is None:
            raise ValueError("the plan has no points; call set_points first")
        return counts

    def _set_points(self, sources: Array, targets: Array | None) -> Plan:
        with self._turns.lock:
            self._core.set_points(sources.data, targets.data if targets else None)
            self._single_points, self._home = _kind_of(sources, targets)
        return self

    def _new_results(self, strengths: Strengths, targets: int) -> tuple[tuple[Any, ...], Home | None]:
        single = self._single_points and strengths.single
        if single and self._tolerance < _TIGHTEST_SINGLE_TOLERANCE:
            raise ValueError(
                f"tolerance is {self._tolerance:g}, but float32 positions and strengths give "
                "single-precision results, which hold only 1e-6; pass the strengths in double precision"
            )
        complex = self._complex_kernel or strengths.complex
        home = strengths.home or self._home
        shape = (*strengths.sets, targets)
        results = [
            _arrays.empty(shape + output.shape, single, complex, home) if output else None
            for output in self._outputs
        ]
        return tuple(results), home

    def _field_of(self, results: tuple[Any, ...], home: Home | None) -> Field:
        pairs = zip(self._outputs, results, strict=True)
        return Field(**{output.name: _arrays.hand_back(result, home) for output, result in pairs if output})

    def _evaluate(self, strengths: Strengths) -> Field:
        results, home = self._new_results(strengths, self._counts()[1])
        self._core.evaluate(strengths.data, results)
        return self._field_of(results, home)

    def _derived(self, adjoint: bool, gradient: bool) -> Plan:
        plan = Plan(self._kernel, gradient=gradient, tolerance=self._tolerance)
        plan._outputs = (*plan._outputs[:2], None)
        with self._turns.lock:
            plan._core = self._core.derived(adjoint, gradient)
        return plan


def evaluate(
    kernel: Kernel,
    sources: AnyArray,
    charges: AnyArray | None = None,
    *,
    dipoles: AnyArray | None = None,
    stresslets: AnyArray | None = None,
    normals: AnyArray | None = None,
    targets: AnyArray | None = None,
    gradient: bool = False,
    hessian: bool = False,
    tolerance: float = 1e-6,
    method: str = "auto",
    device: str = "auto",
    threads: int | None = None,
) -> Field:
    """Sums the fields of the sources' `charges` and `dipoles` at each target.

    Any array-like is taken, and none is changed. Arrays on a GPU are used there, and the results stay there.
    The results are in single precision when positions and strengths all are, and otherwise in double.
    They are complex when the kernel or a strength is.

    Args:
        kernel: `Laplace()`, `Gravity(softening)`, `Helmholtz(k)` or `Yukawa(kappa)`; or a vector kernel:
            `Stokes(viscosity)`, `Kelvin(shear_modulus, poisson_ratio)` or `Maxwell(k)`.
        sources: Positions, with shape `(n, 3)`.
        charges: Real or complex, with shape `(n,)`, or `(sets, n)` for several sets in one pass. A vector
            kernel's are forces or currents, with shape `(n, 3)` or `(sets, n, 3)`.
        dipoles: Likewise, with shape `(n, 3)` or `(sets, n, 3)`. A dipole `d` adds `d . grad_y G(x, y)`.
        stresslets: For `Stokes` and `Kelvin`, in place of dipoles and with their shape.
        normals: Of the stresslets. They are real, with shape `(n, 3)`, and the same for every set.
        targets: Positions, with shape `(t, 3)`. Without them, the sources are the targets.
        gradient: Also compute the gradient of the potential.
        hessian: Also compute its second derivatives. Not for a vector kernel.
        tolerance: The relative L2 error allowed in each output: 1e-1 to 1e-12, or to 1e-6 for float32.
        method: "fmm", "treecode", "direct", or "auto" for the fastest.
        device: "cpu", "cuda", "cuda:1", or "auto".
        threads: CPU threads. None takes OpenMP's default.

    Raises:
        TypeError: An argument has the wrong type.
        ValueError: An argument has a bad shape or value, or a result overflows.
        MemoryError: The sum does not fit on the device.

    >>> import numpy as np, farfield as ff
    >>> field = ff.evaluate(ff.Laplace(), [[0, 0, 0], [1, 0, 0], [10, 0, 0]], [1, 1, 1])
    >>> (4 * np.pi * field.potential).round(4)
    array([1.1   , 1.1111, 0.2111])
    """
    clouds = _clouds(sources, targets)
    given = Strengths(
        (charges, dipoles, stresslets, normals), clouds[0].shape[0], isinstance(kernel, VectorKernel)
    )
    home = clouds[0].home or (clouds[1] and clouds[1].home) or given.home
    plan = Plan(
        kernel,
        gradient=gradient,
        hessian=hessian,
        tolerance=tolerance,
        method=method,
        device=_arrays.device_for(home, device),
        threads=threads,
        usual_sets=max(math.prod(given.sets), 1),
    )
    return plan._set_points(*clouds)._evaluate(given)


def _clouds(sources: AnyArray, targets: AnyArray | None) -> tuple[Array, Array | None]:
    return _arrays.positions("sources", sources), None if targets is None else _arrays.positions(
        "targets", targets
    )


def _kind_of(sources: Array, targets: Array | None) -> tuple[bool, Home | None]:
    """What the points decide about the results: whether they may be single precision, and where they live."""
    targets = targets or sources
    return sources.single and targets.single, sources.home or targets.home


def _outputs_of(kernel: Kernel, gradient: bool, hessian: bool) -> tuple[_Output | None, ...]:
    """In the order that `_core` takes."""
    if isinstance(kernel, VectorKernel):
        last = _Output("curl", (3,)) if isinstance(kernel, Maxwell) else _Output("pressure", ())
        return _Output("potential", (3,)), _Output("gradient", (3, 3)) if gradient else None, last
    return (
        _Output("potential", ()),
        _Output("gradient", (3,)) if gradient else None,
        _Output("hessian", (3, 3)) if hessian else None,
    )


def _output(name: str, value: Any, shape: tuple[int, ...], complex: bool) -> Any:
    if value is None:
        raise ValueError(f"field.{name} is None, but the plan computes it")
    array = Array(f"field.{name}", value)
    if array.shape != shape:
        raise ValueError(f"field.{name} has shape {array.shape}, but these strengths give {shape}")
    if array.complex != complex:
        found, expected = ("real", "complex") if complex else ("complex", "real")
        raise TypeError(
            f"field.{name} is {found}, but this kernel and these strengths give a {expected} field"
        )
    return array.data

"""The keywords that operators and solvers share, as `_core` takes them. The library checks their ranges."""

from collections.abc import Callable
from typing import NamedTuple

from farfield import _arguments, _core
from farfield._kernels import Kelvin, Kernel, Maxwell, Stokes


class Progress(NamedTuple):
    """Where a solve is. `stage` is "preconditioner", "operator" or "iterating"."""

    stage: str
    iteration: int
    residual: float


def options(
    tolerance: float,
    scheme: str,
    quadrature: int | None,
    device: str,
    threads: int | None,
    max_iterations: int = 1,
    burton_miller: bool = True,
) -> _core.BemOptions:
    return _core.BemOptions(
        _arguments.number("tolerance", tolerance),
        _arguments.text("scheme", scheme),
        0 if quadrature is None else _arguments.count("quadrature", quadrature, 0),
        _arguments.text("device", device),
        _arguments.thread_count(threads),
        _arguments.count("max_iterations", max_iterations),
        _arguments.flag("burton_miller", burton_miller),
    )


def in_spaces(chosen: _core.BemOptions, trial: str, test: str = "auto") -> _core.BemOptions:
    chosen.trial, chosen.test = _arguments.text("trial", trial), _arguments.text("test", test)
    return chosen


def component_shape(kernel: Kernel) -> tuple[int, ...]:
    """The axes that one value of the kernel's field has."""
    return (3,) if isinstance(kernel, Stokes | Kelvin | Maxwell) else ()


def reporter(progress: Callable[[Progress], object] | None) -> Callable[[str, int, float], object] | None:
    if progress is None:
        return None
    if not callable(progress):
        raise _arguments.wrong_type("progress", "a function such as print", progress)
    return lambda *step: progress(Progress(*step))

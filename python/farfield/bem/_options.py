"""The keywords that operators and solvers share, as `_core` takes them. The library checks their ranges."""

from collections.abc import Callable
from typing import NamedTuple

from farfield import _arguments, _core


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
    if _arguments.text("scheme", scheme) == "galerkin":
        raise ValueError('scheme is "galerkin", but only "collocation" is implemented')
    return _core.BemOptions(
        _arguments.number("tolerance", tolerance),
        scheme,
        0 if quadrature is None else _arguments.count("quadrature", quadrature, 0),
        _arguments.text("device", device),
        _arguments.thread_count(threads),
        _arguments.count("max_iterations", max_iterations),
        _arguments.flag("burton_miller", burton_miller),
    )


def check_space(name: str, space: str) -> None:
    if _arguments.text(name, space) != "p0":
        raise ValueError(f'{name} is "{space}", but only "p0", a constant on each triangle, is implemented')


def reporter(progress: Callable[[Progress], object] | None) -> Callable[[str, int, float], object] | None:
    if progress is None:
        return None
    if not callable(progress):
        raise _arguments.wrong_type("progress", "a function such as print", progress)
    return lambda *step: progress(Progress(*step))

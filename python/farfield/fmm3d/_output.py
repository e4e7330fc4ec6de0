"""The results, as `fmm3dpy` names them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from farfield import _arguments
from farfield._arrays import describe
from farfield.fmm3d._checks import level_of

AT_SOURCES = ("pot", "grad", "hess")
AT_TARGETS = ("pottarg", "gradtarg", "hesstarg")


@dataclass(eq=False, repr=False)
class Output:
    """Results in double precision; None where not asked for. With `nd > 1`, the sets are a leading axis.

    Attributes:
        pot, pottarg: The potential at the sources, `(n,)`, and at the targets.
        grad, gradtarg: Its gradient, `(3, n)`.
        hess, hesstarg: Its second derivatives, `(6, n)`: xx, yy, zz, xy, xz, yz.
        pre, pretarg: The pressure of a Stokes flow, whose velocity is the potential.
        E, curlE, divE: The results of `emfmm3d`, which are at the targets.
        Etarg, curlEtarg, divEtarg: Always None, as in `fmm3dpy`.
        ier: Always 0, since a failure raises an exception.
    """

    pot: Any = None
    grad: Any = None
    hess: Any = None
    pottarg: Any = None
    gradtarg: Any = None
    hesstarg: Any = None
    ier: int = 0
    pre: Any = None
    pretarg: Any = None
    E: Any = None
    curlE: Any = None
    divE: Any = None
    Etarg: Any = None
    curlEtarg: Any = None
    divEtarg: Any = None

    def __repr__(self) -> str:
        return f"Output({describe(**{name: value for name, value in vars(self).items() if name != 'ier'})})"


def comperr(*, ntest: int, out: Output, outex: Output, pg: int = 0, pgt: int = 0, nd: int = 1) -> float:
    """The relative L2 error of `out` against `outex` at the first `ntest` points.

    All the outputs that `pg` and `pgt` name count as one vector. The arrays' own shapes stand in for `nd`.
    """
    ntest = _arguments.count("ntest", ntest)
    names = AT_SOURCES[: level_of("pg", pg)] + AT_TARGETS[: level_of("pgt", pgt)]
    if not names:
        raise ValueError("pg and pgt are both 0, so there is nothing to compare")

    def vector(label: str, output: Output) -> NDArray[Any]:
        for name in names:
            if getattr(output, name) is None:
                raise ValueError(f"{label}.{name} is None, but pg or pgt asks for it")
        return np.concatenate([getattr(output, name)[..., :ntest].ravel() for name in names])

    exact = vector("outex", outex)
    return float(np.linalg.norm(vector("out", out) - exact) / np.linalg.norm(exact))


def named(names: tuple[str, ...], arrays: list[NDArray[Any]], always_sets: bool = True) -> dict[str, Any]:
    """Each array in Fortran order with the points last. Unless `always_sets`, a single set has no axis."""
    moved = (np.moveaxis(array, 1, -1) for array in arrays)
    return {
        name: np.asfortranarray(array if always_sets or len(array) > 1 else array[0])
        for name, array in zip(names, moved, strict=False)
    }

"""Other codes from PyPI, each behind one function from raw points to the field.

A field has a row for each point: the potential of `q / (4 pi r)` or of `q exp(i k r) / (4 pi r)`, then its
gradient if asked for. Modules are imported on first use, so that each peer is optional and sees the thread
limits that were set before.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.inexact[Any]]


@dataclass(frozen=True)
class Problem:
    points: Array
    charges: Array
    gradient: bool
    threads: int
    k: complex | None = None
    """The wavenumber, where the kernel is Helmholtz's."""


@dataclass(frozen=True)
class Peer:
    knob: str
    """The name of the setting that trades time for error."""
    settings: Sequence[float]
    field: Callable[[Problem, float], Array]
    takes_mixed_signs: bool = True
    takes_waves: bool = False


def over_four_pi(*columns: Array) -> Array:
    field: Array = np.column_stack(columns) / (4 * np.pi)
    return field


def fmm3dpy_field(problem: Problem, eps: float) -> Array:
    code = import_module("fmm3dpy")
    given = {"eps": eps, "sources": problem.points.T, "charges": problem.charges, "pg": 1 + problem.gradient}
    found = code.lfmm3d(**given) if problem.k is None else code.hfmm3d(zk=problem.k, **given)
    return np.column_stack([found.pot, found.grad.T] if problem.gradient else [found.pot])


def pytreegrav_field(problem: Problem, theta: float) -> Array:
    code = import_module("pytreegrav")
    bodies = (problem.points, problem.charges)
    options = {"theta": theta, "quadrupole": True, "method": "tree", "parallel": problem.threads > 1}
    potential, tree = code.Potential(*bodies, return_tree=True, **options)
    acceleration = [code.Accel(*bodies, tree=tree, **options)] if problem.gradient else []
    return over_four_pi(-potential, *acceleration)


def ferreus_field(problem: Problem, order: float) -> Array:
    code = import_module("ferreus_bbfmm")
    tree = code.FmmTree(problem.points, int(order), code.KernelParams(code.FmmKernelType.Laplacian), True)
    weights = problem.charges[:, None]
    tree.set_weights(weights)
    if problem.gradient:
        return over_four_pi(*tree.evaluate_with_gradients(weights, problem.points))
    return over_four_pi(tree.evaluate(weights, problem.points))


# By the names of their modules.
PEERS = {
    "fmm3dpy": Peer("eps", (1e-2, 1e-3, 1e-6, 1e-9), fmm3dpy_field, takes_waves=True),
    # It expands about centres of mass, which charges of both signs do not have.
    "pytreegrav": Peer("theta", (0.9, 0.7, 0.5, 0.3), pytreegrav_field, takes_mixed_signs=False),
    "ferreus_bbfmm": Peer("order", (3, 5, 7), ferreus_field),
}

"""Times Stokes sums on one thread: against fmm3dpy at equal achieved error, and against Laplace sums."""

import argparse
import importlib.util
import os
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

SAMPLES = 1000


def best_times(calls: list[Callable[[], Any]], repeats: int) -> list[tuple[float, Any]]:
    """Each call's least CPU time, and its result. They run in turn, so that slow spells fall on all."""
    best: list[tuple[float, Any]] = [(np.inf, None)] * len(calls)
    for _ in range(repeats):
        for index, call in enumerate(calls):
            start = time.process_time()
            result = call()
            best[index] = min(best[index][0], time.process_time() - start), result
    return best


def against_peer(ff: Any, size: int, repeats: int) -> None:
    random = np.random.default_rng(0)
    points, forces = random.random((size, 3)), random.uniform(-1, 1, (size, 3))
    sum_forces = partial(ff.evaluate, ff.Stokes(), points, forces, device="cpu")
    exact = sum_forces(targets=points[:SAMPLES], method="direct", tolerance=1e-12).potential

    def own(setting: float) -> Any:
        return sum_forces(tolerance=setting).potential

    def peer(setting: float) -> Any:
        code = importlib.import_module("fmm3dpy")
        return code.stfmm3d(eps=setting, sources=points.T, stoklet=forces.T, ifppreg=1).pot[0].T

    runs = [("farfield", own, tolerance) for tolerance in (1e-3, 3e-6, 1e-6, 1e-7)]
    if importlib.util.find_spec("fmm3dpy"):
        runs += [("fmm3dpy", peer, eps) for eps in (1e-3, 1e-6)]
    times = best_times([partial(call, setting) for _, call, setting in runs], repeats)
    print("| Forces in a cube | Tolerance | Error | Seconds |\n|---|---|---|---|")
    for (code, _, setting), (seconds, velocity) in zip(runs, times, strict=True):
        error = np.linalg.norm(velocity[:SAMPLES] - exact) / np.linalg.norm(exact)
        print(f"| {code} | {setting:.0e} | {error:.1e} | {seconds:.3g} |")


def against_laplace(ff: Any, size: int, repeats: int) -> None:
    points, forces = np.random.default_rng(0).normal(size=(2, size, 3))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    print("| Normwise on a sphere: tolerance | Laplace | Stokes | Ratio |\n|---|---|---|---|")
    for tolerance in (1e-4, 1e-5):
        plan = partial(ff.Plan, tolerance=tolerance, device="cpu", normwise=True)
        sums = (ff.Laplace(), forces[:, 0].copy()), (ff.Stokes(), forces)
        calls: list[Callable[[], Any]] = [
            partial(plan(kernel).set_points(points).evaluate, charges) for kernel, charges in sums
        ]
        (laplace, _), (stokes, _) = best_times(calls, 3 * repeats)
        print(f"| {tolerance:.0e} | {laplace:.3g} | {stokes:.3g} | {stokes / laplace:.1f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=float, default=2e5)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    # OpenMP reads this as each library loads.
    os.environ["OMP_NUM_THREADS"] = "1"
    ff = importlib.import_module("farfield")
    against_peer(ff, int(arguments.size), arguments.repeats)
    print()
    against_laplace(ff, int(arguments.size), arguments.repeats)


if __name__ == "__main__":
    main()

"""Measures simulations: the cost of a step, a cold collapse, a sphere in equilibrium, and pytreegrav."""

import argparse
import time
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

import farfield as ff
import numpy as np


def seconds_of(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def simulation(bodies: ff.Particles, kernel: ff.Gravity, **options: Any) -> ff.nbody.Simulation:
    return ff.nbody.Simulation(bodies.positions, bodies.velocities, bodies.charges, kernel, **options)


def step(count: int, kernel: ff.Gravity, **options: Any) -> None:
    """Steps, in turn with a warm plan's sum on a host copy of the same positions."""
    run = simulation(ff.nbody.plummer(count), kernel, **options)
    plan = ff.Plan(kernel, gradient=True, tolerance=1e-3, usual_sums=1000, **options)
    masses = run.masses
    times = [
        (seconds_of(partial(run.step, 0.01)), seconds_of(partial(plan.step, run.positions, masses)))
        for _ in range(max(15, 2_000_000 // count))
    ]
    ours, force = np.median(times[3:], axis=0)
    print(f"step {1e3 * ours:.3g} ms, force {1e3 * force:.3g} ms, ratio {ours / force:.2f}")


def collapse(count: int, kernel: ff.Gravity, **options: Any) -> None:
    """The ball falls in at time 1.11, and its escapers then spread the tree."""
    run = simulation(ff.nbody.cold_collapse(count), kernel, **options)
    start = run.energy().total
    print("  time  steps  median ms  mean ms  farthest  levels  energy error")
    for end in (0.5, 1, 1.25, 2, 4, 8):
        times = []
        while run.time < end:
            times.append(1e3 * seconds_of(partial(run.step, run.suggested_dt())))
        row = f"{end:6} {len(times):6} {np.median(times):10.1f} {np.mean(times):8.1f}"
        farthest = np.linalg.norm(run.positions, axis=1).max()
        print(f"{row} {farthest:9.1f} {run.stats()['levels']:7} {run.energy().total / start - 1:13.1e}")


def equilibrium(count: int, kernel: ff.Gravity, **options: Any) -> None:
    """A line for each crossing time, `G M^2.5 / (-2 E)^1.5`."""
    run = simulation(ff.nbody.plummer(count), kernel, **options)
    start = run.energy().total
    crossing = (-2 * start) ** -1.5
    steps = int(np.ceil(crossing / run.suggested_dt()))
    print(f"{steps} steps of {crossing / steps:.4f} in each; radii of 1, 10, 25, 50, 75 and 90% of the mass")
    for crossings in range(11):
        positions = run.positions
        distances = np.linalg.norm(positions - np.median(positions, axis=0), axis=1)
        radii = np.quantile(distances, [0.01, 0.1, 0.25, 0.5, 0.75, 0.9])
        print(f"{crossings:2} {radii.round(4)}, energy error {run.energy().total / start - 1:.1e}")
        run.step(crossing / steps, steps if crossings < 10 else 0)


def peer(count: int, kernel: ff.Gravity, **options: Any) -> None:
    """Its settings, against the loosest tolerance whose error is no larger. It has only the spline."""
    kernel = ff.Gravity(kernel.softening, "spline")
    bodies = ff.nbody.plummer(count)
    x, m = bodies.positions, np.full(count, 1 / count)
    sample = np.arange(0, count, max(count // 2000, 1))
    exact: Any = ff.evaluate(
        kernel, x, m, targets=x[sample], gradient=True, tolerance=1e-10, method="direct"
    ).gradient

    def measured(gradient: Callable[[], Any]) -> tuple[float, float]:
        error = float(np.linalg.norm(gradient()[sample] - exact) / np.linalg.norm(exact))
        return error, min(seconds_of(gradient) for _ in range(2))

    def ours(method: str, tolerance: float) -> Any:
        return ff.evaluate(
            kernel, x, m, gradient=True, tolerance=tolerance, method=method, **options
        ).gradient

    def theirs(angle: float, quadrupole: bool) -> Any:
        accelerations = import_module("pytreegrav").Accel
        support = np.full(count, 2 * kernel.softening)
        return -accelerations(x, m, support, theta=angle, quadrupole=quadrupole, parallel=True, method="tree")

    tolerances = (5e-2, 2e-2, 1e-2, 5e-3, 2e-3, 1e-3, 5e-4)
    ladders = {
        method: [(*measured(partial(ours, method, tolerance)), tolerance) for tolerance in tolerances]
        for method in ("fmm", "treecode")
    }
    for angle, quadrupole in ((1, False), (0.7, False), (0.5, False), (0.7, True), (0.5, True)):
        error, seconds = measured(partial(theirs, angle, quadrupole))
        print(f"angle {angle}, quadrupole {quadrupole}: error {error:.1e} in {seconds:.3g} s")
        for method, ladder in ladders.items():
            for found, own, tolerance in [row for row in ladder if row[0] <= error][:1]:
                print(f"    {method} at {tolerance:g}: {found:.1e} in {own:.3g} s, ratio {seconds / own:.1f}")


def main() -> None:
    studies = {study.__name__: study for study in (step, collapse, equilibrium, peer)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=studies)
    parser.add_argument("counts", nargs="+", type=float)
    parser.add_argument("--softening", type=float, default=0.01)
    parser.add_argument("--device", default="auto")
    given = parser.parse_args()
    for count in given.counts:
        print(f"{count:.0f} bodies")
        studies[given.study](int(count), ff.Gravity(given.softening), device=given.device)


if __name__ == "__main__":
    main()

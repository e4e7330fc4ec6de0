"""Times farfield and fmm3dpy in turn on the same points, and compares them at the same achieved error.

For each of fmm3dpy's tolerances, farfield takes the loosest of its own whose measured error is no larger.
Needs NumPy and fmm3dpy, and a build with `time_sum`.
"""

import argparse
import importlib
import json
import os
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
SAMPLES = 300


@dataclass
class Problem:
    points: Array
    charges: Array
    gradient: bool
    threads: int
    file: Path
    exact: Array

    def error(self, field: Array) -> float:
        """The worse relative L2 error of potential and gradient, at the first targets."""
        field = field.reshape(len(self.points), -1)[:SAMPLES]
        parts = [slice(0, 1), slice(1, 4)] if self.gradient else [slice(0, 1)]
        return max(
            float(np.linalg.norm(field[:, part] - self.exact[:, part]) / np.linalg.norm(self.exact[:, part]))
            for part in parts
        )


def make_points(name: str, count: int, random: np.random.Generator) -> Array:
    if name == "cube":
        return random.random((count, 3))
    points = random.standard_normal((count, 3))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    if name == "plummer":
        mass_within_cut = (1 + 100.0**-2) ** -1.5
        points /= np.sqrt((random.random((count, 1)) * mass_within_cut) ** (-2 / 3) - 1)
    return points


def direct_sum(points: Array, charges: Array) -> Array:
    field = np.empty((SAMPLES, 4))
    for target in range(SAMPLES):
        apart = points[target] - points
        distance = np.linalg.norm(apart, axis=1)
        distance[target] = np.inf
        field[target] = [np.sum(charges / distance), *(-(charges / distance**3) @ apart)]
    return field / (4 * np.pi)


def run_fmm3d(problem: Problem, tolerance: float) -> tuple[float, float]:
    fmm3dpy = importlib.import_module("fmm3dpy")
    sources = np.asfortranarray(problem.points.T)
    start = time.perf_counter()
    result = fmm3dpy.lfmm3d(eps=tolerance, sources=sources, charges=problem.charges, pg=1 + problem.gradient)
    seconds = time.perf_counter() - start
    return seconds, problem.error(np.vstack([result.pot, result.grad]).T if problem.gradient else result.pot)


def run_farfield(program: Path, problem: Problem, tolerance: float, repeats: int) -> tuple[float, float]:
    output = problem.file.with_name("field.npy")
    command = [str(program), f"--file={problem.file}", f"--output={output}", f"--tolerance={tolerance}"]
    command += ["--device=cpu", f"--threads={problem.threads}", f"--repeats={repeats}", "--samples=1"]
    command += ["--gradient"] if problem.gradient else []
    report = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    return report["seconds"], problem.error(np.load(output))


def compare(program: Path, problem: Problem, tolerance: float, repeats: int) -> str:
    peer_seconds, peer_error = run_fmm3d(problem, tolerance)
    ladder = [10 ** (-step / 2) for step in range(2, 25)]
    for own in (step for step in ladder if step < 100 * peer_error or step == ladder[-1]):
        seconds, error = run_farfield(program, problem, own, 0)
        if error <= peer_error:
            break
    # In turn, so that a machine's slow spells fall on both.
    for _ in range(repeats):
        seconds = min(seconds, run_farfield(program, problem, own, 1)[0])
        peer_seconds = min(peer_seconds, run_fmm3d(problem, tolerance)[0])
    return (
        f"| {tolerance:.0e} | {peer_error:.1e} | {peer_seconds:.2f} "
        f"| {own:.0e} | {error:.1e} | {seconds:.2f} | {peer_seconds / seconds:.1f} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=Path("build/release/bin/time_sum"))
    parser.add_argument("--points", choices=["cube", "sphere", "plummer"], default="cube")
    parser.add_argument("--count", type=int, default=1_000_000)
    parser.add_argument("--tolerances", type=float, nargs="+", default=[1e-3, 1e-6], help="fmm3dpy's")
    parser.add_argument("--gradient", action="store_true")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    os.environ["OMP_NUM_THREADS"] = str(arguments.threads)  # Read when fmm3dpy is first imported.

    random = np.random.default_rng(1)
    points = make_points(arguments.points, arguments.count, random)
    charges = random.uniform(-1, 1, arguments.count)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "points.npy"
        np.save(file, np.column_stack([points, charges]))
        problem = Problem(
            points, charges, arguments.gradient, arguments.threads, file, direct_sum(points, charges)
        )
        print("| fmm3dpy tolerance | error | s | farfield tolerance | error | s | ratio |")
        print("|---|---|---|---|---|---|---|")
        for tolerance in arguments.tolerances:
            print(compare(arguments.program, problem, tolerance, arguments.repeats), flush=True)


if __name__ == "__main__":
    main()

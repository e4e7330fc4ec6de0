"""Times boundary element jobs from the mesh to the answer, and gives their errors against closed forms."""

import argparse
import itertools
import resource
import time
from collections.abc import Callable
from typing import Any

import farfield as ff
import numpy as np
from numpy.typing import NDArray
from scipy.special import spherical_jn, spherical_yn

# What a job gives back: the result that has its iterations and stats, and a way to find its error.
Outcome = tuple[Any, Callable[[], float]]


def crossing_bus(cuts: int = 1) -> ff.Mesh:
    """FastCap's 4 x 4 bus, with each of its 2,736 panels cut `cuts` times each way, and then in two."""
    corners, bars = [], []
    for bar, axis, side in itertools.product(range(8), range(3), range(2)):
        lower, size = np.array([2 * (bar % 4) + 1, 0, 0] if bar < 4 else [0, 2 * (bar % 4) + 1, 2]), [1, 1, 1]
        size[1 if bar < 4 else 0] = 9
        ticks = []
        for length in size:
            coarse = np.cumsum([0, *[1 / 12, 10 / 12, 1 / 12] * length])
            ticks.append(np.interp(np.arange(3 * length * cuts + 1) / cuts, np.arange(len(coarse)), coarse))
        ticks[axis] = np.array([side * size[axis]])
        grid = (np.stack(np.meshgrid(*ticks, indexing="ij"), -1) + lower).squeeze()
        quads = np.stack([grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]], 2).reshape(-1, 4, 3)
        corners.append(quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3))
        bars += [bar] * 2 * len(quads)
    groups = {f"bar {bar + 1}": np.equal(bars, bar) for bar in range(8)}
    return ff.Mesh(np.concatenate(corners).round(12), np.arange(3 * len(bars)).reshape(-1, 3), groups)


def relative_error(found: NDArray[Any], right: NDArray[Any]) -> float:
    return float(np.linalg.norm(found - right) / np.linalg.norm(right))


def sphere_series(mesh: ff.Mesh, k: float, rigid: bool) -> NDArray[Any]:
    """In the wave along z: the total field on a rigid unit sphere, or the flux on a soft one."""
    n = np.arange(int(k) + 20)
    hankel = spherical_jn(n, k, rigid) + 1j * spherical_yn(n, k, rigid)
    cosines = mesh.centroids[:, 2] / np.linalg.norm(mesh.centroids, axis=1)
    coefficients = (2 * n + 1) * 1j ** (n + 1) / (k * k if rigid else -k) / hankel
    return np.asarray(np.polynomial.Legendre(coefficients)(cosines))


def run_job(job: str, size: float, mesh_file: str, options: dict[str, Any]) -> Outcome:
    wave = ff.bem.PlaneWave([0, 0, 1] if job != "file" else [0, -1, 0])
    if job == "file":
        mesh = ff.read_mesh(mesh_file, scale=1e-3)
        return ff.bem.solve(
            ff.Helmholtz(2 * np.pi * size / 343), mesh, ff.bem.Neumann(0), incident=wave, **options
        ), lambda: np.nan
    if job == "bus":
        bus = ff.bem.capacitance(crossing_bus(int(size)), **options)
        return bus, lambda: relative_error(
            bus.matrix, ff.bem.capacitance(crossing_bus(int(size)), tolerance=1e-5).matrix
        )
    if job in ("cube", "plate"):
        shape, right = (ff.shapes.box, 0.66067815) if job == "cube" else (ff.shapes.plate, 0.3667874)
        found = ff.bem.capacitance(shape(elements=int(size), grading=3), **options)
        return found, lambda: abs(found.matrix[0, 0] / (4 * np.pi * 8.8541878188e-12 * right) - 1)
    mesh = ff.shapes.sphere(elements=int(size))
    if job == "flow":
        flow = ff.bem.solve(
            ff.Laplace(), mesh, ff.bem.Neumann(0), incident=ff.bem.UniformField([0, 0, 1]), **options
        )
        return flow, lambda: relative_error(flow.value, 1.5 * mesh.centroids[:, 2])
    if job == "source":
        source = np.array([0.2, 0.1, -0.15])
        held = ff.bem.Dirichlet(lambda x: 1 / np.linalg.norm(x - source, axis=1))
        field, apart = ff.bem.solve(ff.Laplace(), mesh, held, **options), mesh.centroids - source
        flux = -(apart * mesh.normals).sum(axis=1) / np.linalg.norm(apart, axis=1) ** 3
        return field, lambda: relative_error(field.flux, flux)
    rigid = job == "rigid"
    sound = ff.bem.solve(
        ff.Helmholtz(5), mesh, ff.bem.Neumann(0) if rigid else ff.bem.Dirichlet(0), incident=wave, **options
    )
    return sound, lambda: relative_error(sound.value if rigid else sound.flux, sphere_series(mesh, 5, rigid))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=["rigid", "soft", "flow", "source", "cube", "plate", "bus", "file"])
    parser.add_argument(
        "sizes", nargs="+", type=float, help="triangles; for the bus its cuts; for a file, hertz"
    )
    parser.add_argument("--mesh", help="for the job 'file': a rigid body in air, in millimetres")
    parser.add_argument("--tolerance", type=float, default=1e-4)
    parser.add_argument("--scheme", default="auto")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--threads", type=int)
    given = parser.parse_args()
    if given.job == "file" and given.mesh is None:
        parser.error("the job 'file' needs --mesh")
    options = {
        "tolerance": given.tolerance,
        "scheme": given.scheme,
        "device": given.device,
        "threads": given.threads,
    }
    print("     size  seconds    error  iterations  peak GB  product, s  corrections: built  applied")
    for size in given.sizes:
        start = time.perf_counter()
        result, error = run_job(given.job, size, given.mesh, options)
        seconds = time.perf_counter() - start
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
        stats = result.stats()
        phases = stats["seconds"]
        product = (phases["sum"] + phases["near"]) / stats["products"]
        built, applied = (
            (phases["search"] + phases["corrections"]) / product,
            phases["near"] / stats["products"] / product,
        )
        row = f"{size:9.0f} {seconds:8.2f} {error():8.1e} {result.iterations:11} {peak:8.2f} {product:11.3f}"
        print(f"{row} {built:19.1f} {applied:8.2f}", flush=True)


if __name__ == "__main__":
    main()

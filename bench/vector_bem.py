"""Times solids, slow flows and conductors from the mesh to the answer, and gives their errors."""

import argparse
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import farfield as ff
import numpy as np
from numpy.typing import NDArray
from scipy.special import spherical_jn, spherical_yn

RADAR = ff.Maxwell(2 * np.pi * 2.58e9 / 299_792_458)
POLARIZATIONS = ("vertical", "horizontal")


def mie_cross_sections(k: float, angles: NDArray[Any]) -> NDArray[Any]:
    """Of a conducting unit sphere, at angles from the wave's way: in the field's plane, and across it."""
    cosines = np.cos(angles)
    before, legendre = np.zeros_like(cosines), np.ones_like(cosines)
    sums = np.zeros((2, len(angles)), complex)
    for n in range(1, int(k + 4 * k ** (1 / 3) + 8)):
        wave, slope = (spherical_jn(n, k, d) + 1j * spherical_yn(n, k, d) for d in (False, True))
        electric, magnetic = (wave + k * slope).real / (wave + k * slope), wave.real / wave
        shapes = np.array([n * cosines * legendre - (n + 1) * before, legendre])
        sums += (2 * n + 1) / (n * (n + 1)) * (electric * shapes + magnetic * shapes[::-1])
        before, legendre = legendre, ((2 * n + 1) * cosines * legendre - (n + 1) * before) / n
    return np.asarray(4 * np.pi * np.abs(sums) ** 2 / k**2)


def mie_decibels(solution: ff.bem.Solution, k: float) -> float:
    """The worst error for a wave along z with its field along x, but 20 dB or more below the median."""
    angles = np.radians(np.arange(181))
    planes = np.array(
        [[np.sin(angles), 0 * angles, np.cos(angles)], [0 * angles, np.sin(angles), np.cos(angles)]]
    )
    found = solution.cross_section(planes.swapaxes(1, 2).reshape(-1, 3))
    right = mie_cross_sections(k, angles).ravel()
    return float(np.abs(10 * np.log10(found / right))[right > np.median(right) / 100].max())


def aircraft(folder: Path) -> ff.Mesh:
    """The Austin benchmark's model in metres, with its nose along +x."""
    words = (folder / "Closed-Duct_PRIME_model_meshAA.inp").read_text().split()
    end = 2 + 3 * int(words[0])
    vertices = np.array(words[2:end], float).reshape(-1, 3) * [-1, -1, 1] * 9.1875 / 592.763
    return ff.Mesh(vertices, np.array(words[end:], int).reshape(-1, 3) - 1)


def aircraft_table(folder: Path, kind: str, polarization: str) -> NDArray[Any]:
    """Azimuths in degrees, and dBsm."""
    return np.loadtxt(folder / f"{kind}_rcs.IV.A.s1.fx1.{polarization[0].upper()}.txt", usecols=(2, 3)).T


def sweep_aircraft(folder: Path, picture: Path | None, options: dict[str, Any]) -> str:
    azimuths = aircraft_table(folder, "ref", "vertical")[0]
    waves = [
        ff.bem.PlaneWave.from_radar(np.pi / 2, phi, name)
        for name in POLARIZATIONS
        for phi in np.radians(azimuths)
    ]
    found = 10 * np.log10(ff.bem.monostatic(RADAR, aircraft(folder), waves, **options)).reshape(2, -1)
    right = np.array([aircraft_table(folder, "ref", name)[1] for name in POLARIZATIONS])
    if picture:
        from matplotlib.figure import Figure

        figure = Figure(figsize=(9, 3.6), layout="constrained")
        for row, name in enumerate(POLARIZATIONS):
            axes = figure.add_subplot(
                1, 2, row + 1, title=name, xlabel="azimuth from the nose (degrees)", xlim=(0, 180)
            )
            axes.plot(*aircraft_table(folder, "meas.m1", name), color="0.6", label="measured")
            axes.plot(azimuths, right[row], "k:", label="the benchmark's reference")
            axes.plot(azimuths, found[row], color="tab:red", linewidth=1, label="farfield")
        figure.axes[0].set_ylabel("monostatic cross-section (dBsm)")
        figure.axes[0].legend()
        figure.savefig(picture, dpi=100)
    errors = np.where(right > right.max(axis=1, keepdims=True) - 20, abs(found - right), 0).max(axis=1)
    return f"{len(waves)} waves; within 20 dB of the peak, off by {errors[0]:.2f} and {errors[1]:.2f} dB"


def product_times(mesh: ff.Mesh, options: dict[str, Any]) -> str:
    """Of Galerkin's single layer, as the best of five."""
    seconds = []
    for kernel in (ff.Laplace(), ff.Stokes(), ff.Kelvin(1, 0.3), ff.Helmholtz(5), ff.Maxwell(5)):
        matrix = ff.bem.single_layer(kernel, mesh, scheme="galerkin", quadrature=3, **options)
        x = np.random.default_rng(0).normal(size=matrix.shape[1])
        seconds.append(min(timed(partial(matrix.matvec, x))[1] for _ in range(5)))
    laplace, stokes, kelvin, helmholtz, maxwell = seconds
    return (
        f"Laplace {laplace:.4f} s; Stokes {stokes / laplace:.1f} and Kelvin {kelvin / laplace:.1f} times. "
        f"Helmholtz {helmholtz:.4f} s; Maxwell {maxwell / helmholtz:.1f} times"
    )


def run_job(job: str, given: argparse.Namespace, options: dict[str, Any]) -> str:
    if job == "sweep":
        return sweep_aircraft(given.data, given.picture, options)
    if job == "aircraft":
        wave = ff.bem.PlaneWave.from_radar(np.pi / 2, 0, "vertical")
        solution = ff.bem.solve(RADAR, aircraft(given.data), ff.bem.Conductor(), incident=wave, **options)
        return f"{solution.iterations} iterations"
    if job == "dome":
        conditions = {"base": ff.bem.Dirichlet(0), "*": ff.bem.Neumann(0)}
        mesh = ff.shapes.dome(20, 1.5, given.triangles)
        solution = ff.bem.solve(
            ff.Kelvin(12.5e9, 0.2), mesh, conditions, side="interior", body_force=[0, 0, -23500], **options
        )
        carried = solution.force("base")[2] / (23500 * mesh.report()["volume"])
        sunk = f"the crown sinks {-1e3 * solution.value[0, 2]:.4f} mm"
        return f"{solution.iterations} iterations; {sunk}; the base carries {carried:.4f} of the weight"
    mesh = ff.shapes.sphere(elements=given.triangles)
    if job == "products":
        return product_times(mesh, options)
    if job == "mie":
        wave = ff.bem.PlaneWave([0, 0, 1], [1, 0, 0])
        solution = ff.bem.solve(ff.Maxwell(given.k), mesh, ff.bem.Conductor(), incident=wave, **options)
        return f"{solution.iterations} iterations; off by {mie_decibels(solution, given.k):.3f} dB"
    if job == "cavity":
        solution = ff.bem.solve(ff.Kelvin(1, 0.3), mesh, ff.bem.Pressure(4), **options)
        error = np.linalg.norm(solution.vertex_value - mesh.vertices) / np.linalg.norm(mesh.vertices)
        return f"{solution.iterations} iterations; displacements off by {error:.1e}"
    moving = ff.bem.Dirichlet(lambda x: np.cross([0, 0, 1], x) + np.array([1, 0, 0]))
    solution = ff.bem.solve(ff.Stokes(), mesh, moving, **options)
    drag, torque = -solution.force()[0] / (6 * np.pi), -solution.torque()[2] / (8 * np.pi)
    return f"{solution.iterations} iterations; drag off by {drag - 1:.1e} and torque by {torque - 1:.1e}"


def timed(call: Callable[[], Any]) -> tuple[Any, float]:
    start = time.perf_counter()
    return call(), time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=["stokes", "cavity", "dome", "mie", "aircraft", "sweep", "products"])
    parser.add_argument("triangles", nargs="?", type=int, default=5120)
    parser.add_argument("--k", type=float, default=5, help="for the job 'mie'")
    parser.add_argument(
        "--data", type=Path, help="for 'aircraft' and 'sweep': the folder of the benchmark's files"
    )
    parser.add_argument("--picture", type=Path, help="for 'sweep': where to draw it")
    parser.add_argument("--tolerance", type=float, default=1e-4)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--threads", type=int)
    given = parser.parse_args()
    if given.job in ("aircraft", "sweep") and given.data is None:
        parser.error(f"the job '{given.job}' needs --data")
    options = {"tolerance": given.tolerance, "device": given.device, "threads": given.threads}
    outcome, seconds = timed(lambda: run_job(given.job, given, options))
    print(f"{given.job}: {seconds:.2f} s; {outcome}")


if __name__ == "__main__":
    main()

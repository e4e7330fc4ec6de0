"""Draws what the example jobs wrote beside this file: `python examples/draw_jobs.py FOLDER [JOB...]`."""

import base64
import io
import sys
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
from matplotlib.colors import CenteredNorm
from matplotlib.figure import Figure
from mpl_toolkits.mplot3d.art3d import Poly3DCollection  # type: ignore[import-untyped]
from numpy.typing import NDArray
from PIL import Image

HERE = Path(__file__).parent


def read_vtu(name: str) -> dict[str, NDArray[Any]]:
    """The file's arrays, and each triangle's "corners"."""
    arrays = {}
    for node in ElementTree.parse(HERE / name).iter("DataArray"):
        numbers = np.frombuffer(base64.b64decode(node.text or "")[8:], node.attrib["type"].lower())
        arrays[node.attrib["Name"]] = (
            numbers.reshape(-1, int(node.attrib["NumberOfComponents"]))
            if "NumberOfComponents" in node.attrib
            else numbers
        )
    return arrays | {"corners": arrays["points"][arrays["connectivity"].reshape(-1, 3)]}


def read_slice(name: str, field: str, axes: list[int]) -> list[NDArray[Any]]:
    """The grid's lines along two axes, and the field on it. Each point has two triangles."""
    arrays = read_vtu(name)
    middles = arrays["corners"][::2, ::2].mean(axis=1)
    x, y = (np.unique(middles[:, axis]) for axis in axes)
    return [x, y, arrays[field][::2].reshape(len(y), len(x), *arrays[field].shape[1:])]


def draw_surface(figure: Figure, place: int, corners: NDArray[Any], values: NDArray[Any], label: str) -> None:
    axes: Any = figure.add_subplot(place, projection="3d")
    norm = CenteredNorm(halfrange=float(np.quantile(abs(values), 0.95)))
    faces = Poly3DCollection(corners, array=values, cmap="coolwarm", norm=norm, antialiased=False)
    axes.add_collection3d(faces)
    lower, upper = corners.min(axis=(0, 1)), corners.max(axis=(0, 1))
    axes.set(xlim=(lower[0], upper[0]), ylim=(lower[1], upper[1]), zlim=(lower[2], upper[2]))
    axes.set_box_aspect(upper - lower, zoom=1.1)
    axes.set_axis_off()
    figure.colorbar(faces, ax=axes, label=label, shrink=0.8, extend="both")


def bus(figure: Figure) -> None:
    surface = read_vtu("bus.vtu")
    density = 1e6 * surface["charge_density upper 2"]
    draw_surface(figure, 121, surface["corners"], density, "charge with upper 2 at 1 V (µC/m²)")
    table = np.loadtxt(HERE / "bus.csv", str, delimiter=",", quotechar='"', skiprows=1)
    matrix = 1e18 * table[:, 1:].astype(float)
    axes = figure.add_subplot(122, title="capacitance (aF)")
    axes.imshow(matrix, cmap="coolwarm", norm=CenteredNorm(), alpha=0.7)
    axes.set(xticks=range(4), xticklabels=table[:, 0], yticks=range(4), yticklabels=table[:, 0])
    for (row, column), value in np.ndenumerate(matrix):
        axes.text(column, row, f"{value:.1f}", ha="center", va="center")


def flow(figure: Figure) -> None:
    surface = read_vtu("flow.vtu")
    draw_surface(figure, 121, surface["corners"], surface["pressure_coefficient"], "pressure coefficient")
    x, z, velocity = read_slice("flow-slice.vtu", "gradient", [0, 2])
    axes = figure.add_subplot(122, aspect="equal", xlabel="x (m)", ylabel="z (m)", facecolor="0.6")
    speeds = axes.pcolormesh(x, z, np.linalg.norm(velocity, axis=2), vmin=7, vmax=13, cmap="coolwarm")
    starts = np.column_stack([np.full(14, -5.9), np.linspace(-2.8, 2.8, 14)])
    axes.streamplot(x, z, velocity[..., 0], velocity[..., 2], 3, 0.6, "k", start_points=starts, arrowsize=0.6)
    figure.colorbar(speeds, ax=axes, label="speed (m/s)", location="top", extend="both")


def sound(figure: Figure) -> None:
    axes = figure.add_subplot(121, aspect="equal", xlabel="x (m)", ylabel="y (m)", facecolor="0.6")
    levels = axes.pcolormesh(*read_slice("sound-slice.vtu", "level", [0, 1]), vmin=83, vmax=97, cmap="magma")
    figure.colorbar(levels, ax=axes, label="sound pressure level (dB)", location="top", extend="min")
    far = np.genfromtxt(HERE / "sound-far.csv", delimiter=",", names=True)
    polar = figure.add_subplot(122, projection="polar")
    polar.set(title="target strength (dB)", ylim=(-40, -14), yticks=[-30, -20], rlabel_position=155)
    polar.plot(np.arctan2(far["y"], far["x"]), far["target_strength"])


def dome(figure: Figure) -> None:
    surface = read_vtu("dome.vtu")
    middles = surface["corners"].mean(axis=1)
    around = np.cross([0, 0, 1], middles)
    around /= np.linalg.norm(around, axis=1)[:, None]
    hoop = np.einsum("ti,tij,tj->t", around, surface["stress"].reshape(-1, 3, 3), around)
    kept = (middles[:, 0] < 0) | (middles[:, 1] > 0)
    draw_surface(figure, 121, surface["corners"][kept], 1e-3 * hoop[kept], "hoop stress (kPa)")
    draw_surface(
        figure, 122, surface["corners"], 1e3 * surface["displacement"][:, 2], "vertical displacement (mm)"
    )


def radar(figure: Figure) -> None:
    table = np.genfromtxt(HERE / "radar.csv", delimiter=",", names=True)
    axes = figure.add_subplot(xlabel="azimuth (degrees)", ylabel="cross-section (dBsm)", xlim=(0, 360))
    for name in ("vertical", "horizontal"):
        axes.plot(np.degrees(np.arctan2(table["y"], table["x"])) % 360, table[f"dbsm_{name}"], label=name)
    axes.legend()


def collision(figure: Figure) -> None:
    for place, step in enumerate((0, 1000, 1700, 3600)):
        bodies = np.load(HERE / f"collision/snapshot_{step:06}.npy")
        first, second = (
            np.log1p(np.histogram2d(cluster["y"], cluster["x"], (252, 168), [(-27, 27), (-18, 18)])[0])
            / np.log(200)
            for cluster in np.split(bodies, [round(len(bodies) / 1.5)])
        )
        colours = first[..., None] * [1, 0.6, 0.2] + second[..., None] * [0.2, 0.6, 1]
        axes = figure.add_subplot(1, 4, place + 1, title=f"time {0.05 * step:.0f}", xticks=[], yticks=[])
        axes.imshow(colours.clip(0, 1) ** 0.7, origin="lower")


if __name__ == "__main__":
    jobs = {draw.__name__: draw for draw in (bus, flow, sound, dome, radar, collision)}
    for draw in (jobs[name] for name in sys.argv[2:] or jobs):
        picture, png = Figure(figsize=(9, 3.6), layout="constrained"), io.BytesIO()
        draw(picture)
        picture.savefig(png, dpi=100)
        # A palette makes the file a third of the size.
        Image.open(png).convert("RGB").quantize().save(
            Path(sys.argv[1]) / f"{draw.__name__}.png", optimize=True
        )

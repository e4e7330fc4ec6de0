"""`farfield mesh`, and the reference meshes against meshio."""

from pathlib import Path

import meshio
import numpy as np
import pytest
from conftest import Array, Command

OPEN_CORNER = 'v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nv 5 5 5\nf 1 3 2\no =a, "b"\nf 1 2 4\nf 1 3 4\n'
MESH_EXTENSIONS = {".msh", ".stl", ".obj", ".ply", ".off", ".vtk", ".face"}


def test_the_report_says_what_was_repaired_and_where_the_hole_is(farfield: Command) -> None:
    text = farfield.run("mesh", "-", input=OPEN_CORNER).stdout
    assert "unused vertices: 1, flipped triangles: 1" in text and "hole around (0.5, 0.5, 0.5)" in text
    Path("a.obj").write_text(OPEN_CORNER)
    report = farfield.json("mesh", "a.obj", "--scale", 2, "--output", "a.vtu", "--dry-run")
    assert (report["closed"], report["area"], report["upper"]) == (False, 6, [2, 2, 2])
    assert (report["groups"], report["ungrouped"]) == ({'=a, "b"': 2}, 1)
    assert not Path("a.vtu").exists()


def test_bad_meshes_and_flags_exit_with_2(farfield: Command) -> None:
    Path("a.obj").write_text(OPEN_CORNER + "f 1 2 6\n")
    Path("a.step").write_text("ISO-10303-21;\n")
    assert "a.obj: line 10" in farfield.refusal("mesh", "a.obj")
    assert "no mesh format" in farfield.refusal("mesh", "a.step")
    assert ".vtu" in farfield.refusal("mesh", "a.obj", "--output", "a.csv")
    assert "scale" in farfield.refusal("mesh", "a.obj", "--scale", 0)


def faces_by_hand(path: Path) -> list[Array]:
    """For the files that meshio does not take."""
    if path.suffix == ".face":
        return [np.loadtxt(path.with_suffix(".vert"))[:, :3][np.loadtxt(path, int)[:, :3] - 1]]
    lines = [line.partition("#")[0].split() for line in path.read_text().splitlines()]
    if path.suffix == ".obj":
        points = np.array([words[1:] for words in lines if words[:1] == ["v"]], float)
        return [
            points[[[int(w.partition("/")[0]) for w in words[1:]] for words in lines if words[:1] == ["f"]]]
        ]
    if path.suffix == ".vtk":
        words = path.read_text().split()
        first, last = words.index("POINTS") + 3, words.index("POLYGONS")
        cells = np.array(words[last + 3 :][: int(words[last + 2])], int).reshape(-1, 4)
        return [np.array(words[first:last], float).reshape(-1, 3)[cells[:, 1:]]]
    rows = [words for words in lines if words and words[0][0] in "-0123456789"]
    if path.suffix == ".off":
        count, rows = int(rows[0][0]), rows[1:]
    else:
        count = next(int(words[2]) for words in lines if words[:2] == ["element", "vertex"])
    points = np.array([words[:3] for words in rows[:count]], float)
    return [points[np.array([words[1 : 1 + int(words[0])] for words in rows[count:]], int)]]


def faces_in(path: Path) -> list[Array]:
    """Blocks of shape (faces, corners, 3)."""
    if path.suffix in (".face", ".vtk") or path.name in (
        "comments.off",
        "fuze_ascii.ply",
        "negative_indices.obj",
    ):
        return faces_by_hand(path)
    mesh = meshio.read(path, "gmsh" if path.suffix == ".msh" else None)
    corners = {"triangle": 3, "triangle6": 3, "quad": 4}
    return [mesh.points[block.data[:, : corners[block.type]]] for block in mesh.cells if block.dim == 2]


# meshio multiplies a text file's bytes as a count of triangles.
@pytest.mark.filterwarnings("ignore:overflow encountered")
def test_every_reference_mesh_has_the_triangles_that_another_reader_finds(
    farfield: Command, reference_data: Path
) -> None:
    paths = [path for path in sorted(reference_data.rglob("*")) if path.suffix.lower() in MESH_EXTENSIONS]
    assert len(paths) > 25
    for path in paths:
        farfield.run("mesh", path, "--output", "read.vtu")
        found = meshio.read("read.vtu")
        expected = [
            faces[:, [[0, last - 1, last] for last in range(2, faces.shape[1])]].reshape(-1, 3, 3)
            for faces in faces_in(path)
        ]
        centroids = found.points[found.cells[0].data].mean(axis=1)
        error = np.abs(centroids - np.concatenate(expected, dtype=float).mean(axis=1)).max()
        assert error <= 1e-7 * np.abs(found.points).max(), path

"""Meshes from Python, and their files against meshio."""

import gc
import pickle
from xml.etree import ElementTree

import farfield as ff
import meshio
import numpy as np
import pytest

CORNERS = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]
FACES = [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]]


def test_arrays_are_read_only_views_that_outlive_the_mesh():
    mesh = ff.Mesh(np.asfortranarray(CORNERS, "f"), np.array(FACES, float), {"lid": [3], "none": []})
    assert np.shares_memory(mesh.normals, mesh.normals)
    arrays = [mesh.vertices, mesh.triangles, mesh.areas, mesh.groups["lid"], mesh.groups["none"]]
    assert not any(array.flags.writeable for array in arrays if array.size)
    del mesh
    gc.collect()
    assert [array.tolist() for array in arrays] == [CORNERS, FACES, [0.5, 0.5, 0.5, 3**0.5 / 2], [3], []]


def test_a_scene_has_its_groups_pieces_and_report_and_survives_pickling():
    ball = ff.shapes.sphere(elements=8e1)
    ball = ball.grouped({"cap": ball.centroids[:, 2] > 0.5})
    case = ff.shapes.box(elements=12).scaled([4, 4, 6]).rotated([0, 0, 1], 0.3).named("case")
    scene = pickle.loads(pickle.dumps(ff.join([ball, case]).moved([1, 2, 3])))
    assert scene.groups["case"].tolist() == list(range(80, 92))
    assert (scene.centroids[scene.groups["cap"], 2] > 3.5).all()
    assert [(piece.cavity, piece.enclosing) for piece in scene.pieces] == [(True, 1), (False, -1)]
    report = scene.report()
    assert (report["closed"], report["components"], report["opening"]) == (True, 2, None)
    assert report["volume"] == pytest.approx(96 - ball.report()["volume"])
    assert "hole" in ff.shapes.plate([1, 2], 16).report()["opening"]


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda: ff.Mesh(np.transpose(CORNERS), FACES), ValueError, "vertices.*transpose"),
        (lambda: ff.Mesh(CORNERS, [[0, 1, 2, 3]]), ValueError, r"triangles has shape \(1, 4\)"),
        (lambda: ff.Mesh(CORNERS, [[0, 1, 2**32 + 2]]), ValueError, r"triangles\[0, 2\]"),
        (lambda: ff.Mesh(CORNERS, [[0, 1.5, 2]]), ValueError, r"triangles\[0, 1\] is 1.5"),
        (lambda: ff.Mesh([], []), ValueError, "no triangles"),
        (lambda: ff.Mesh(CORNERS, FACES, {"lid": [True]}), ValueError, "mask"),
        (lambda: ff.Mesh(CORNERS, FACES, {1: [0]}), TypeError, "string"),
        (lambda: ff.join([CORNERS]), TypeError, r"meshes\[0\]"),
        (lambda: ff.shapes.box([1, 2]), ValueError, "size"),
        (lambda: ff.shapes.sphere(-1), ValueError, "radius must be positive"),
        (lambda: ff.read_mesh("absent.stl"), ValueError, "absent.stl"),
        (lambda: ff.write_vtu("a.vtu", ff.shapes.plate(), {"u": [1]}), ValueError, "triangles"),
    ],
)
def test_bad_arguments_are_refused_by_name(make, error, message):
    with pytest.raises(error, match=message):
        make()


@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize(
    ("name", "format"),
    [("a.msh", "gmsh22"), ("a.msh", "gmsh"), ("a.ply", "ply"), ("a.vtk", "vtk"), ("a.vtk", "vtk42")],
)
def test_what_meshio_writes_is_read_to_the_bit(name, format, binary, tmp_path):
    ball = ff.shapes.sphere(elements=80)
    cells = [("triangle", ball.triangles)]
    meshio.write_points_cells(tmp_path / name, ball.vertices, cells, file_format=format, binary=binary)
    mesh = ff.read_mesh(tmp_path / name)
    assert np.array_equal(mesh.vertices, ball.vertices) and np.array_equal(mesh.triangles, ball.triangles)


def test_meshio_reads_a_vtu_file_with_its_data_and_names(tmp_path):
    name = "=<a & \"b\", 'ü'>"
    mesh = ff.shapes.sphere(elements=70_000).grouped({name: [1, 2], "next": [2, 3]})
    wave = np.exp(1j * mesh.centroids[:, 0]).astype("F")
    ff.write_vtu(tmp_path / "a.vtu", mesh, {name: mesh.normals[::-1], "u": wave, "index": mesh.origins})
    ElementTree.parse(tmp_path / "a.vtu")
    read = meshio.read(tmp_path / "a.vtu")
    data = {key: blocks[0] for key, blocks in read.cell_data.items()}
    assert np.array_equal(read.points, mesh.vertices) and np.array_equal(read.cells[0].data, mesh.triangles)
    assert np.array_equal(data[name], mesh.normals[::-1]) and np.array_equal(data["index"], mesh.origins)
    assert np.array_equal(data["u_re"] + 1j * data["u_im"], wave)
    assert {key: value.tolist() for key, value in read.field_data.items()} == {name: [0], "next": [1]}
    assert (data["group"][:5].tolist(), data["in next"][:5].tolist()) == ([-1, 0, 0, 1, -1], [0, 0, 1, 1, 0])

"""`farfield bem`: its answers, against closed forms, and the files that hold them."""

import csv
import json
import os
import pty
import shutil
from pathlib import Path
from typing import Any

import meshio
import numpy as np
import pytest
from conftest import CHECKOUT, Command, relative_error
from scipy.special import eval_legendre, spherical_jn, spherical_yn

BALL = {"shape": "sphere", "elements": 500}
SOUND = {"mesh": BALL, "conditions": {"neumann": 0}, "incident": {"plane_wave": [1, 0, 0]}}
AWKWARD = '=a,"b" <c>'


def saved(**job: Any) -> str:
    Path("job.json").write_text(json.dumps(job))
    return "job.json"


def table(name: str) -> Any:
    return np.genfromtxt(name, delimiter=",", names=True)


def cells(name: str) -> dict[str, Any]:
    return {key: blocks[0] for key, blocks in meshio.read(name).cell_data.items()}


def test_a_coated_sphere_has_its_capacitance_and_its_name_stays_text(farfield: Command) -> None:
    job = saved(
        mesh=[BALL | {"name": AWKWARD}, BALL | {"name": "coat", "radius": 2}],
        scale=1e-3,
        capacitance={"dielectrics": {"coat": [4, 1]}},
        output={"matrix": "c.csv", "surface": ["s.vtu", "s.csv"], "summary": "all.json"},
    )
    report = farfield.json("bem", job)
    assert report == json.loads(Path("all.json").read_text())
    assert report["names"] == [AWKWARD]
    assert report["matrix"] == [[pytest.approx(1.6 * 1.11265e-13, rel=0.015, abs=0)]]
    header, row = csv.reader(Path("c.csv").read_text().splitlines())
    assert (header[1], row[0], float(row[1])) == ("'" + AWKWARD, "'" + AWKWARD, report["matrix"][0][0])
    surface = cells("s.vtu")
    assert surface["charge_density " + AWKWARD] @ surface["area"] / float(row[1]) == pytest.approx(1)
    last = list(csv.DictReader(Path("s.csv").read_text().splitlines()))[-1]
    assert float(last["potential " + AWKWARD]) == pytest.approx(0.8, rel=0.01)


def test_a_flow_gives_velocities_and_pressures_on_the_surface_and_in_a_plane(farfield: Command) -> None:
    job = saved(
        mesh=BALL | {"offset": [0, 0, 5]},
        conditions={"*": {"neumann": 0}},
        incident={"uniform_field": [2, 0, 0]},
        points={"shape": "grid", "from": [-2, 2, 5], "to": [2, 0, 5], "count": [3, 2, 1]},
        output={"surface": ["s.csv", "s.json"], "points": ["p.csv", "p.vtu"]},
    )
    assert "highest speed 3.0" in farfield.run("bem", job).stdout
    surface, points = table("s.csv"), table("p.csv")
    assert relative_error(surface["pressure_coefficient"], 1 - 2.25 * (1 - surface["nx"] ** 2)) < 0.06
    assert json.loads(Path("s.json").read_text())["gradient"][7] == [surface["g" + axis][7] for axis in "xyz"]
    np.testing.assert_allclose(points["gx"][[1, 3, 4]], [2.125, 1.75, np.nan], rtol=0.005)
    np.testing.assert_array_equal(cells("p.vtu")["speed"], np.repeat(points["speed"], 2))
    assert len(meshio.read("p.vtu").points) == 12


def test_a_sweep_of_two_waves_has_the_far_fields_and_levels_of_the_series(farfield: Command) -> None:
    job = saved(
        **SOUND | {"incident": [{"plane_wave": [1, 0, 0]}, {"plane_wave": [0, 3, 0]}]},
        frequencies={"from": 50, "to": 100, "count": 2},
        speed=100 * np.pi,
        directions={"shape": "circle", "count": 12},
        output=["far.csv", "s.vtu"],
    )
    report, far, n = farfield.json("bem", job), table("far.csv"), np.arange(15)
    for index, (k, axis) in enumerate([(1, "x"), (1, "y"), (2, "x"), (2, "y")]):
        rows = far[far["solution"] == index + 1]
        slope = spherical_jn(n, k, True)
        terms = 1j / k * (2 * n + 1) * slope / (slope + 1j * spherical_yn(n, k, True))
        found = rows["far_field_re"] + 1j * rows["far_field_im"]
        assert relative_error(found, eval_legendre(n, rows[axis][:, None]) @ terms) < 0.03
        assert report["solutions"][index]["far_field"]["far_field"][3] == [found[3].real, found[3].imag]
        assert rows["frequency"][0] == 50 * k
        np.testing.assert_allclose(rows["cross_section"], 4 * np.pi * 10 ** (rows["target_strength"] / 10))
        surface = cells(f"s-{index + 1}.vtu")
        np.testing.assert_allclose(surface["level"], 90.969 + 20 * np.log10(surface["value_abs"]), atol=1e-3)


def test_mixed_conditions_inside_a_box_print_the_field_on_a_line(farfield: Command) -> None:
    job = saved(
        mesh={"shape": "box", "elements": 300, "faces": True},
        side="interior",
        conditions={
            "left": {"dirichlet": ["-0.5i"] * 50},
            "right": {"robin": {"a": 2, "b": 1, "g": [0, 2]}},
            "*": {"neumann": 0},
        },
        points={"shape": "line", "from": [-0.3, 0, 0], "to": [0.3, 0, 0], "count": 4},
    )
    Path("printed.csv").write_text(farfield.run("bem", job).stdout.split("\n\n")[-1])
    assert relative_error(table("printed.csv")["value_im"], np.linspace(-0.3, 0.3, 4)) < 0.05


def test_a_sweep_goes_on_past_a_step_that_fails_and_keeps_the_rest(farfield: Command) -> None:
    kernels = [{"name": "helmholtz", "k": k} for k in (0.1, 4, 0.2)]
    job = saved(**SOUND, kernel=kernels, max_iterations=4, output={"summary": "rows.csv", "surface": "s.vtu"})
    report = farfield.json("bem", job, status=1)
    assert report["failure"].startswith("at k = 4: ")
    assert [solution["k"] for solution in report["solutions"]] == list(table("rows.csv")["k"]) == [0.1, 0.2]
    assert sorted(os.listdir()) == ["job.json", "rows.csv", "s-1.vtu", "s-3.vtu"]


def test_a_solve_that_does_not_converge_writes_nothing(farfield: Command) -> None:
    job = saved(**SOUND, frequencies=200, speed=343, max_iterations=2, output=["s.vtu", "all.json"])
    assert "iteration" in farfield.json("bem", job, status=1)["failure"]
    assert os.listdir() == ["job.json"]


def test_a_dry_run_tells_the_repairs_of_a_part_and_writes_nothing(farfield: Command) -> None:
    Path("part.obj").write_text("v 0 0 0\nv 9 0 0\nv 0 9 0\nv 0 0 9\nf 1 2 3\nf 1 2 4\nf 2 3 4\nf 3 1 4\n")
    part = {"path": "part.obj", "scale": 1e-3, "rotation": {"axis": [0, 0, 1], "degrees": 180}}
    job = saved(**SOUND | {"mesh": part}, frequencies=[100, 1000], speed=343, output="s.vtu")
    report = farfield.json("bem", job, "--dry-run", "--tolerance", "1e-2", "-o", "other.csv")
    assert report["mesh"]["repairs"]["flipped_triangles"] == 1
    assert report["mesh"]["lower"] == pytest.approx([-0.009, -0.009, 0])
    assert 26 < report["edges_for_wavelength"] < 39
    assert (report["conditions"], report["tolerance"]) == ({"*": 4}, 1e-2)
    assert report["output"] == ["other-1.csv", "other-2.csv"]
    assert sorted(os.listdir()) == ["job.json", "part.obj"]


def test_progress_shows_on_a_terminal(farfield: Command) -> None:
    ours, theirs = pty.openpty()
    farfield.run("bem", saved(mesh=BALL, capacitance={}), stderr=theirs)
    assert "iteration 1, residual" in os.read(ours, 4096).decode()
    os.close(ours)
    os.close(theirs)


def test_the_example_bus_has_the_symmetry_of_its_bars(farfield: Command) -> None:
    matrix = 1e18 * np.array(farfield.json("bem", shutil.copy(CHECKOUT / "examples/bus.json", "."))["matrix"])
    assert relative_error(matrix[::-1, ::-1], matrix.T) < 1e-3
    assert (np.sign(matrix) == 2 * np.eye(4) - 1).all()


@pytest.mark.parametrize("name", ["flow", "sound", "dome", "settling", "radar"])
def test_the_other_examples_are_accepted(farfield: Command, name: str) -> None:
    assert farfield.json("bem", shutil.copy(CHECKOUT / f"examples/{name}.json", "."), "--dry-run")["dry_run"]


REFUSALS = [
    ({"tolerence": 1}, 'did you mean "tolerance"'),
    ({"mesh": None}, '"mesh" is missing'),
    ({"mesh": {"shape": "spere"}}, 'did you mean "sphere"'),
    ({"mesh": BALL | {"size": 1}}, 'unknown key "size"'),
    ({"mesh": BALL | {"offset": [1, 2]}}, '"offset" must be a list of 3 numbers'),
    ({"conditions": None}, 'needs "conditions"'),
    ({"conditions": {"lid": {"neumann": 0}}}, 'no group "lid"'),
    ({"conditions": {"neuman": 0}}, 'did you mean "neumann"'),
    ({"conditions": {"robin": {"a": 1, "b": 1}}}, '"g" needs a value'),
    ({"conditions": {"dirichlet": [1, 2]}, "mesh": {"shape": "plate", "elements": 2}}, "ambiguous"),
    ({"capacitance": {}}, "does not apply"),
    ({"speed": None}, 'needs a "speed"'),
    ({"frequencies": [100, 9000]}, "at 9000 Hz (k = 164.9): the mesh is too coarse"),
    ({"kernel": "laplace"}, "not both"),
    ({"scheme": "nystrom"}, "collocation"),
    ({"directions": [0, 0, 0]}, "is 0"),
    ({"points": {"shape": "grid", "from": [0, 0, 0], "to": [1, 1, 1], "count": [9, 9, 1]}}, "along z"),
    ({"points": {"shape": "grid", "from": [0, 0, 0], "to": [1, 1, 1], "count": [1e4] * 3}}, "100000000"),
    ({"output": "s.txt"}, ".vtu, .csv or .json"),
    ({"output": "missing/s.vtu"}, "folder does not exist"),
    ({"output": "job.json"}, "overwrite the input"),
    ({"output": "link.csv", "points": "points.csv"}, "overwrite the input"),
    ({"output": ["s.vtu", "./s.vtu"]}, "two outputs"),
    ({"output": {"surface": "s.csv", "summary": "s-2.csv"}, "frequencies": [1, 2]}, "two outputs"),
    ({"output": {"far_field": "f.csv"}}, 'needs "directions"'),
    ({"output": {"points": "p.vtu"}, "points": [[2, 0, 0]]}, "only a grid in one plane"),
]


@pytest.mark.parametrize(("change", "message"), REFUSALS, ids=[message for _, message in REFUSALS])
def test_a_bad_job_is_refused_before_any_work(farfield: Command, change: Any, message: str) -> None:
    Path("points.csv").write_text("2,0,0\n")
    Path("link.csv").symlink_to("points.csv")
    assert message in farfield.refusal("bem", saved(**SOUND | {"frequencies": 100, "speed": 343} | change))
    assert sorted(os.listdir()) == ["job.json", "link.csv", "points.csv"]

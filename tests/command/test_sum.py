"""`farfield sum` against a direct sum in NumPy, and against published energies."""

import io
import subprocess
from pathlib import Path

import numpy as np
import pytest
from conftest import Array, Command, direct_sum, relative_error


def read_csv(text: str) -> Array:
    return np.loadtxt(io.StringIO(text), delimiter=",", skiprows=1)


@pytest.mark.parametrize("method", ["auto", "fmm", "direct"])
@pytest.mark.parametrize("tolerance", [1e-3, 1e-9])
def test_the_table_matches_a_direct_sum(
    farfield: Command, cloud: Array, method: str, tolerance: float
) -> None:
    done = farfield.run("sum", "cloud.csv", "--gradient", "--method", method, "--tolerance", tolerance)
    assert done.stdout.startswith("potential,gx,gy,gz\n")
    table, exact = read_csv(done.stdout), direct_sum(cloud, cloud)
    assert relative_error(table[:, 0], exact[:, 0]) <= tolerance
    assert relative_error(table[:, 1:], exact[:, 1:]) <= tolerance
    assert all(word in done.stderr for word in ("600", "method", "device", "seconds", "energy"))


def test_unit_charges_on_a_line_give_their_exact_potentials(farfield: Command) -> None:
    done = farfield.run("sum", "-", "--tolerance", 1e-12, input="0 0 0 1\n1 0 0 1\n10 0 0 1\n")
    assert read_csv(done.stdout) * 4 * np.pi == pytest.approx([1.1, 10 / 9, 19 / 90], rel=1e-11)


def test_separate_targets_get_a_row_each_and_no_energy(farfield: Command, cloud: Array) -> None:
    targets = np.random.default_rng(2).normal(size=(50, 3))
    np.savetxt("targets.txt", targets, header="x y z")
    report = farfield.json("sum", "cloud.csv", "--targets", "targets.txt", "--gradient")
    exact = direct_sum(cloud, targets)
    assert relative_error(report["potential"], exact[:, 0]) <= 1e-6
    assert relative_error(report["gradient"], exact[:, 1:]) <= 1e-6
    assert report["targets"]["count"] == 50
    assert "energy" not in report


def test_json_holds_the_energy_and_the_measured_error(farfield: Command, cloud: Array) -> None:
    report = farfield.json(
        "sum", "cloud.csv", "--check", "--tolerance", 1e-10, "--threads", 1, "--device", "cpu"
    )
    assert report["energy"] == pytest.approx(cloud[:, 3] @ direct_sum(cloud, cloud)[:, 0] / 2, rel=1e-7)
    assert report["error"] <= 1e-10
    assert report["passed"]
    assert report["device"] == "cpu"
    assert "gradient" not in report


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
@pytest.mark.parametrize("dtype", ["<f8", ">f8", "<f4", ">f4", "<i8", ">i2"])
def test_npy_from_numpy_is_read_in_either_order(
    farfield: Command, cloud: Array, dtype: str, version: tuple[int, int]
) -> None:
    particles = (100 * cloud[:40]).astype(dtype)
    for stored in (particles, np.asfortranarray(particles)):
        with Path("in.npy").open("wb") as file:
            np.lib.format.write_array(file, stored, version)
        found = farfield.json("sum", "in.npy")["potential"]
        assert relative_error(found, direct_sum(particles, particles)[:, 0]) <= 1e-6


@pytest.mark.parametrize(
    ("sources", "targets", "tolerance", "result"),
    [("f4", "f4", 1e-6, "f4"), ("f4", "f4", 1e-7, "f8"), ("f4", "f8", 1e-3, "f8"), ("f8", "f4", 1e-3, "f8")],
)
def test_results_are_single_only_for_single_input_at_a_loose_tolerance(
    farfield: Command, cloud: Array, sources: str, targets: str, tolerance: float, result: str
) -> None:
    np.save("sources.npy", cloud.astype(sources))
    np.save("targets.npy", cloud[:, :3].astype(targets) + 3)
    farfield.run("sum", "sources.npy", "--targets", "targets.npy", "--tolerance", tolerance, "-o", "out.npy")
    found = np.load("out.npy")
    assert found.dtype == result
    assert (
        relative_error(found, direct_sum(np.load("sources.npy"), np.load("targets.npy"))[:, 0]) <= tolerance
    )


def test_no_sources_give_zeros_and_no_targets_an_empty_table(farfield: Command, cloud: Array) -> None:
    Path("none.csv").write_text("x,y,z,q\n")
    assert farfield.json("sum", "none.csv", "--targets", "cloud.csv")["potential"] == [0] * len(cloud)
    assert farfield.run("sum", "none.csv", "--gradient").stdout == "potential,gx,gy,gz\n"
    farfield.run("sum", "cloud.csv", "--targets", "none.csv", "--gradient", "--output", "out.npy")
    assert np.load("out.npy").shape == (0, 4)


def test_npy_comes_through_a_pipe(farfield: Command, cloud: Array) -> None:
    np.save("cloud.npy", cloud)
    with subprocess.Popen(["cat", "cloud.npy"], stdout=subprocess.PIPE) as cat:
        piped = farfield.run("sum", "/dev/stdin", stdin=cat.stdout)
    assert piped.stdout == farfield.run("sum", "cloud.csv").stdout


def test_a_dry_run_reports_the_memory_and_writes_nothing(farfield: Command, cloud: Array) -> None:
    report = farfield.json("sum", "cloud.csv", "--gradient", "--dry-run", "--output", "out.csv")
    assert report["sources"] == {
        "file": "cloud.csv",
        "count": 600,
        "format": "table",
        "columns": "x, y, z, q",
    }
    assert report["array_bytes"] == 2 * cloud.nbytes
    assert report["bytes"] == report["array_bytes"] + report["plan_bytes"]
    assert "memory" in farfield.run("sum", "cloud.csv", "--dry-run").stdout
    assert [path.name for path in Path().iterdir()] == ["cloud.csv"]


@pytest.mark.parametrize(
    ("name", "atoms", "coulomb_sum"),
    [("molecules/1a63.pqr", 2065, -104.96637294), ("pygbe_lysozyme/built_parse.pqr", 1323, -94.65844551)],
)
def test_a_protein_has_its_reference_coulomb_sum(
    reference_data: Path, farfield: Command, name: str, atoms: int, coulomb_sum: float
) -> None:
    path = reference_data / name
    charges = [float(line.split()[-2]) for line in path.read_text().splitlines() if line.startswith("ATOM")]
    report = farfield.json("sum", path, "--tolerance", 1e-9, "--method", "fmm")
    assert (report["method"], report["sources"]["count"]) == ("fmm", atoms)
    assert 2 * np.pi * np.dot(charges, report["potential"]) == pytest.approx(coulomb_sum, rel=1e-9)
    assert 4 * np.pi * report["energy"] == pytest.approx(coulomb_sum, rel=1e-9)

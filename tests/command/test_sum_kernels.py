"""Helmholtz and Yukawa kernels, dipoles, Hessians and sets, in `sum`, `bench` and `sweep`."""

import io
import json
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from conftest import Array, Command, relative_error

SMALL = {"size": 200, "samples": 20, "threads": 1, "device": "cpu", "tolerance": 1e-3, "save": "."}
UPPER = np.triu_indices(3)
OUTPUTS = ("potential", "gradient", "hessian")


def derivatives(k: complex, sources: Array, targets: Array) -> list[Any]:
    """The kernel and three derivatives at each pair, from those of `exp(i k r) / r` by the chain rule."""
    apart = targets[:, None, :3] - sources[None, :, :3]
    distance = np.linalg.norm(apart, axis=2)
    inverse = np.divide(1, distance, out=np.zeros_like(distance), where=distance > 0)
    # Each radial factor is `exp(i k r)` times a polynomial in `1 / r`, and the next is its `d / (r dr)`.
    factor = x = np.polynomial.Polynomial([0, 1])
    radial = []
    for _ in range(4):
        radial.append(factor(inverse) * np.exp(1j * k * distance) / (4 * np.pi))
        factor = x * (1j * k * factor - x**2 * factor.deriv())
    g0, g1, g2, g3 = radial
    mixed = np.einsum("ts,ij,tsk->tsijk", g2, np.eye(3), apart)
    return [
        g0,
        g1[..., None] * apart,
        np.einsum("ts,tsi,tsj->tsij", g2, apart, apart) + g1[..., None, None] * np.eye(3),
        np.einsum("ts,tsi,tsj,tsk->tsijk", g3, apart, apart, apart)
        + mixed
        + mixed.swapaxes(2, 4)
        + mixed.swapaxes(3, 4),
    ]


def field_of(kernel: list[Any], charges: Any, dipoles: Any) -> list[Any]:
    """The potential, the gradient and the Hessian."""
    return [
        np.einsum("ts...,s->t...", kernel[order], charges)
        - np.einsum("ts...k,sk->t...", kernel[order + 1], dipoles)
        for order in range(3)
    ]


def as_field(table: Any) -> list[Any]:
    return [table[:, 0], table[:, 1:4], table[:, [[4, 5, 6], [5, 7, 8], [6, 8, 9]]]]


@pytest.fixture
def dipoles(cloud: Array, tmp_path: Path) -> Array:
    """Also saved as dipoles.npy."""
    moments = np.random.default_rng(3).normal(size=(len(cloud), 3))
    np.save(tmp_path / "dipoles.npy", moments)
    return moments


@pytest.mark.parametrize(
    ("flags", "k", "dtype"),
    [
        ("--kernel laplace", 0, "f8"),
        ("--kernel yukawa --kappa 2", 2j, "f8"),
        ("--kernel helmholtz --k -3", -3, "c16"),
        ("--kernel helmholtz --k 3+5e-1i", 3 + 0.5j, "c16"),
        ("--kernel helmholtz --k 2j", 2j, "c16"),
    ],
)
def test_a_sum_of_charges_and_dipoles_matches_numpy(
    farfield: Command, cloud: Array, dipoles: Array, flags: str, k: complex, dtype: str
) -> None:
    outputs = ["--gradient", "--hessian", "--check", "--output", "out.npy"]
    report = farfield.json("sum", "cloud.csv", "--dipoles", "dipoles.npy", *flags.split(), *outputs)
    assert report["passed"]
    assert "energy" not in report
    table = np.load("out.npy")
    assert table.dtype == dtype
    exact = field_of(derivatives(k, cloud, cloud), cloud[:, 3], dipoles)
    assert max(map(relative_error, as_field(table), exact)) <= 1e-6


def test_csv_and_json_hold_the_parts_of_a_complex_field(farfield: Command) -> None:
    Path("pair.txt").write_text("0 0 0 1\n2 0 0 0\n")
    words = ["sum", "pair.txt", "--kernel", "helmholtz", "--k", 5, "--hessian", "--tolerance", 1e-12]
    text, report = farfield.run(*words).stdout, farfield.json(*words)
    names = ["potential", "hxx", "hxy", "hxz", "hyy", "hyz", "hzz"]
    assert report["columns"] == [f"{name}_{part}" for name in names for part in ("re", "im")]
    assert text.startswith(",".join(report["columns"]) + "\n")
    row = np.loadtxt(io.StringIO(text), delimiter=",", skiprows=1).view(complex)[1]
    potential, hessian = (np.array(report[key][1]) @ [1, 1j] for key in ("potential", "hessian"))
    assert list(row) == [potential, *hessian[UPPER]]
    assert potential == pytest.approx(np.exp(10j) / (8 * np.pi), rel=1e-11)
    assert np.trace(hessian) == pytest.approx(-25 * potential, rel=1e-11)
    assert (report["kernel"], report["k"]) == ("helmholtz", 5)


def test_dipoles_need_no_charges_and_keep_single_precision(farfield: Command) -> None:
    np.save("points.npy", np.array([[0, 0, 0], [0, 0, 2]], "f4"))
    np.save("moments.npy", np.array([[0, 0, 3], [0, 0, 0]], "f4"))
    farfield.run(
        "sum", "points.npy", "--dipoles", "moments.npy", "--kernel", "helmholtz", "--k", 0, "-o", "out.npy"
    )
    assert np.load("out.npy").dtype == "c8"
    assert np.load("out.npy") == pytest.approx([0, 3 / (16 * np.pi)], rel=1e-6)


@pytest.mark.usefixtures("dipoles")
def test_flags_override_the_kernel_of_a_job(farfield: Command) -> None:
    job = {"sources": "cloud.csv", "dipoles": "dipoles.npy", "kernel": {"name": "helmholtz", "k": [5, 2]}}
    Path("job.json").write_text(json.dumps(job | {"hessian": True}))

    def asked(*flags: object) -> dict:
        report = farfield.json("sum", "job.json", "--dry-run", *flags)
        return {key: report[key] for key in ("k", "k_imaginary", "kappa", "array_bytes") if key in report}

    assert asked() == {"k": 5, "k_imaginary": 2, "array_bytes": 600 * 8 * (7 + 20)}
    assert asked("--k", 1, "--no-hessian") == {"k": 1, "array_bytes": 600 * 8 * (7 + 2)}
    assert asked("--kernel", "yukawa", "--kappa", 3) == {"kappa": 3, "array_bytes": 600 * 8 * (7 + 10)}
    assert "helmholtz (k = 5+2i) potential and Hessian" in farfield.run("sum", "job.json", "--dry-run").stdout


@pytest.mark.usefixtures("dipoles")
@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--kernel helmholtz", "needs --k"),
        ("--k 5", "--k does not apply to the kernel laplace"),
        ("--kernel helmholtz --kappa 5", "--kappa does not apply"),
        ("--kernel helmholtz --k 5+2", "such as 5 or 5+2i"),
        ("--kernel helmholtz --k 5-2i", "not negative"),
        ("--kernel yukawa --kappa -1", "kappa is -1"),
        ("--dipoles cloud.csv", "dipoles need only three"),
        ("--dipoles one.txt", "there are 600 sources"),
        ("--dipoles dipoles.npy --output dipoles.npy", "overwrite"),
    ],
)
def test_a_bad_kernel_or_dipole_file_is_refused(farfield: Command, flags: str, message: str) -> None:
    Path("one.txt").write_text("0 0 1\n")
    assert message in farfield.refusal("sum", "cloud.csv", *flags.split())


@pytest.mark.parametrize(
    ("kernel", "k", "keys"),
    [
        ("laplace", 0, {"source_type": "dipoles", "complex": True}),
        ({"name": "yukawa", "kappa": 2}, 2j, {"source_type": "both", "step": True}),
        ({"name": "helmholtz", "k": [-3, 1]}, -3 + 1j, {"source_type": "both", "complex": True}),
        ({"name": "helmholtz", "k": 3}, 3, {"charges": "equal", "precision": "single"}),
    ],
)
def test_the_reference_and_the_errors_of_a_case_are_numpys(
    farfield: Command, kernel: object, k: complex, keys: dict
) -> None:
    (row,) = farfield.rows("sweep", SMALL | keys | {"kernel": kernel, "hessian": True, "sets": 2})
    sources = np.load("1-sources.npy")
    pairs = derivatives(k, sources, sources[np.load("1-sample.npy").astype(int)])
    charges, dipoles = (
        np.load(file).astype(complex).reshape(shape) if Path(file).exists() else np.zeros(shape)
        for file, shape in (("1-charges.npy", (2, 200)), ("1-dipoles.npy", (2, 200, 3)))
    )
    found, saved = (np.load(f"1-{name}.npy").reshape(2, 20, 10) for name in ("found", "exact"))
    errors = []
    for index in range(2):
        exact = field_of(pairs, charges[index], dipoles[index])
        assert max(map(relative_error, as_field(saved[index]), exact)) < 1e-12
        errors.append(list(map(relative_error, as_field(found[index]), exact)))
    assert [row[f"{name}_error"] for name in OUTPUTS] == pytest.approx(np.max(errors, axis=0), rel=1e-3)
    assert row["reference_error"] == pytest.approx(np.max(errors), rel=1e-3)
    assert row["passed"]


def test_a_field_that_cancels_is_measured_against_its_uncancelled_size(farfield: Command) -> None:
    # Equal charges on a sphere half a wavelength in radius have no field on it.
    keys = {"kernel": {"name": "helmholtz", "k": np.pi}, "distribution": "sphere", "charges": "equal"}
    (row,) = farfield.rows("sweep", SMALL | keys | {"size": 3000, "gradient": False})
    sources = np.load("1-sources.npy")
    sizes = np.abs(derivatives(np.pi, sources, sources[np.load("1-sample.npy").astype(int)])[0]).sum(axis=1)
    error = np.linalg.norm(np.load("1-found.npy") - np.load("1-exact.npy"))
    assert row["reference_error"] == pytest.approx(error / np.linalg.norm(sizes / 10), rel=1e-6)
    assert row["reference_error"] < row["potential_error"]


def test_a_parameter_may_be_a_list_and_a_pair_is_one_complex_wavenumber(farfield: Command) -> None:
    kernels = [{"name": "helmholtz", "k": k} for k in ([1, 2], [3, [4, 5], "6+7i"])]
    rows = farfield.rows("bench", {"kernel": [*kernels, {"name": "yukawa", "kappa": [8, 9]}]}, "--dry-run")
    assert [complex(row["k"], row.get("k_imaginary", 0)) for row in rows[:4]] == [1 + 2j, 3, 4 + 5j, 6 + 7j]
    assert [row["kappa"] for row in rows[4:]] == [8, 9]


def test_a_case_with_set_up_has_its_wavenumber_by_diameter_and_compares_with_itself(
    farfield: Command,
) -> None:
    keys = {"kernel": {"name": "helmholtz", "k_diameter": [4, 1]}, "distribution": "sphere", "repeats": 1}
    job = SMALL | keys | {"with_setup": [False, True], "method": "fmm"}
    earlier = farfield.rows("bench", job, "--output", "earlier.json")
    assert earlier[1]["diameter"] == pytest.approx(2, rel=0.05)
    assert earlier[1]["array_bytes"] == 200 * 8 * (4 + 2)
    sources = np.load("2-sources.npy")
    pairs = derivatives(
        (4 + 1j) / earlier[1]["diameter"], sources, sources[np.load("2-sample.npy").astype(int)]
    )
    assert relative_error(np.load("2-found.npy"), pairs[0] @ sources[:, 3]) <= 1e-3
    rows = farfield.rows("bench", job, "--compare", "earlier.json")
    assert [row["earlier_seconds"] for row in rows] == [row["best_seconds"] for row in earlier]


@pytest.mark.parametrize(
    ("subcommand", "keys", "message"),
    [
        ("bench", {"kernel": "helmholtz"}, "needs k"),
        ("bench", {"kernel": {"name": "yukawa", "k": 1}}, 'unknown key "k"'),
        ("bench", {"kernel": {"name": "helmholtz", "k": 1, "k_diameter": 1}}, "not both"),
        ("bench", {"kernel": {"name": "helmholtz", "k": "five"}}, "a pair [re, im]"),
        ("bench", {"kernel": {"name": "helmholtz", "k": [1, -1]}}, "not negative"),
        ("bench", {"with_setup": True}, "first_seconds"),
        ("bench", {"sets": 0}, "at least 1"),
        ("bench", {"file": "cloud.csv", "sets": 2}, "one set of real charges"),
        ("sweep", {"method": "plain", "hessian": True}, "without the Hessian"),
    ],
)
def test_a_case_whose_keys_disagree_is_refused(
    farfield: Command, subcommand: str, keys: dict, message: str
) -> None:
    Path("job.json").write_text(json.dumps(keys))
    assert message in farfield.refusal(subcommand, "job.json")

"""`farfield sweep` against NumPy, and the distributions against their definitions."""

import numpy as np
import pytest
from conftest import Command, saved_errors

SMALL = {"size": 1000, "samples": 100, "threads": 1, "device": "cpu", "save": "."}


def test_without_a_tolerance_it_takes_every_power_of_ten_or_both_precisions(farfield: Command) -> None:
    rows = farfield.rows("sweep", [{}, {"degree": 4}], "--dry-run")
    expected = [10.0**-power for power in (*range(1, 13), 6, 12)]
    assert [row["tolerance"] for row in rows] == pytest.approx(expected, rel=1e-12, abs=0)


def test_the_errors_are_numpys_and_within_the_tolerance(farfield: Command) -> None:
    keys = {"distribution": ["disc", "helix"], "charges": ["mixed", "equal"], "tolerance": [1e-2, 1e-5]}
    for case, row in enumerate(farfield.rows("sweep", SMALL | keys), 1):
        assert [row["potential_error"], row["gradient_error"]] == pytest.approx(saved_errors(case), rel=1e-3)
        assert row["error_over_tolerance"] == pytest.approx(row["error"] / row["tolerance"])
        assert max(saved_errors(case)) <= row["tolerance"]
    assert "0 of 8 missed" in farfield.run("sweep", "job.json").stdout


def test_the_error_falls_with_the_degree_in_both_precisions(farfield: Command) -> None:
    rows = farfield.rows("sweep", SMALL | {"degree": [2, 5, 8]})
    assert [(row["used_degree"], row["working_precision"]) for row in rows] == [
        (degree, precision) for degree in (2, 5, 8) for precision in ("single", "double")
    ]
    errors = np.array([saved_errors(case) for case in range(1, 7)])
    assert np.all(errors[2:] < errors[:-2] / 3)


def test_a_plain_sum_rounds_as_numpys_running_sum_does_and_a_compensated_one_far_less(
    farfield: Command,
) -> None:
    keys = {"size": 50_000, "targets": 8, "charges": "equal", "precision": "single", "gradient": False}
    methods = {"method": ["plain", "compensated", "direct"], "tolerance": 1e-4}
    plain, compensated, direct = farfield.rows("sweep", SMALL | keys | methods)
    sources, targets = (np.load(f"1-{name}.npy")[:, :3].astype("f4") for name in ("sources", "targets"))
    terms = 1 / np.sqrt(((targets[:, None] - sources) ** 2).sum(axis=2))
    running = np.cumsum(terms, axis=1, dtype="f4")[:, -1].astype(float) / (4 * np.pi)
    assert np.load("1-found.npy") == pytest.approx(running, rel=1e-7)
    assert compensated["potential_error"] == pytest.approx(saved_errors(2)[0], rel=1e-3)
    assert compensated["potential_error"] < 2**-23 < plain["potential_error"] / 5
    assert direct["working_precision"] == "single"


def test_the_distributions_have_their_stated_shapes(farfield: Command) -> None:
    keys = {"distribution": ["helix", "disc", "gaussian", "torus"], "size": 20_000, "targets": 1}
    farfield.rows("sweep", SMALL | keys | {"method": "plain"})
    helix, disc, gaussian, torus = (np.load(f"{case}-sources.npy") for case in range(1, 5))
    assert np.allclose(helix[:, 0] + 1j * helix[:, 1], np.exp(2j * np.pi * helix[:, 2]))
    assert (np.hypot(disc[:, 0], disc[:, 1]).mean(), disc[:, 2].std()) == pytest.approx((2, 0.01), rel=0.02)
    assert np.allclose(np.cov(gaussian.T), np.diag([1, 1, 1, 1 / 3]), atol=0.04)
    ring = np.hypot(torus[:, 0], torus[:, 1])
    assert np.allclose(np.hypot(ring - 1, torus[:, 2]), 0.3)
    assert ring.mean() == pytest.approx(1 + 0.3**2 / 2, abs=0.005)


def test_the_seed_alone_decides_the_points(farfield: Command) -> None:
    farfield.rows("sweep", SMALL | {"size": 5, "seed": [1, 2, 1], "method": "plain"})
    first, other, again = (np.load(f"{case}-sources.npy") for case in range(1, 4))
    assert np.array_equal(first, again)
    assert not np.isin(other[:, :3], first[:, :3]).any()

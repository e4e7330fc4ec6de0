"""`farfield bench`: its cases, errors, counts and files. No test depends on how long anything takes."""

import csv
import itertools
import json
import os
import pty
import resource
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from conftest import CHECKOUT, Array, Command, saved_errors

TINY = {"size": 50, "repeats": 1, "threads": 1, "device": "cpu"}


def test_the_cases_are_the_product_of_the_lists(farfield: Command) -> None:
    lists = {"distribution": ["cube", "torus"], "size": [10, 20, 30], "tolerance": [1e-2, 1e-9]}
    rows = farfield.rows("bench", lists, "--dry-run")
    assert [tuple(row[key] for key in lists) for row in rows] == list(itertools.product(*lists.values()))


def test_cases_inherit_the_outer_keys_and_flags_override_both(farfield: Command) -> None:
    cases = [{"size": [7, 8]}, {"tolerance": None, "threads": [3, 4]}]
    job = {"size": 9, "tolerance": 0.01, "cases": cases}
    rows = farfield.rows("bench", job, "--dry-run", "--threads", 2)
    found = [(row["size"], row["tolerance"], row["threads"]) for row in rows]
    assert found == [(7, 0.01, 2), (8, 0.01, 2), (9, 1e-6, 2)]
    assert [row["threads"] for row in farfield.rows("bench", cases, "--dry-run")] == [0, 0, 3, 4]


def test_the_errors_are_those_that_numpy_finds(farfield: Command) -> None:
    keys = {"size": 1500, "gradient": True, "tolerance": 1e-3, "method": "fmm", "save": "."}
    cases = [{"distribution": "plummer"}, {"precision": "single", "targets": 400, "shift": 0.5}]
    for case, row in enumerate(farfield.rows("bench", TINY | keys | {"cases": cases}), 1):
        assert [row["potential_error"], row["gradient_error"]] == pytest.approx(saved_errors(case), rel=1e-6)
        assert 0 < row["error"] <= 1e-3
        assert len(set(np.load(f"{case}-sample.npy"))) == row["samples"] == 300
    targets = np.load("2-targets.npy")
    assert np.array_equal(targets, targets.astype("f4"))
    assert targets.mean(axis=0) == pytest.approx([1, 0.5, 0.5, 0], abs=0.05)


@pytest.mark.parametrize("subcommand", ["bench", "sweep"])
def test_arrays_on_the_device_give_the_field_that_host_arrays_do(farfield: Command, subcommand: str) -> None:
    device = farfield.json("info")["devices"][-1]["name"]
    job = {"size": 900, "gradient": True, "tolerance": 1e-3, "method": "fmm", "device": device, "save": "."}
    job["cases"] = [{"precision": "single"}, {"targets": 70}]
    rows = farfield.rows(subcommand, job | {"arrays": ["host", "device"]})
    assert [row["arrays"] for row in rows] == ["host", "device"] * 2
    for case in (2, 4):
        assert np.array_equal(np.load(f"{case}-found.npy"), np.load(f"{case - 1}-found.npy"))
        assert rows[case - 1]["gradient_error"] == pytest.approx(saved_errors(case)[1], rel=1e-6)


def test_counts_rates_and_memory_follow_from_their_definitions(farfield: Command) -> None:
    keys = {"size": 400, "targets": 100, "gradient": [False, True], "method": "direct", "repeats": 2}
    for row, flops, outputs in zip(farfield.rows("bench", TINY | keys), (11, 20), (1, 4), strict=True):
        assert row["pairs"] == 400 * 100
        assert row["pairs_per_second"] == pytest.approx(400 * 100 / row["phase_p2p"])
        assert row["p2p_flops_per_second"] == pytest.approx(flops * row["pairs_per_second"])
        assert row["p2p_share_of_peak"] * row["peak_flops_per_second"] == pytest.approx(
            row["p2p_flops_per_second"]
        )
        assert row["spread"] == pytest.approx(2 * (1 - row["best_seconds"] / row["median_seconds"]))
        assert row["array_bytes"] == 8 * (4 * 400 + (3 + outputs) * 100)


def test_a_case_does_not_inherit_the_peak_memory_of_a_larger_one(farfield: Command) -> None:
    large, small = farfield.rows("bench", TINY | {"size": [500_000, 50], "targets": 1})
    assert large["peak_bytes"] - small["peak_bytes"] > 32 * 500_000
    assert 32 < large["bytes_per_point"] < large["peak_bytes"] / 500_000


def test_a_set_degree_runs_unguarded_and_a_leaf_size_shapes_the_tree(farfield: Command) -> None:
    keys = {"size": 512, "method": "fmm", "degree": 3, "leaf_size": [8, 64]}
    rows = farfield.rows("bench", TINY | keys)
    assert [row["used_degree"] for row in rows] == [3, 3]
    assert rows[0]["leaves"] >= 512 / 8 > rows[1]["leaves"] >= 512 / 64
    assert rows[0]["error"] > rows[0]["tolerance"]
    assert "passed" not in rows[0]


def test_csv_and_json_hold_the_same_rows_and_names_stay_text(farfield: Command, cloud: Array) -> None:
    name = '=SUM(1,2) "x".npy'
    np.save(name, cloud)
    job = {
        "repeats": 1,
        "cases": [{"file": name}, {"size": 5, "gradient": True}],
        "output": ["a.csv", "a.json"],
    }
    rows = farfield.rows("bench", job)
    assert json.loads(Path("a.json").read_text())["rows"] == rows
    assert (rows[0]["file"], rows[0]["size"]) == (name, len(cloud))
    with Path("a.csv").open(newline="") as file:
        lines = list(csv.DictReader(file))
    assert lines[0]["file"] == "'" + name
    for line, row in zip(lines, rows, strict=True):
        assert {key for key in line if line[key]} == row.keys()
        assert float(line["best_seconds"]) == row["best_seconds"]


def test_matching_cases_are_compared_with_earlier_results(farfield: Command) -> None:
    earlier = farfield.rows("bench", TINY | {"size": [20, 30]}, "--output", "earlier.json")
    same, new = farfield.rows("bench", TINY | {"size": [30, 40], "repeats": 2}, "--compare", "earlier.json")
    assert same["speedup"] == pytest.approx(earlier[1]["best_seconds"] / same["best_seconds"])
    assert "speedup" not in new
    printed = farfield.run("bench", "job.json", "--compare", "earlier.json").stdout
    assert all(word in printed for word in ("GFLOP/s", "median", "first call", "speed-up", "bytes a point"))
    assert "overwrite" in farfield.refusal(
        "bench", "job.json", "--compare", "earlier.json", "-o", "earlier.json"
    )


def test_a_case_that_fails_leaves_the_others_their_rows(farfield: Command) -> None:
    np.save("huge.npy", np.array([[0, 0, 0, 1e38], [1e-10, 0, 0, 1e38]]))
    job = {"file": "huge.npy", "precision": ["single", "double"], "repeats": 1, "output": "out.json"}
    failed, done = farfield.rows("bench", job, status=1)
    assert "failure" in failed
    assert done["passed"]
    assert not json.loads(Path("out.json").read_text())["passed"]


def test_a_full_disk_leaves_the_earlier_file_and_still_shows_the_table(farfield: Command) -> None:
    Path("job.json").write_text(json.dumps(TINY | {"output": "out.json"}))
    Path("out.json").write_text("earlier")
    done = farfield.run(
        "bench",
        "job.json",
        status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
    )
    assert "median" in done.stdout
    assert Path("out.json").read_text() == "earlier"
    assert sorted(os.listdir()) == ["job.json", "out.json"]


def test_a_signal_ends_the_running_case_too_and_writes_nothing(farfield: Command) -> None:
    Path("job.json").write_text(json.dumps(TINY | {"repeats": 100_000, "output": "out.csv"}))
    screen, terminal = pty.openpty()
    words = [farfield.program, "bench", "job.json"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=terminal) as process:
        os.close(terminal)
        shown = b""
        while b"case 1 of 1" not in shown:
            shown += os.read(screen, 4096)
        time.sleep(0.1)
        process.terminate()
        # The pipe stays open for as long as the case's process lives.
        assert process.communicate(timeout=60)[0] == b""
    os.close(screen)
    assert process.returncode == -signal.SIGTERM
    assert os.listdir() == ["job.json"]


def test_a_job_too_large_fails_before_any_case_and_a_dry_run_sizes_it(farfield: Command) -> None:
    job = TINY | {"size": [10, 1e9], "save": ".", "output": "out.csv"}
    assert farfield.rows("bench", job, "--dry-run")[1]["array_bytes"] == 40e9
    done = farfield.run(
        "bench",
        "job.json",
        status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2**33, 2**33)),
    )
    assert "bytes" in done.stderr
    assert os.listdir() == ["job.json"]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"sizes": 5}, 'job.json: unknown key "sizes"; did you mean "size"?'),
        ({"cases": [{}, {"tolerence": 1}]}, 'in entry 2 of "cases": unknown key "tolerence"'),
        ({"cases": [{"output": "a.csv"}]}, 'unknown key "output"'),
        ({"cases": [3]}, 'entry 1 of "cases" must be an object'),
        ({"cases": {}}, '"cases" must be a list of objects'),
        ({"distribution": ["cube", "plumer"]}, 'did you mean "plummer"?'),
        ({"kernel": ["laplace", {"name": "laplce"}]}, 'did you mean "laplace"?'),
        ({"size": []}, '"size" is an empty list'),
        ({"size": [10, 0]}, '"size" must be at least 1'),
        ({"size": [10, "many"]}, '"size" must be a number, not "many"'),
        ({"size": [10, 2e9]}, "limit"),
        ({"size": [10] * 200, "seed": [1] * 200}, "more than 10000 cases"),
        ({"tolerance": [1e-3, 1e-15]}, "job.json: tolerance is 1e-15"),
        ({"degree": [4, 99]}, "degree is 99"),
        ({"device": ["cpu", "abacus"]}, "abacus"),
        ({"method": "plain"}, 'unknown method "plain"'),
        ({"arrays": "devise"}, 'did you mean "device"?'),
        ({"shift": 1}, '"targets"'),
        ({"file": "absent.csv"}, '"size" does not apply'),
        ({"cases": [{}, {"file": "absent.csv", "size": None}]}, "absent.csv: cannot be read"),
        ({"output": "out.xlsx"}, ".json or .csv"),
        ({"output": "absent/out.csv"}, "folder"),
        ({"output": "job.json"}, "overwrite"),
        ({"save": "absent"}, "folder"),
        ({"compare": "job.json"}, "no times to compare"),
    ],
)
def test_a_bad_job_is_refused_before_any_case_runs(farfield: Command, keys: dict, message: str) -> None:
    Path("job.json").write_text(json.dumps({"size": 10, "save": "."} | keys))
    assert message in farfield.refusal("bench", "job.json")
    assert os.listdir() == ["job.json"]


@pytest.mark.parametrize(
    "suite", sorted((CHECKOUT / "bench/suites").glob("*.json")), ids=lambda path: path.name
)
def test_a_suite_is_accepted_by_the_subcommand_that_it_names(farfield: Command, suite: Path) -> None:
    subcommand = suite.read_text().removeprefix("// ").partition(":")[0]
    assert len(farfield.json(subcommand, suite, "--dry-run")["rows"]) > 1

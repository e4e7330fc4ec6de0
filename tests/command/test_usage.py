"""Help, `info`, refusals and exit statuses."""

import os
import pty
from pathlib import Path

import numpy as np
import pytest
from conftest import Array, Command


def test_version_and_info_agree(farfield: Command) -> None:
    info = farfield.json("info", "--device", "cpu", "--threads", 1, "--dry-run")
    assert farfield.run("--version").stdout == f"farfield {info['version']}\n"
    assert info["device"] == info["devices"][0]["name"] == "cpu"
    assert "baseline" in info["instruction_sets"]
    assert ("why_no_gpu" in info) == (len(info["devices"]) == 1)
    assert info["version"] in farfield.run("info").stdout


def test_help_names_the_subcommands_and_flags(farfield: Command) -> None:
    assert all(word in farfield.run("--help").stdout for word in ("sum", "bench", "sweep", "info", "Exit"))
    assert all(
        word in farfield.run("sum", "--help").stdout for word in ("--targets", "--dry-run", "Examples")
    )


@pytest.mark.usefixtures("cloud")
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "subcommand"),
        ("summ cloud.csv", 'did you mean "sum"?'),
        ("sum", "needs a particle file"),
        ("bench", "needs a .json job"),
        ("sweep job.json --compare old.json", 'unknown option "--compare"'),
        ("sum absent.csv", "absent.csv: cannot be read"),
        ("sum absent.json", "absent.json: cannot be read"),
        ("sum cloud.csv extra.csv", "extra.csv"),
        ("sum cloud.csv --tolerence 1e-3", 'did you mean "--tolerance"?'),
        ("sum cloud.csv --tol 1e-3", 'unknown option "--tol"; did you mean "--tolerance"?'),
        ("sum cloud.csv -x", 'unknown option "-x"'),
        ("sum cloud.csv -o", "--output needs a value"),
        ("sum cloud.csv --output=", "--output needs a value"),
        ("sum -- --gradient", "--gradient: cannot be read"),
        ("sum cloud.csv --tolerance", "--tolerance"),
        ("sum cloud.csv --tolerance 0,001", "--tolerance must be a number"),
        ("sum cloud.csv --tolerance 0", "tolerance"),
        ("sum cloud.csv --tolerance 1e-17", "tolerance"),
        ("sum cloud.csv --tolerance nan", "tolerance"),
        ("sum cloud.csv --kernel laplce", 'did you mean "laplace"?'),
        ("sum cloud.csv --method quick", "method"),
        ("sum cloud.csv --device abacus", "device"),
        ("sum cloud.csv --threads -1", "threads"),
        ("sum cloud.csv --threads two", "--threads must be a whole number"),
        ("sum cloud.csv --output --gradient", "--output needs a value"),
        ("sum cloud.csv --gradient=false", "gradient"),
        ("info --device abacus", "device"),
    ],
)
def test_bad_arguments_exit_with_2(farfield: Command, arguments: str, message: str) -> None:
    assert message in farfield.refusal(*arguments.split())


def test_bad_particles_exit_with_2(farfield: Command, cloud: Array) -> None:
    np.save("transposed.npy", cloud.T)
    assert "(4, 600)" in farfield.refusal("sum", "transposed.npy")
    np.save("fields.npy", np.zeros(5, dtype=[("x", "f8"), ("y", "f8"), ("q", "f8")]))
    assert "needs x, y and z" in farfield.refusal("sum", "fields.npy")
    Path("uncharged.csv").write_text("x,y,z,w\n1,2,3,4\n")
    assert "no charges, only the columns x, y, z, w (ignored)" in farfield.refusal("sum", "uncharged.csv")
    Path("nan.txt").write_text("1 2 3\n1 nan 3\n")
    assert "nan.txt: line 2" in farfield.refusal("sum", "cloud.csv", "--targets", "nan.txt")


def test_a_result_that_overflows_exits_with_1(farfield: Command) -> None:
    np.save("huge.npy", np.array([[0, 0, 0, 1e38], [1e-10, 0, 0, 1e38]], dtype="f4"))
    assert farfield.json("sum", "huge.npy", "--output", "out.csv", status=1)["status"] == 1
    assert not Path("out.csv").exists()


def test_a_refusal_under_json_is_still_one_object(farfield: Command) -> None:
    report = farfield.json("sum", 'a "quoted" name.csv', status=2)
    assert report["status"] == 2
    assert report["failure"].startswith('a "quoted" name.csv: ')


@pytest.mark.usefixtures("cloud")
def test_progress_shows_only_on_a_terminal(farfield: Command) -> None:
    assert farfield.run("sum", "cloud.csv", "--output", "out.csv").stderr == ""
    screen, terminal = pty.openpty()
    try:
        farfield.run("sum", "cloud.csv", "--output", "out.csv", stderr=terminal)
        assert os.read(screen, 4096).startswith(b"reading...")
    finally:
        os.close(screen)
        os.close(terminal)

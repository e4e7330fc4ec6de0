"""Output files appear whole or not at all."""

import os
import resource
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from conftest import Command

pytestmark = pytest.mark.usefixtures("cloud")


def names() -> set[str]:
    return {path.name for path in Path().iterdir()}


def start(farfield: Command, *arguments: str) -> subprocess.Popen[bytes]:
    # A shell starts background jobs with SIGINT ignored, and children inherit that.
    return subprocess.Popen(
        [farfield.program, *arguments],
        stdout=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # noqa: PLW1509
    )


def test_csv_npy_and_standard_output_hold_the_same_bits(farfield: Command) -> None:
    printed = farfield.run("sum", "cloud.csv", "--gradient").stdout
    assert "out.csv" in farfield.run("sum", "cloud.csv", "--gradient", "--output", "out.csv").stdout
    assert "potential" not in farfield.json("sum", "cloud.csv", "--gradient", "--output", "out.npy")
    assert Path("out.csv").read_text() == printed
    assert np.array_equal(np.load("out.npy"), np.loadtxt("out.csv", delimiter=",", skiprows=1))
    assert names() == {"cloud.csv", "out.csv", "out.npy"}


@pytest.mark.parametrize(("output", "message"), [("out.xlsx", ".csv or .npy"), ("absent/out.csv", "folder")])
def test_a_bad_output_is_refused_before_the_input_is_read(
    farfield: Command, output: str, message: str
) -> None:
    assert message in farfield.refusal("sum", "absent.csv", "--output", output)


def test_an_input_is_never_overwritten(farfield: Command) -> None:
    before = Path("cloud.csv").read_bytes()
    Path("link.csv").symlink_to("cloud.csv")
    Path("one.csv").write_text("0 0 0 1\n")
    assert "overwrite" in farfield.refusal("sum", "cloud.csv", "--output", "./cloud.csv")
    assert "overwrite" in farfield.refusal("sum", "one.csv", "--targets", "cloud.csv", "--output", "link.csv")
    with Path("cloud.csv").open() as redirected:
        assert "overwrite" in farfield.run("sum", "-", "-o", "cloud.csv", stdin=redirected, status=2).stderr
    assert Path("cloud.csv").read_bytes() == before


def test_a_disk_that_fills_leaves_the_earlier_file(farfield: Command) -> None:
    def limit_file_size() -> None:
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    Path("out.csv").write_text("earlier")
    assert (
        "out.csv"
        in farfield.run("sum", "cloud.csv", "-o", "out.csv", status=1, preexec_fn=limit_file_size).stderr
    )
    assert Path("out.csv").read_text() == "earlier"
    assert names() == {"cloud.csv", "out.csv"}
    with Path("printed.csv").open("w") as printed:
        farfield.run("sum", "cloud.csv", status=1, stdout=printed, preexec_fn=limit_file_size)
        farfield.run("sum", "cloud.csv", "--json", status=1, stdout=printed, preexec_fn=limit_file_size)


def test_ctrl_c_ends_a_run_that_has_not_begun_to_write(farfield: Command) -> None:
    os.mkfifo("pipe")
    # Opening the pipe returns once the command has checked its output and is reading.
    with start(farfield, "sum", "pipe", "--output", "out.csv") as process, Path("pipe").open("w"):
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=60) == -signal.SIGINT
    assert names() == {"cloud.csv", "pipe"}


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_while_writing_leaves_no_partial_file(farfield: Command, stop: signal.Signals) -> None:
    def is_writing() -> bool:
        try:
            return any(path.stat().st_size > 0 for path in Path().glob(".farfield-*"))
        except FileNotFoundError:
            return False

    rows = 1_000_000
    Path("one.csv").write_text("0 0 0 1\n")
    Path("out.csv").write_text("earlier\n")
    np.save("targets.npy", np.random.default_rng(3).random((rows, 3)))
    before = names()
    with start(
        farfield, "sum", "one.csv", "--targets", "targets.npy", "--gradient", "-o", "out.csv"
    ) as process:
        while process.poll() is None and not is_writing():
            pass
        process.send_signal(stop)
        assert process.wait(timeout=60) in (-stop, 0)
    assert names() == before
    assert Path("out.csv").read_bytes().count(b"\n") in (1, 1 + rows)

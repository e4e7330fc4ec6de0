"""Runs the built `farfield` command, named by FARFIELD_COMMAND, in a folder of its own for each test."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from numpy.typing import NDArray

CHECKOUT = Path(__file__).resolve().parents[2]
Array = NDArray[np.float64]


class Command:
    def __init__(self, program: Path) -> None:
        self.program = program

    def run(self, *arguments: object, status: int = 0, **options: Any) -> subprocess.CompletedProcess[str]:
        options.setdefault("stdout", subprocess.PIPE)
        options.setdefault("stderr", subprocess.PIPE)
        words = [str(word) for word in (self.program, *arguments)]
        done = subprocess.run(words, text=True, timeout=120, check=False, **options)
        assert done.returncode == status, done.stderr
        return done

    def json(self, *arguments: object, status: int = 0) -> Any:
        return json.loads(self.run(*arguments, "--json", status=status).stdout)

    def rows(self, subcommand: str, job: object, *flags: object, status: int = 0) -> Any:
        """The rows of a `bench` or `sweep` job, which is saved as job.json."""
        Path("job.json").write_text(json.dumps(job))
        return self.json(subcommand, "job.json", *flags, status=status)["rows"]

    def refusal(self, *arguments: object) -> str:
        """The message for bad input, which must leave standard output empty."""
        done = self.run(*arguments, status=2)
        assert done.stdout == ""
        return done.stderr


def direct_sum(sources: Array, targets: Array) -> Array:
    """Rows of potential, gx, gy, gz, for sources of x, y, z, q."""
    apart = targets[:, None, :3].astype(float) - sources[None, :, :3]
    distance = np.linalg.norm(apart, axis=2)
    inverse = np.divide(1, distance, out=np.zeros_like(distance), where=distance > 0)
    charges = sources[:, 3].astype(float) / (4 * np.pi)
    return np.column_stack([inverse @ charges, -np.einsum("ts,s,tsk->tk", inverse**3, charges, apart)])


def relative_error(found: Any, exact: Array) -> float:
    assert np.shape(found) == exact.shape
    return float(np.linalg.norm(found - exact) / np.linalg.norm(exact))


def saved_errors(case: int) -> list[float]:
    """NumPy's errors of potential and gradient, for a case whose arrays a job saved in the working folder."""
    sources = np.load(f"{case}-sources.npy")
    targets = np.load(f"{case}-targets.npy") if Path(f"{case}-targets.npy").exists() else sources
    exact = direct_sum(sources, targets[np.load(f"{case}-sample.npy").astype(int)])
    found = np.load(f"{case}-found.npy")
    if found.ndim == 1:
        return [relative_error(found, exact[:, 0])]
    return [relative_error(found[:, 0], exact[:, 0]), relative_error(found[:, 1:], exact[:, 1:])]


@pytest.fixture(scope="session")
def program() -> Path:
    path = Path(os.environ.get("FARFIELD_COMMAND", CHECKOUT / "build/bin/farfield")).resolve()
    if not path.is_file():
        pytest.fail(f"{path} does not exist; set FARFIELD_COMMAND to the built command")
    return path


@pytest.fixture(scope="session")
def reference_data() -> Path:
    folder = Path(os.environ.get("FARFIELD_DATA", CHECKOUT.parent / "shared/data")).resolve()
    if not folder.is_dir():
        pytest.skip("no reference data; FARFIELD_DATA names its folder")
    return folder


@pytest.fixture
def farfield(program: Path, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Command:
    monkeypatch.chdir(tmp_path)
    return Command(program)


@pytest.fixture
def cloud(tmp_path: Path) -> Array:
    """Charges of both signs, also saved as cloud.csv."""
    particles = np.random.default_rng(1).uniform(-1, 1, (600, 4))
    np.savetxt(tmp_path / "cloud.csv", particles, delimiter=",", header="x,y,z,q", comments="")
    return particles
